// ReadableStream, after the WHATWG Streams Standard. A byte stream is read like any other; BYOB readers are missing.
import { invalidState, unsupported } from '../internal/errors.js'
import { pipe, tee } from './pipes.js'

const ignore = () => {}

/** The state that a stream, its controller and its reader share. */
class Readable {
  /**
   * @param {any} source
   * @param {QueuingStrategy} strategy
   */
  constructor(source, strategy) {
    this.source = source
    this.highWaterMark = strategy.highWaterMark ?? (source.type === 'bytes' ? 0 : 1)
    this.sizeOf = strategy.size
    /** @type {'readable' | 'closed' | 'errored'} */
    this.state = 'readable'
    /** @type {unknown} */
    this.error = undefined
    /** @type {{chunk: unknown, size: number}[]} */
    this.queue = []
    this.queuedSize = 0
    /** @type {{resolve: Function, reject: Function}[]} The reads that wait for a chunk. */
    this.reads = []
    /** @type {ReadableStreamDefaultReader | undefined} */
    this.reader = undefined
    /** @type {(() => void) | undefined} Settles the reader's `closed`. */
    this.onEnd = undefined
    this.isDisturbed = this.isClosing = this.pullsAgain = false
    // The source is not pulled before it has started.
    this.isPulling = true
    this.controller = new ReadableStreamDefaultController(this)
  }

  start() {
    this.pullsAgain = true
    this.afterSource(this.source.start?.(this.controller))
  }

  /** @param {unknown} result what the source's start or pull returned */
  afterSource(result) {
    Promise.resolve(result).then(this.onSourceDone, this.onSourceFailed)
  }

  onSourceDone = () => {
    const { pullsAgain } = this
    this.isPulling = this.pullsAgain = false
    if (pullsAgain) this.pullIfNeeded()
  }

  onSourceFailed = (/** @type {unknown} */ error) => this.fail(error)

  get isOpen() {
    return this.state === 'readable' && !this.isClosing
  }

  get wantsChunk() {
    return this.isOpen && (this.reads.length > 0 || this.queuedSize < this.highWaterMark)
  }

  pullIfNeeded() {
    if (!this.source.pull || !this.wantsChunk) return
    if (this.isPulling) {
      this.pullsAgain = true
      return
    }
    this.isPulling = true
    try {
      this.afterSource(this.source.pull(this.controller))
    } catch (error) {
      this.afterSource(Promise.reject(error))
    }
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    if (this.reads.length > 0) {
      this.reads.shift()?.resolve({ value: chunk, done: false })
    } else {
      const size = this.sizeOf ? this.sizeOf(chunk) : 1
      this.queue.push({ chunk, size })
      this.queuedSize += size
    }
    this.pullIfNeeded()
  }

  /** @returns {Promise<ReadableStreamReadResult<any>>} */
  read() {
    this.isDisturbed = true
    if (this.state === 'errored') return Promise.reject(this.error)
    if (this.state === 'closed') return Promise.resolve({ value: undefined, done: true })
    const queued = this.queue.shift()
    if (!queued) {
      return new Promise((resolve, reject) => {
        this.reads.push({ resolve, reject })
        this.pullIfNeeded()
      })
    }
    this.queuedSize -= queued.size
    if (this.isClosing && this.queue.length === 0) this.close()
    else this.pullIfNeeded()
    return Promise.resolve({ value: queued.chunk, done: false })
  }

  close() {
    this.state = 'closed'
    this.onEnd?.()
    for (const read of this.reads.splice(0)) read.resolve({ value: undefined, done: true })
  }

  /** @param {unknown} error */
  fail(error) {
    if (this.state !== 'readable') return
    this.state = 'errored'
    this.error = error
    this.onEnd?.()
    for (const read of this.reads.splice(0)) read.reject(error)
  }

  /** @param {unknown} reason */
  async cancel(reason) {
    this.isDisturbed = true
    if (this.state === 'errored') throw this.error
    if (this.state === 'closed') return
    this.close()
    await this.source.cancel?.(reason)
  }
}

export class ReadableStreamDefaultController {
  #readable

  /** @param {Readable} readable */
  constructor(readable) {
    this.#readable = readable
  }

