// Of node:stream, the readable streams that are made from an iterable or a web stream. They are read by `for await`
// or through 'data' events. Any other stream is a stand-in, like a module outside the package.
import { nextTick } from 'sandbox:host'
import { Buffer } from './buffer.js'
import { EventEmitter } from './events.js'
import { abortError, detached, nodeError, unsupported } from './internal/errors.js'
import { standIn } from './internal/outside.js'
import { StringDecoder } from './string_decoder.js'
import { ReadableStream } from './web/readable.js'

export class Stream extends EventEmitter {}

/**
 * Where a Readable's chunks come from.
 * @typedef {{next: () => any, cancel: (error: unknown) => unknown}} Source
 */

export class Readable extends Stream {
  /** @type {Source | undefined} */
  #source
  /** @type {StringDecoder | undefined} */
  #decoder
  /** @type {PromiseWithResolvers<never>} Rejects when the stream is destroyed, which ends a read that is under way. */
  #destruction = Promise.withResolvers()
  #isPumping = false

  destroyed = false
  readableEnded = false
  readableObjectMode = false
  /** @type {boolean | null} */
  readableFlowing = null
  /** @type {unknown} */
  errored = null

  /** @type {(source: Source, options: {objectMode?: boolean, encoding?: string, signal?: AbortSignal}) => Readable} */
  static #of(source, { objectMode = false, encoding, signal }) {
    const stream = new Readable()
    stream.#source = source
    stream.readableObjectMode = objectMode
    if (encoding) stream.setEncoding(encoding)
    const abort = () => stream.destroy(abortError(signal?.reason))
    if (signal?.aborted) abort()
    signal?.addEventListener('abort', abort)
    return stream
  }

  /** @type {(iterable: any, options?: object) => Readable} */
  static from(iterable, options) {
    const items = typeof iterable === 'string' || iterable instanceof Buffer ? [iterable] : iterable
    const iterator = items[Symbol.asyncIterator]?.() ?? items[Symbol.iterator]()
    return Readable.#of({ next: () => iterator.next(), cancel: () => iterator.return?.() }, { objectMode: true, ...options })
  }

  /** @type {(stream: ReadableStream, options?: object) => Readable} */
  static fromWeb(stream, options) {
    const reader = stream.getReader()
    return Readable.#of({ next: () => reader.read(), cancel: (error) => reader.cancel(error) }, { ...options })
  }

  /** @param {Readable} stream */
  static toWeb(stream) {
    return ReadableStream.from(stream)
  }

  get readable() {
    return !this.destroyed && !this.readableEnded
  }

  /** @param {string} name */
  setEncoding(name) {
    this.#decoder = new StringDecoder(name)
    return this
  }

  /** Returns the next chunk, or null at the end. */
  async #nextChunk() {
    if (!this.#source) throw unsupported('a stream that is not made by Readable.from or Readable.fromWeb')
    for (;;) {
      const { done, value } = await Promise.race([this.#destruction.promise, this.#source.next()])
      if (done) return this.#decoder?.end() || null
      if (value === null) throw nodeError(TypeError, 'ERR_STREAM_NULL_VALUES', 'May not write null values to stream')
      const item = this.readableObjectMode ? await value : Buffer.from(value)
      const chunk = this.#decoder ? this.#decoder.write(item) : item
      if (this.readableObjectMode || chunk.length > 0) return chunk
    }
  }

  #end() {
    this.readableEnded = true
    this.emit('end')
    this.destroy()
  }

  /** @param {unknown} [error] */
  destroy(error) {
    if (this.destroyed) return this
    this.destroyed = true
    this.errored = error ?? null
    this.#destruction.reject(error ?? nodeError(Error, 'ERR_STREAM_PREMATURE_CLOSE', 'Premature close'))
    const announce = () => {
      if (error) this.emit('error', error)
      this.emit('close')
    }
    const cancel = async () => this.readableEnded || this.#source?.cancel(error)
    cancel().finally(() => nextTick(detached(announce, [])))
    return this
  }

  /** @type {(name: string | symbol, listener: Function) => this} */
  on(name, listener) {
    if (name === 'readable') throw unsupported("a stream's 'readable' event")
    super.on(name, listener)
    return name === 'data' && this.readableFlowing !== false ? this.resume() : this
  }

  pause() {
    this.readableFlowing = false
    return this
  }

  resume() {
    this.readableFlowing = true
    if (!this.#isPumping) this.#pump()
    return this
  }

  async #pump() {
    this.#isPumping = true
    try {
      while (this.readableFlowing && this.readable) {
        const chunk = await this.#nextChunk()
        if (chunk === null) this.#end()
        else this.emit('data', chunk)
      }
    } catch (error) {
      this.destroy(error)
    }
    this.#isPumping = false
  }

  async* [Symbol.asyncIterator]() {
    // The loop throws the error, so the event needs no other listener.
    this.on('error', () => {})
    try {
      while (!this.readableEnded) {
        const chunk = await this.#nextChunk()
        if (chunk === null) this.#end()
        else yield chunk
      }
    } catch (error) {
      this.destroy(error)
      throw error
    } finally {
      this.destroy(abortError(undefined))
    }
  }

  async toArray() {
    const chunks = []
    for await (const chunk of this) chunks.push(chunk)
    return chunks
  }

  pipe() {
    throw unsupported("a stream's pipe")
  }

  push() {
    throw unsupported("a stream's push")
  }

  read() {
    throw unsupported("a stream's read")
  }
}

const MISSING = ['Duplex', 'PassThrough', 'Transform', 'Writable', 'finished', 'pipeline', 'promises']

export default Object.assign(Stream, { Stream, Readable }, Object.fromEntries(MISSING.map((name) => [name, standIn(`${name} of node:stream`)])))
