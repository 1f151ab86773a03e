// The global crypto. Its random values are the same in every sandbox.
import { digest, fillRandom } from 'sandbox:host'
import { unsupported } from '../internal/errors.js'
import { bytesOf } from './encoding.js'
import { DOMException } from './events.js'

export function randomUUID() {
  const bytes = getRandomValues(new Uint8Array(16))
  // These bits are the version and the variant.
  bytes[6] = (bytes[6] & 0x0f) | 0x40
  bytes[8] = (bytes[8] & 0x3f) | 0x80
  const hex = bytes.toHex()
  return [hex.slice(0, 8), hex.slice(8, 12), hex.slice(12, 16), hex.slice(16, 20), hex.slice(20)].join('-')
}

/** @type {<T extends ArrayBufferView | ArrayBuffer>(target: T) => T} */
export const getRandomValues = (target) => {
  fillRandom(bytesOf(target))
  return target
}

/** @typedef {string | {name: string, hash?: Algorithm}} Algorithm */

/** @param {Algorithm} [algorithm] */
const nameOf = (algorithm) => String(typeof algorithm === 'object' ? algorithm.name : algorithm).toLowerCase()

/** @param {Algorithm} [algorithm] */
function hashName(algorithm) {
  const name = nameOf(algorithm)
  if (!['sha-1', 'sha-256', 'sha-384', 'sha-512'].includes(name)) throw new DOMException('Unrecognized algorithm name', 'NotSupportedError')
  return name.replace('-', '')
}

/** @type {WeakMap<object, (data: Uint8Array) => unknown>} The function with which each key signs. */
const signers = new WeakMap()

export const subtle = {
  digest: async (/** @type {Algorithm} */ algorithm, /** @type {unknown} */ data) => digest(hashName(algorithm), bytesOf(data)),

  /** @type {(format: string, secret: unknown, algorithm: Algorithm, extractable: boolean, usages: string[]) => Promise<object>} */
  async importKey(format, secret, algorithm, extractable, usages) {
    if (format !== 'raw' || typeof algorithm !== 'object' || nameOf(algorithm) !== 'hmac') throw unsupported('a key that is not for HMAC')
    const [hash, bytes] = [hashName(algorithm.hash), Uint8Array.from(bytesOf(secret))]
    const key = { type: 'secret', extractable, usages }
    signers.set(key, (data) => digest(hash, data, bytes))
    return key
  },

  /** @type {(algorithm: Algorithm, key: object, data: unknown) => Promise<unknown>} */
  async sign(algorithm, key, data) {
    const signer = signers.get(key)
    if (!signer || nameOf(algorithm) !== 'hmac') throw unsupported('a signature that is not an HMAC')
    return signer(bytesOf(data))
  },
}

export const crypto = { randomUUID, getRandomValues, subtle }