  get desiredSize() {
    const { state, highWaterMark, queuedSize } = this.#readable
    if (state === 'errored') return null
    return state === 'closed' ? 0 : highWaterMark - queuedSize
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    if (!this.#readable.isOpen) throw invalidState('Controller is already closed')
    this.#readable.enqueue(chunk)
  }

  close() {
    if (!this.#readable.isOpen) throw invalidState('Controller is already closed')
    this.#readable.isClosing = true
    if (this.#readable.queue.length === 0) this.#readable.close()
  }

  /** @param {unknown} error */
  error(error) {
    this.#readable.fail(error)
  }
}

/** @type {(stream: ReadableStream) => Readable} */
let readableOf

/** @param {ReadableStream} stream */
export const stateOf = (stream) => readableOf(stream)

export class ReadableStreamDefaultReader {
  #readable
  /** @type {Promise<void> | undefined} */
  #closed

  /** @param {ReadableStream} stream */
  constructor(stream) {
    if (stream.locked) throw invalidState('ReadableStream is locked')
    this.#readable = readableOf(stream)
    this.#readable.reader = this
  }

  get #isReleased() {
    return this.#readable.reader !== this
  }

  get closed() {
    const readable = this.#readable
    return (this.#closed ??= new Promise((resolve, reject) => {
      const settle = () => {
        if (this.#isReleased) reject(invalidState('Reader released'))
        else if (readable.state === 'errored') reject(readable.error)
        else resolve()
      }
      if (this.#isReleased || readable.state !== 'readable') settle()
      else readable.onEnd = settle
    }))
  }

  read() {
    return this.#isReleased ? Promise.reject(invalidState('The reader is not attached to a stream')) : this.#readable.read()
  }

  /** @param {unknown} [reason] */
  cancel(reason) {
    return this.#isReleased ? Promise.reject(invalidState('The reader is not attached to a stream')) : this.#readable.cancel(reason)
  }

  releaseLock() {
    if (this.#isReleased) return
    const readable = this.#readable
    readable.reader = undefined
    readable.onEnd?.()
    readable.onEnd = this.#closed = undefined
    for (const read of readable.reads.splice(0)) read.reject(invalidState('Releasing reader'))
  }
}

/** As in Node, no method goes through getReader, which a caller may have replaced. */
export class ReadableStream {
  #readable

  static {
    readableOf = (stream) => stream.#readable
  }

  /**
   * @param {{start?: (controller: ReadableStreamDefaultController) => unknown, pull?: (controller: ReadableStreamDefaultController) => unknown, cancel?: (reason: unknown) => unknown}} source
   * @param {QueuingStrategy} strategy
   */
  constructor(source = {}, strategy = {}) {
    this.#readable = new Readable(source, strategy)
    this.#readable.start()
  }

  /** @param {any} iterable */
  static from(iterable) {
    const iterator = iterable[Symbol.asyncIterator]?.() ?? iterable[Symbol.iterator]()
    return new ReadableStream({
      async pull(controller) {
        const { done, value } = await iterator.next()
        if (done) controller.close()
        else controller.enqueue(await value)
      },
      cancel: (reason) => iterator.return?.(reason),
    }, { highWaterMark: 0 })
  }

  get locked() {
    return this.#readable.reader !== undefined
  }

  /** @param {{mode?: string}} [options] */
  getReader(options) {
    if (options?.mode) throw unsupported('a BYOB reader')
    return new ReadableStreamDefaultReader(this)
  }

  /** @param {unknown} [reason] */
  cancel(reason) {
    return this.locked ? Promise.reject(invalidState('ReadableStream is locked')) : this.#readable.cancel(reason)
  }

  /**
   * @param {import('./writable.js').WritableStream} destination
   * @param {StreamPipeOptions} [options]
   */
  async pipeTo(destination, options) {
    await pipe(new ReadableStreamDefaultReader(this), destination.getWriter(), options)
  }

  /**
   * @param {{readable: ReadableStream, writable: import('./writable.js').WritableStream}} transform
   * @param {StreamPipeOptions} [options]
   */
  pipeThrough({ readable, writable }, options) {
    pipe(new ReadableStreamDefaultReader(this), writable.getWriter(), options).catch(ignore)
    return readable
  }

  tee() {
    return tee(new ReadableStreamDefaultReader(this))
  }

  /** @param {{preventCancel?: boolean}} [options] */
  values(options) {
    const reader = new ReadableStreamDefaultReader(this)
    let isFinished = false
    /** @type {Promise<unknown> | undefined} A return() waits for the read that is under way. */
    let lastRead
    const finish = () => {
      isFinished = true
      reader.releaseLock()
    }
    /** @returns {Promise<ReadableStreamReadResult<any>>} */
    const read = async () => {
      if (isFinished) return { value: undefined, done: true }
      try {
        const result = await reader.read()
        if (result.done) finish()
        return result
      } catch (error) {
        if (isFinished) return { value: undefined, done: true }
        finish()
        throw error
      }
    }
    return {
      next: () => (lastRead = read()),
      /** @param {unknown} [value] */
      async return(value) {
        await lastRead?.catch(ignore)
        const cancelled = isFinished || options?.preventCancel ? undefined : reader.cancel(value)
        finish()
        await cancelled
        return { value, done: true }
      },
      [Symbol.asyncIterator]() {
        return this
      },
    }
  }

  /** @param {{preventCancel?: boolean}} [options] */
  [Symbol.asyncIterator](options) {
    return this.values(options)
  }

  get [Symbol.toStringTag]() {
    return 'ReadableStream'
  }
}
