// util.isDeepStrictEqual.
import { bytesOf } from '../web/encoding.js'

/** @type {(a: unknown, b: unknown) => boolean} */
export const isDeepStrictEqual = (a, b) => equal(a, b, [])

/** @param {object} object */
const enumerableKeys = (object) => Reflect.ownKeys(object).filter((key) => Object.prototype.propertyIsEnumerable.call(object, key))

/**
 * What an object has besides its enumerable properties.
 * @param {any} object
 */
function innerState(object) {
  if (object instanceof Error) return [object.name, object.message, object.cause]
  if (object instanceof RegExp || object instanceof URL) return String(object)
  if (object instanceof ArrayBuffer || object instanceof DataView) return bytesOf(object).toHex()
  if (object instanceof Date || object instanceof Number || object instanceof String || object instanceof Boolean) return object.valueOf()
  return Array.isArray(object) ? object.length : undefined
}

/**
 * @param {any} a
 * @param {any} b
 * @param {unknown[][]} outer the pairs that are being compared, for structures with cycles
 * @returns {boolean}
 */
function equal(a, b, outer) {
  if (Object.is(a, b)) return true
  const areObjects = typeof a === 'object' && typeof b === 'object' && a !== null && b !== null
  if (!areObjects || Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false
  if (outer.some((pair) => pair[0] === a && pair[1] === b)) return true

  const pairs = [...outer, [a, b]]
  if (a instanceof Map || a instanceof Set) {
    const unmatched = [...b]
    for (const item of a) {
      const index = unmatched.findIndex((other) => equal(item, other, pairs))
      if (index < 0) return false
      unmatched.splice(index, 1)
    }
    if (unmatched.length > 0) return false
  }
  const keys = enumerableKeys(a)
  return equal(innerState(a), innerState(b), pairs)
    && keys.length === enumerableKeys(b).length
    && keys.every((key) => Object.hasOwn(b, key) && equal(a[key], b[key], pairs))
}
