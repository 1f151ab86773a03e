// node:buffer.
import { encoding, encodingName } from './internal/encodings.js'
import { invalidType, nodeError } from './internal/errors.js'
import { bytesOf, joinBytes } from './web/encoding.js'
import { DOMException } from './web/events.js'

export { Blob, File } from './web/blob.js'

/** @param {Uint8Array} bytes */
const asBuffer = (bytes) => new Buffer(/** @type {ArrayBuffer} */ (bytes.buffer), bytes.byteOffset, bytes.length)

/**
 * The bytes that a string, a byte or a list of bytes stands for.
 * @param {string | number | Uint8Array} value
 * @param {string} [name] the encoding of a string
 */
function toBytes(value, name) {
  if (typeof value === 'string') return encoding(name).toBytes(value)
  return typeof value === 'number' ? Uint8Array.of(value) : bytesOf(value)
}

/** @type {any} Buffer's methods take other arguments than those that they override. */
const Bytes = Uint8Array

class BufferClass extends Bytes {
  /** @type {(value: any, nameOrOffset?: any, length?: number) => any} */
  static from(value, nameOrOffset, length) {
    if (typeof value === 'string') return asBuffer(toBytes(value, nameOrOffset))
    if (value instanceof ArrayBuffer) return asBuffer(new Uint8Array(value, nameOrOffset, length))
    if (value instanceof String) return Buffer.from(String(value), nameOrOffset)
    const items = value?.type === 'Buffer' ? value.data : value
    if (typeof items !== 'object' || items?.length === undefined) throw invalidType('first', 'of type string or an instance of Buffer, ArrayBuffer, or Array')
    return asBuffer(new Uint8Array(items))
  }

  /** @type {(size: number, fill?: any, name?: string) => any} */
  static alloc(size, fill, name) {
    const buffer = asBuffer(new Uint8Array(size))
    return fill ? buffer.fill(fill, 0, size, name) : buffer
  }

  /** @param {number} size */
  static allocUnsafe(size) {
    return Buffer.alloc(size)
  }

  /** @type {(pieces: Uint8Array[], length?: number) => any} */
  static concat(pieces, length) {
    if (!pieces.every((piece) => piece instanceof Uint8Array)) throw invalidType('list', 'a list of Buffer or Uint8Array')
    const joined = joinBytes(pieces)
    if (length === undefined) return asBuffer(joined)
    const sized = Buffer.alloc(length)
    sized.set(joined.subarray(0, length))
    return sized
  }

  /** @type {(value: any, name?: string) => number} */
  static byteLength(value, name) {
    return (typeof value === 'string' ? toBytes(value, encodingName(name)) : bytesOf(value)).length
  }

  /** @type {(a: Uint8Array, b: Uint8Array) => number} */
  static compare(a, b) {
    const [first, second] = [a.toHex(), b.toHex()]
    return Number(first > second) - Number(first < second)
  }

  /** @param {unknown} value */
  static isBuffer(value) {
    return value instanceof Buffer
  }

  /** @param {unknown} name */
  static isEncoding(name) {
    return encodingName(name) !== undefined
  }

  /** @type {(name?: string, start?: number, end?: number) => string} */
  toString(name, start = 0, end = this.length) {
    const isWhole = start === 0 && end === this.length
    return encoding(name).toText(isWhole ? this : this.subarray(Math.max(start, 0), Math.max(end, 0)))
  }

  toJSON() {
    return { type: 'Buffer', data: Array.from(bytesOf(this)) }
  }

  /** @type {(start?: number, end?: number) => any} */
  slice(start, end) {
    return this.subarray(start, end)
  }

  /** @param {Uint8Array} other */
  compare(other) {
    return Buffer.compare(this, other)
  }

  /** @param {Uint8Array} other */
  equals(other) {
    return this.compare(other) === 0
  }

  copy(/** @type {Uint8Array} */ target, targetStart = 0, start = 0, end = this.length) {
    const copied = this.subarray(start, end).subarray(0, Math.max(target.length - targetStart, 0))
    if (copied.length > 0) target.set(copied, targetStart)
    return copied.length
  }

