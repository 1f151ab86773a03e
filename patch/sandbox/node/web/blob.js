// Blob, File and FormData.
import { bytesOf, joinBytes, TextDecoder, utf8Bytes } from './encoding.js'
import { Pairs, TO_VALUE, valuesOf } from './pairs.js'
import { ReadableStream } from './readable.js'

/** @param {unknown} value */
export const isBinary = (value) => value instanceof ArrayBuffer || ArrayBuffer.isView(value)

/** @param {Uint8Array} bytes */
export function streamOf(bytes) {
  return new ReadableStream({
    start(controller) {
      if (bytes.length > 0) controller.enqueue(bytes)
      controller.close()
    },
  })
}

export class Blob {
  /** @type {Uint8Array<ArrayBuffer>} */
  #bytes
  #type

  /**
   * @param {Iterable<unknown>} parts
   * @param {BlobPropertyBag} [options]
   */
  constructor(parts = [], options) {
    this.#bytes = joinBytes(Array.from(parts, (part) => {
      if (part instanceof Blob) return part.#bytes
      return isBinary(part) ? bytesOf(part) : utf8Bytes(String(part))
    }))
    this.#type = (options?.type ?? '').toLowerCase()
  }

  get size() {
    return this.#bytes.length
  }

  get type() {
    return this.#type
  }

  /** @type {(start?: number, end?: number, type?: string) => Blob} */
  slice(start, end, type) {
    return new Blob([this.#bytes.subarray(start, end)], { type })
  }

  async bytes() {
    return this.#bytes.slice()
  }

  async arrayBuffer() {
    return this.#bytes.slice().buffer
  }

  async text() {
    return new TextDecoder().decode(this.#bytes)
  }

  stream() {
    return streamOf(this.#bytes.slice())
  }

  /** @returns {string} */
  get [Symbol.toStringTag]() {
    return this instanceof File ? 'File' : 'Blob'
  }
}

export class File extends Blob {
  #name
  #lastModified

  /**
   * @param {Iterable<unknown>} parts
   * @param {string} name
   * @param {FilePropertyBag} [options]
   */
  constructor(parts, name, options) {
    super(parts, options)
    this.#name = String(name)
    this.#lastModified = options?.lastModified ?? Date.now()
  }

  get name() {
    return this.#name
  }

  get lastModified() {
    return this.#lastModified
  }
}

export class FormData extends Pairs {
  /** @type {(value: any, filename?: string) => unknown} */
  [TO_VALUE](value, filename) {
    if (!(value instanceof Blob)) return String(value)
    return value instanceof File && filename === undefined ? value : new File([value], filename ?? 'blob', { type: value.type })
  }

  /** @param {unknown} name */
  getAll(name) {
    return valuesOf(this, name)
  }

  get [Symbol.toStringTag]() {
    return 'FormData'
  }
}
