// The global crypto. Its random values are the same in every sandbox.
import { digest, fillRandom } from 'sandbox:host'
import { standIn } from '../internal/outside.js'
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

export const subtle = {
  /**
   * @param {string | {name: string}} algorithm
   * @param {unknown} data
   */
  async digest(algorithm, data) {
    const name = (typeof algorithm === 'string' ? algorithm : algorithm.name).toLowerCase()
    if (!['sha-1', 'sha-256', 'sha-384', 'sha-512'].includes(name)) throw new DOMException('Unrecognized algorithm name', 'NotSupportedError')
    return digest(name.replace('-', ''), bytesOf(data))
  },
  get importKey() {
    return standIn('crypto.subtle.importKey')
  },
  get generateKey() {
    return standIn('crypto.subtle.generateKey')
  },
}

export const crypto = { randomUUID, getRandomValues, subtle }
