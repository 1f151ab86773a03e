// As much of the web's streams and abort signals as a parser uses.

/** A web stream that pulls only when it is read. */
export class Stream {
  /** @param {{start?: Function, pull?: Function, cancel?: Function}} source */
  constructor(source) {
    /** @type {{done: boolean, value?: any}[]} */
    const ready = []
    let closed = false
    let wake = () => {}
    const controller = {
      enqueue: (/** @type {unknown} */ value) => (ready.push({ done: false, value }), wake()),
      close: () => ((closed = true), wake()),
    }
    source.start?.(controller)
    this.reader = {
      async read() {
        if (!ready.length && !closed) {
          await new Promise((resolve, reject) => {
            wake = () => resolve(undefined)
            source.pull?.(controller)?.catch(reject)
          })
        }
        return ready.shift() ?? { done: true }
      },
      async cancel() {
        if (closed) return
        controller.close()
        await source.cancel?.()
      },
      releaseLock() {},
    }
  }

  getReader() {
    return this.reader
  }

  /** @param {TextDecoder} decoder The sandbox's TextDecoderStream, its only transform, is a TextDecoder. */
  pipeThrough(decoder) {
    const { read, cancel } = this.reader
    /** @param {ReadableStreamDefaultController} controller */
    async function pull(controller) {
      const { done, value } = await read()
      if (done) controller.close()
      else controller.enqueue(decoder.decode(value, { stream: true }))
    }
    return new Stream({ pull, cancel })
  }

  [Symbol.asyncIterator]() {
    return { next: this.reader.read, return: () => this.reader.cancel().then(() => ({ done: true })) }
  }
}

export class NamedError extends Error {
  constructor(message = '', name = 'Error') {
    super(message)
    this.name = name
  }
}

export class Signal {
  aborted = false
  /** @type {unknown} */
  reason
  /** @type {Set<() => void>} */
  listeners = new Set()

  /** @param {Signal[]} signals */
  static any(signals) {
    const either = new Abort()
    for (const signal of signals) {
      signal.listeners.add(() => either.abort(signal.reason))
      if (signal.aborted) either.abort(signal.reason)
    }
    return either.signal
  }

  /** @param {number} delay */
  static timeout(delay) {
    const late = new Abort()
    setTimeout(() => late.abort(new NamedError('timed out', 'TimeoutError')), delay)
    return late.signal
  }

  /** @type {(type: string, listener: () => void) => unknown} */
  addEventListener = (_, listener) => this.listeners.add(listener)

  /** @type {(type: string, listener: () => void) => unknown} */
  removeEventListener = (_, listener) => this.listeners.delete(listener)

  throwIfAborted() {
    if (this.aborted) throw this.reason
  }
}

export class Abort {
  signal = new Signal()

  /** @param {unknown} reason */
  abort(reason = new NamedError('aborted', 'AbortError')) {
    if (this.signal.aborted) return
    Object.assign(this.signal, { aborted: true, reason })
    for (const listener of this.signal.listeners) listener()
  }
}