  /** @type {(text: string, ...rest: any[]) => number} */
  write(text, ...rest) {
    const name = rest.find((argument) => typeof argument === 'string')
    const [offset = 0, length = this.length] = rest.filter((argument) => typeof argument === 'number')
    const target = this.subarray(offset, offset + length)
    const isUTF8 = encodingName(name ?? 'utf8') === 'utf8'
    return isUTF8 ? new TextEncoder().encodeInto(text, target).written : Buffer.from(text, name).copy(target)
  }

  /** @type {(value: any, ...rest: any[]) => any} */
  fill(value, ...rest) {
    const pattern = toBytes(value, rest.find((argument) => typeof argument === 'string'))
    const [start = 0, end = this.length] = rest.filter((argument) => typeof argument === 'number')
    for (let index = start; index < end; index++) this[index] = pattern[(index - start) % pattern.length]
    return this
  }

  /** @type {(value: any, from?: any, name?: string) => number} */
  indexOf(value, from, name) {
    const [text, sought, start] = asTextSearch(this, value, from, name)
    return text.indexOf(sought, start)
  }

  /** @type {(value: any, from?: any, name?: string) => number} */
  lastIndexOf(value, from, name) {
    const [text, sought, start] = asTextSearch(this, value, from, name)
    return Number(start) < 0 ? -1 : text.lastIndexOf(sought, start)
  }

  /** @type {(value: any, from?: any, name?: string) => boolean} */
  includes(value, from, name) {
    return this.indexOf(value, from, name) >= 0
  }
}

/**
 * Turns a search in bytes into a search in text, with a character for each byte.
 * @type {(buffer: any, value: any, from?: any, name?: string) => [string, string, number | undefined]}
 */
function asTextSearch(buffer, value, from, name) {
  if (typeof from === 'string') return asTextSearch(buffer, value, undefined, from)
  const { toText } = encoding('latin1')
  return [toText(buffer), toText(toBytes(value, name)), from < 0 ? from + buffer.length : from]
}

/**
 * Adds the methods such as readUInt32BE and writeInt8, each of which is one of DataView's.
 * @param {any} Class
 */
function withNumberMethods(Class) {
  const types = { UInt8: 'Uint8', Int8: 'Int8', UInt16: 'Uint16', Int16: 'Int16', UInt32: 'Uint32', Int32: 'Int32', BigUInt64: 'BigUint64', BigInt64: 'BigInt64', Float: 'Float32', Double: 'Float64' }
  for (const [name, type] of Object.entries(types)) {
    const size = Reflect.get(globalThis, `${type}Array`).BYTES_PER_ELEMENT
    /** @type {(buffer: Uint8Array, offset: number) => any} */
    const viewAt = (buffer, offset) => {
      if (offset < 0 || offset + size > buffer.length) throw nodeError(RangeError, 'ERR_OUT_OF_RANGE', 'The value of "offset" is out of range')
      return new DataView(buffer.buffer, buffer.byteOffset + offset, size)
    }
    for (const order of size === 1 ? [''] : ['LE', 'BE']) {
      defineMethod(Class, `read${name}${order}`, /** @this {Uint8Array} */ function (offset = 0) {
        return viewAt(this, offset)[`get${type}`](0, order === 'LE')
      })
      defineMethod(Class, `write${name}${order}`, /** @this {Uint8Array} */ function (/** @type {number} */ value, offset = 0) {
        viewAt(this, offset)[`set${type}`](0, value, order === 'LE')
        return offset + size
      })
    }
  }
  return Object.defineProperty(Class, 'name', { value: 'Buffer' })
}

/** @type {(Class: any, name: string, value: Function) => unknown} */
const defineMethod = (Class, name, value) => Object.defineProperty(Class.prototype, name, { value, writable: true, configurable: true })

/** @type {any} */
export const Buffer = withNumberMethods(BufferClass)

/** @param {unknown} data */
export function btoa(data) {
  const text = String(data)
  if (/[\u0100-\uFFFF]/.test(text)) throw new DOMException('Invalid character', 'InvalidCharacterError')
  return encoding('latin1').toBytes(text).toBase64()
}

/** @param {unknown} data */
export function atob(data) {
  try {
    return encoding('latin1').toText(Uint8Array.fromBase64(String(data)))
  } catch {
    throw new DOMException('Invalid character', 'InvalidCharacterError')
  }
}
