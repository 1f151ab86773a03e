// WritableStream, after the WHATWG Streams Standard.
import { invalidState } from '../internal/errors.js'
import { AbortController } from './events.js'

/** The state that a stream and its writer share. */
class Writable {
  /**
   * @param {any} sink
   * @param {QueuingStrategy} strategy
   */
  constructor(sink, strategy) {
    this.sink = sink
    this.sizeOf = strategy.size
    this.desiredSize = strategy.highWaterMark ?? 1
    /** @type {'writable' | 'closing' | 'closed' | 'errored'} */
    this.state = 'writable'
    /** @type {unknown} */
    this.error = undefined
    /** @type {WritableStreamDefaultWriter | undefined} */
    this.writer = undefined
    /** @type {PromiseWithResolvers<void>} */
    this.closed = Promise.withResolvers()
    /** @type {PromiseWithResolvers<void> | undefined} It is set while a writer waits for room. */
    this.room = undefined
    this.aborter = new AbortController()
    this.controller = { signal: this.aborter.signal, error: (/** @type {unknown} */ error) => this.fail(error) }
    /** @type {Promise<unknown>} Settles when the sink has done all that it was given. It never rejects. */
    this.idle = Promise.resolve()
  }

  start() {
    this.idle = Promise.resolve(this.sink.start?.(this.controller)).catch((error) => this.fail(error))
  }

  /**
   * Calls the sink once it is idle.
   * @param {() => unknown} work
   */
  enqueue(work) {
    const done = this.idle.then(async () => {
      if (this.state === 'errored') throw this.error
      await work()
    })
    this.idle = done.catch((error) => this.fail(error))
    return done
  }

  /** @param {unknown} chunk */
  write(chunk) {
    if (this.state === 'errored') return Promise.reject(this.error)
    if (this.state !== 'writable') return Promise.reject(invalidState('WritableStream is closed'))
    const size = this.sizeOf ? this.sizeOf(chunk) : 1
    this.desiredSize -= size
    return this.enqueue(async () => {
      await this.sink.write?.(chunk, this.controller)
      this.desiredSize += size
      if (this.desiredSize > 0) this.makeRoom()
    })
  }

  makeRoom() {
    this.room?.resolve()
    this.room = undefined
  }

  get ready() {
    if (this.state === 'errored') return Promise.reject(this.error)
    const isFull = this.state === 'writable' && this.desiredSize <= 0
    return isFull ? (this.room ??= Promise.withResolvers()).promise : Promise.resolve()
  }

  close() {
    if (this.state !== 'writable') return Promise.reject(invalidState('WritableStream is closed'))
    this.state = 'closing'
    this.makeRoom()
    return this.enqueue(async () => {
      await this.sink.close?.()
      this.state = 'closed'
      this.closed.resolve()
    })
  }

  /** @param {unknown} reason */
  async abort(reason) {
    if (this.state === 'closed' || this.state === 'errored') return
    this.aborter.abort(reason)
    this.fail(reason)
    await this.idle
    await this.sink.abort?.(reason)
  }

  /** @param {unknown} error */
  fail(error) {
    if (this.state === 'closed' || this.state === 'errored') return
    this.state = 'errored'
    this.error = error
    this.room?.reject(error)
    this.closed.reject(error)
  }
}

/** @type {(stream: WritableStream) => Writable} */
let writableOf

export class WritableStreamDefaultWriter {
  #writable

  /** @param {WritableStream} stream */
  constructor(stream) {
    if (stream.locked) throw invalidState('WritableStream is locked')
    this.#writable = writableOf(stream)
    this.#writable.writer = this
  }

  /** @param {(writable: Writable) => Promise<void>} action */
  #unlessReleased(action) {
    return this.#writable.writer === this ? action(this.#writable) : Promise.reject(invalidState('Writer is not bound to a WritableStream'))
  }

  get closed() {
    return this.#unlessReleased((writable) => writable.closed.promise)
  }

  get ready() {
    return this.#unlessReleased((writable) => writable.ready)
  }

  get desiredSize() {
    const { state, desiredSize } = this.#writable
    if (state === 'errored') return null
    return state === 'closed' ? 0 : desiredSize
  }

  /** @param {unknown} chunk */
  write(chunk) {
    return this.#unlessReleased((writable) => writable.write(chunk))
  }

  close() {
    return this.#unlessReleased((writable) => writable.close())
  }

  /** @param {unknown} [reason] */
  abort(reason) {
    return this.#unlessReleased((writable) => writable.abort(reason))
  }

  releaseLock() {
    if (this.#writable.writer === this) this.#writable.writer = undefined
  }
}

export class WritableStream {
  #writable

  static {
    writableOf = (stream) => stream.#writable
  }

  /**
   * @param {UnderlyingSink} sink
   * @param {QueuingStrategy} strategy
   */
  constructor(sink = {}, strategy = {}) {
    this.#writable = new Writable(sink, strategy)
    this.#writable.start()
  }

  get locked() {
    return this.#writable.writer !== undefined
  }

  getWriter() {
    return new WritableStreamDefaultWriter(this)
  }

  close() {
    return this.locked ? Promise.reject(invalidState('WritableStream is locked')) : this.#writable.close()
  }

  /** @param {unknown} [reason] */
  abort(reason) {
    return this.locked ? Promise.reject(invalidState('WritableStream is locked')) : this.#writable.abort(reason)
  }

  get [Symbol.toStringTag]() {
    return 'WritableStream'
  }
}

export class CountQueuingStrategy {
  size = () => 1

  /** @param {QueuingStrategyInit} options */
  constructor({ highWaterMark }) {
    this.highWaterMark = highWaterMark
  }
}

export class ByteLengthQueuingStrategy {
  size = (/** @type {ArrayBufferView} */ chunk) => chunk.byteLength

  /** @param {QueuingStrategyInit} options */
  constructor({ highWaterMark }) {
    this.highWaterMark = highWaterMark
  }
}
