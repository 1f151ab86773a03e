// node:util.
import { nextTick } from 'sandbox:host'
import { detached, invalidType } from './internal/errors.js'
import * as timerPromises from './timers/promises.js'

export { isDeepStrictEqual } from './internal/equality.js'
export { format, inspect } from './internal/inspect.js'
export * as types from './util/types.js'
export { TextDecoder, TextEncoder } from './web/encoding.js'

const CUSTOM_PROMISIFY = Symbol.for('nodejs.util.promisify.custom')

/** @param {any} original */
export function promisify(original) {
  if (typeof original !== 'function') throw invalidType('original', 'of type function')
  if (original === setTimeout) return timerPromises.setTimeout
  if (original === setImmediate) return timerPromises.setImmediate
  return original[CUSTOM_PROMISIFY] ?? /** @this {unknown} */ function (/** @type {unknown[]} */ ...args) {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (/** @type {unknown} */ error, /** @type {unknown} */ value) => (error ? reject(error) : resolve(value)))
    })
  }
}
promisify.custom = CUSTOM_PROMISIFY

/** @param {(...args: any[]) => Promise<unknown>} original */
export function callbackify(original) {
  return /** @this {unknown} */ function (/** @type {any[]} */ ...args) {
    const callback = args.pop()
    if (typeof callback !== 'function') throw invalidType('callback', 'of type function')
    original.apply(this, args).then((value) => nextTick(detached(callback, [null, value])), (error) => nextTick(detached(callback, [error])))
  }
}

/** @type {(Class: Function, Base: Function) => void} */
export function inherits(Class, Base) {
  Object.defineProperty(Class, 'super_', { value: Base, writable: true, configurable: true })
  Object.setPrototypeOf(Class.prototype, Base.prototype)
}

/** @param {Function} original */
export const deprecate = (original) => original

export const debuglog = () => Object.assign(() => {}, { enabled: false })
export { debuglog as debug }

/** @param {unknown} text */
export const toUSVString = (text) => String(text).toWellFormed()

// eslint-disable-next-line no-control-regex -- These are the escape sequences of terminals.
const TERMINAL_SEQUENCE = /\u001B\][^\u0007\u001B]*(?:\u0007|\u001B\\)|(?:\u001B\[|\u009B)[0-?]*[ -/]*[@-~]/g

/** @param {string} text */
export const stripVTControlCharacters = (text) => text.replace(TERMINAL_SEQUENCE, '')
