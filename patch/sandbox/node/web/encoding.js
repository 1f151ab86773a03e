// TextEncoder and TextDecoder, for UTF-8.
import { decodeUTF8, encodeUTF8 } from 'sandbox:host'
import { invalidType, nodeError, unsupported } from '../internal/errors.js'

/**
 * Returns a view of the same memory.
 * @param {unknown} source
 * @returns {Uint8Array}
 */
export function bytesOf(source) {
  if (source instanceof Uint8Array) return source
  if (source instanceof ArrayBuffer) return new Uint8Array(source)
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
  throw invalidType('input', 'an instance of ArrayBuffer or ArrayBufferView')
}

/** @param {Uint8Array[]} pieces */
export function joinBytes(pieces) {
  const joined = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0))
  let offset = 0
  for (const piece of pieces) {
    joined.set(piece, offset)
    offset += piece.length
  }
  return joined
}

/** @param {string} text */
export const utf8Bytes = (text) => new Uint8Array(encodeUTF8(text))

export class TextEncoder {
  get encoding() {
    return 'utf-8'
  }

  encode(text = '') {
    return utf8Bytes(`${text}`)
  }

  /**
   * @param {string} text
   * @param {Uint8Array} target
   */
  encodeInto(text, target) {
    const bytes = utf8Bytes(text)
    const [fitting, written] = decodeUTF8(bytes.subarray(0, target.length), false)
    target.set(bytes.subarray(0, written))
    return { read: fitting.length, written }
  }

  get [Symbol.toStringTag]() {
    return 'TextEncoder'
  }
}

export class TextDecoder {
  /** @type {Uint8Array | undefined} The start of a character that the next piece completes. */
  #pending
  #atStart = true
  #fatal
  #ignoreBOM

  /** @param {TextDecoderOptions} [options] */
  constructor(label = 'utf-8', options) {
    if (!/^utf-?8$/.test(label.trim().toLowerCase())) throw unsupported(`the encoding ${label}`)
    this.#fatal = Boolean(options?.fatal)
    this.#ignoreBOM = Boolean(options?.ignoreBOM)
  }

  get encoding() {
    return 'utf-8'
  }

  get fatal() {
    return this.#fatal
  }

  get ignoreBOM() {
    return this.#ignoreBOM
  }

  /**
   * @param {unknown} [input]
   * @param {TextDecodeOptions} [options]
   */
  decode(input = new Uint8Array(0), options) {
    const atEnd = !options?.stream
    const bytes = this.#pending ? joinBytes([this.#pending, bytesOf(input)]) : bytesOf(input)
    const [text, read, isValid] = decodeUTF8(bytes, atEnd)
    this.#pending = read < bytes.length ? Uint8Array.from(bytes.subarray(read)) : undefined
    if (this.#fatal && !isValid) throw nodeError(TypeError, 'ERR_ENCODING_INVALID_ENCODED_DATA', 'The encoded data was not valid for encoding utf-8')
    const dropsBOM = this.#atStart && !this.#ignoreBOM && text.startsWith('\uFEFF')
    this.#atStart = atEnd || (this.#atStart && text === '')
    return dropsBOM ? text.slice(1) : text
  }

  get [Symbol.toStringTag]() {
    return 'TextDecoder'
  }
}
