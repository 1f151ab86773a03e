// ReadableStream, as far as a reply is read from one, and the Response that carries it.
/* global $host */
import { lacks, only } from './lacks.js'
import { TextDecoder, TextEncoder } from './text.js'

/** @typedef {{start?: Function, pull?: Function, cancel?: Function, type?: string}} Source */

/** What a stream, its controller and its reader share. A use that Node would answer with an error is refused. */
class Pipe {
  /** @type {'open' | 'closing' | 'closed' | 'errored'} */
  state = 'open'
  /** @type {unknown} */
  error
  /** @type {unknown[]} */
  queue = []
  /** @type {{resolve: Function, reject: Function}[]} The reads that wait for a chunk. */
  reads = []
  /** @type {Reader | undefined} */
  reader
  /** The source is not pulled before it has started. */
  isPulling = true
  pullsAgain = true
  controller = new Controller(this)

  /**
   * @param {Source} source
   * @param {number} highWaterMark
   */
  constructor(source, highWaterMark) {
    this.source = source
    this.highWaterMark = highWaterMark
    this.afterSource(source.start?.(this.controller))
  }

  /** @param {unknown} result What the source's start or pull returned. */
  afterSource(result) {
    Promise.resolve(result).then(() => {
      const { pullsAgain } = this
      this.isPulling = this.pullsAgain = false
      if (pullsAgain) this.pullIfNeeded()
    }, (error) => this.controller.error(error))
  }

  pullIfNeeded() {
    const wantsChunk = this.state === 'open' && (this.reads.length > 0 || this.queue.length < this.highWaterMark)
    if (!this.source.pull || !wantsChunk) return
    this.pullsAgain = this.isPulling
    if (this.isPulling) return
    this.isPulling = true
    try {
      this.afterSource(this.source.pull(this.controller))
    } catch (error) {
      this.afterSource(Promise.reject(error))
    }
  }

  /** @returns {Promise<ReadableStreamReadResult<any>>} */
  read() {
    if (this.state === 'errored') return Promise.reject(this.error)
    if (this.state === 'closed') return Promise.resolve({ value: undefined, done: true })
    if (this.queue.length === 0) {
      return new Promise((resolve, reject) => {
        this.reads.push({ resolve, reject })
        this.pullIfNeeded()
      })
    }
    const value = this.queue.shift()
    if (this.state === 'closing' && this.queue.length === 0) this.close()
    else this.pullIfNeeded()
    return Promise.resolve({ value, done: false })
  }

  close() {
    this.state = 'closed'
    for (const read of this.reads.splice(0)) read.resolve({ value: undefined, done: true })
  }

  /** @param {unknown} reason */
  async cancel(reason) {
    if (this.state === 'errored') throw this.error
    if (this.state === 'closed') return
    this.close()
    await this.source.cancel?.(reason)
  }
}

class Controller {
  #pipe

  /** @param {Pipe} pipe */
  constructor(pipe) {
    this.#pipe = pipe
  }

  get #openPipe() {
    if (this.#pipe.state === 'open') return this.#pipe
    throw Object.assign(new TypeError('Invalid state: Controller is already closed'), { code: 'ERR_INVALID_STATE' })
  }

  /** @param {unknown} value */
  enqueue(value) {
    const pipe = this.#openPipe
    if (pipe.reads.length > 0) pipe.reads.shift()?.resolve({ value, done: false })
    else pipe.queue.push(value)
    pipe.pullIfNeeded()
  }

  close() {
    const pipe = this.#openPipe
    if (pipe.queue.length === 0) pipe.close()
    else pipe.state = 'closing'
  }

  /** @param {unknown} error */
  error(error) {
    const pipe = this.#pipe
    if (pipe.state === 'closed' || pipe.state === 'errored') return
    Object.assign(pipe, { state: 'errored', error })
    for (const read of pipe.reads.splice(0)) read.reject(error)
  }
}
lacks('ReadableStreamDefaultController', Controller.prototype, 'desiredSize')

class Reader {
  #pipe

  /** @param {Pipe} pipe */
  constructor(pipe) {
    if (pipe.reader) $host.refuse('a second reader of a stream')
    pipe.reader = this
    this.#pipe = pipe
  }

  /** @returns {Pipe} */
  get #heldPipe() { return this.#pipe.reader === this ? this.#pipe : $host.refuse('the use of a reader that is released') }

  read() { return this.#heldPipe.read() }

  /** @param {unknown} [reason] */
  cancel(reason) { return this.#heldPipe.cancel(reason) }

  releaseLock() {
    if (this.#heldPipe.reads.length > 0) $host.refuse('the release of a reader that is reading')
    this.#pipe.reader = undefined
  }
}
lacks('ReadableStreamDefaultReader', Reader.prototype, 'closed')

export class ReadableStream {
  #pipe

  /**
   * @param {Source} source
   * @param {QueuingStrategy} strategy
   */
  constructor(source = {}, { highWaterMark = 1, size } = {}) {
    if (source.type || size) $host.refuse('this kind of ReadableStream')
    this.#pipe = new Pipe(source, highWaterMark)
  }

  get locked() { return this.#pipe.reader !== undefined }

  /** @param {unknown} [options] */
  getReader(options) { return options ? $host.refuse('this kind of reader') : new Reader(this.#pipe) }

  /** @param {unknown} [reason] */
  cancel(reason) { return this.locked ? $host.refuse('the cancelling of a locked stream') : this.#pipe.cancel(reason) }

  /** As in Node, this does not go through getReader, which a caller may have replaced. */
  async* [Symbol.asyncIterator]() {
    const reader = new Reader(this.#pipe)
    try {
      for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value
    } finally {
      await reader.cancel()
      reader.releaseLock()
    }
  }
}
lacks('ReadableStream', ReadableStream, 'from')
lacks('ReadableStream', ReadableStream.prototype, 'pipeThrough pipeTo tee values')

export class Response {
  #body
  #status
  #headers

  /**
   * @param {unknown} body
   * @param {{status?: number, headers?: any}} init
   */
  constructor(body, { status = 200, headers = {} } = {}) {
    const isText = typeof body === 'string' || body instanceof Response
    if (!isText && !(body instanceof ReadableStream)) $host.refuse('this kind of Response')
    this.#body = body instanceof ReadableStream ? body : streamOf(String(body))
    this.#status = status
    this.#headers = headers
  }

  get body() { return this.#body }
  get [Symbol.toStringTag]() { return 'Response' }
  get status() { return this.#status }
  get ok() { return this.#status >= 200 && this.#status < 300 }

  get headers() {
    const given = Object.entries(this.#headers)
    return only('Headers', { get: (/** @type {string} */ name) => given.find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1] ?? null })
  }

  async text() {
    const decoder = new TextDecoder()
    let text = ''
    for await (const piece of this.#body) text += decoder.decode(piece, { stream: true })
    return text + decoder.decode()
  }
}
lacks('Response', Response, 'error json redirect')
lacks('Response', Response.prototype, 'arrayBuffer blob bodyUsed bytes clone formData json redirected statusText type url')

/** @param {string} text */
const streamOf = (text) => new ReadableStream({
  start(/** @type {Controller} */ controller) {
    if (text) controller.enqueue(new TextEncoder().encode(text))
    controller.close()
  },
})
