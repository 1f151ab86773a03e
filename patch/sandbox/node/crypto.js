// The hashes and random values of node:crypto.
import { digest, nextTick } from 'sandbox:host'
import { Buffer } from './buffer.js'
import { encoding } from './internal/encodings.js'
import { detached, nodeError, unsupported } from './internal/errors.js'
import { getRandomValues } from './web/crypto.js'
import { bytesOf, joinBytes } from './web/encoding.js'

export { crypto as webcrypto, getRandomValues, randomUUID, subtle } from './web/crypto.js'

/** @type {(data: unknown, name?: string) => Uint8Array} */
const copyOfBytes = (data, name) => (typeof data === 'string' ? encoding(name).toBytes(data) : Uint8Array.from(bytesOf(data)))

/** A hash, or an HMAC if it has a key. */
class Hash {
  #algorithm
  #key
  /** @type {Uint8Array[] | undefined} It is unset once the digest has been taken. */
  #pieces = []

  /**
   * @param {string} algorithm
   * @param {Uint8Array} [key]
   */
  constructor(algorithm, key) {
    this.#algorithm = algorithm.toLowerCase().replace('sha-', 'sha')
    this.#key = key
    if (!digest(this.#algorithm, new Uint8Array(0))) throw unsupported(`the hash ${algorithm}`)
  }

  #openPieces() {
    if (!this.#pieces) throw nodeError(Error, 'ERR_CRYPTO_HASH_FINALIZED', 'Digest already called')
    return this.#pieces
  }

  /** @type {(data: unknown, name?: string) => Hash} */
  update(data, name) {
    this.#openPieces().push(copyOfBytes(data, name))
    return this
  }

  copy() {
    return new Hash(this.#algorithm, this.#key).update(joinBytes(this.#openPieces()))
  }

  /** @param {string} [name] */
  digest(name) {
    const sum = digest(this.#algorithm, joinBytes(this.#openPieces()), this.#key)
    this.#pieces = undefined
    return name && name !== 'buffer' ? encoding(name).toText(bytesOf(sum)) : Buffer.from(sum)
  }
}

/** @param {string} algorithm */
export const createHash = (algorithm) => new Hash(algorithm)

/** @type {(algorithm: string, key: unknown) => Hash} */
export const createHmac = (algorithm, key) => new Hash(algorithm, copyOfBytes(key))

export const hash = (/** @type {string} */ algorithm, /** @type {unknown} */ data, name = 'hex') => new Hash(algorithm).update(data).digest(name)

/**
 * Returns a result, or hands it to a callback if there is one.
 * @type {(result: unknown, callback?: Function) => unknown}
 */
const deliver = (result, callback) => (callback ? nextTick(detached(callback, [null, result])) : result)

/** @type {(size: number, callback?: Function) => unknown} */
export const randomBytes = (size, callback) => deliver(getRandomValues(Buffer.alloc(size)), callback)

/** @type {(target: ArrayBufferView, offset?: number, size?: number) => ArrayBufferView} */
export function randomFillSync(target, offset = 0, size = Infinity) {
  const unit = Reflect.get(target, 'BYTES_PER_ELEMENT') ?? 1
  getRandomValues(bytesOf(target).subarray(offset * unit, (offset + size) * unit))
  return target
}

/** @param {any[]} args the optional minimum, the maximum, and the optional callback */
export function randomInt(...args) {
  const callback = typeof args.at(-1) === 'function' ? args.pop() : undefined
  const [min, max] = args.length > 1 ? args : [0, ...args]
  if (!(min < max)) throw nodeError(RangeError, 'ERR_OUT_OF_RANGE', 'The value of "max" is out of range')
  return deliver(min + Math.floor(Math.random() * (max - min)), callback)
}

/** @type {(a: unknown, b: unknown) => boolean} */
export function timingSafeEqual(a, b) {
  const [first, second] = [bytesOf(a), bytesOf(b)]
  if (first.length !== second.length) throw nodeError(RangeError, 'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH', 'Input buffers must have the same byte length')
  return first.toHex() === second.toHex()
}
