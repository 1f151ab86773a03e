// structuredClone.
import { DOMException } from './events.js'

/** @type {Record<string, ErrorConstructor>} */
const ERROR_CLASSES = { EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError }

/**
 * @template T
 * @param {T} value
 * @returns {T}
 */
export function structuredClone(value) {
  return clone(value, new Map())
}

/**
 * @param {any} value
 * @param {Map<unknown, unknown>} clones
 * @returns {any}
 */
function clone(value, clones) {
  const isUncloneable = typeof value === 'function' || typeof value === 'symbol' || value instanceof Promise || value instanceof WeakMap || value instanceof WeakSet
  if (isUncloneable) throw new DOMException(`${String(value)} could not be cloned.`, 'DataCloneError')
  if (typeof value !== 'object' || value === null) return value
  if (clones.has(value)) return clones.get(value)

  /** @type {<T>(copy: T) => T} */
  const remember = (copy) => {
    clones.set(value, copy)
    return copy
  }
  if (value instanceof Date) return remember(new Date(value))
  if (value instanceof RegExp) return remember(new RegExp(value))
  if (value instanceof ArrayBuffer) return remember(value.slice(0))
  if (value instanceof Number || value instanceof String || value instanceof Boolean) return remember(Object(value.valueOf()))
  if (ArrayBuffer.isView(value)) {
    const View = Reflect.get(globalThis, Reflect.get(value, Symbol.toStringTag))
    return remember(new View(clone(value.buffer, clones), value.byteOffset, Reflect.get(value, 'length') ?? value.byteLength))
  }
  if (value instanceof Error) {
    const cause = 'cause' in value ? { cause: clone(value.cause, clones) } : undefined
    return remember(new (ERROR_CLASSES[value.name] ?? Error)(value.message, cause))
  }
  if (value instanceof Map) {
    const copy = remember(new Map())
    for (const [key, item] of value) copy.set(clone(key, clones), clone(item, clones))
    return copy
  }
  if (value instanceof Set) {
    const copy = remember(new Set())
    for (const item of value) copy.add(clone(item, clones))
    return copy
  }
  const copy = remember(Array.isArray(value) ? new Array(value.length) : {})
  for (const key of Object.keys(value)) {
    // An assignment would treat the key __proto__ specially.
    Object.defineProperty(copy, key, { value: clone(value[key], clones), writable: true, enumerable: true, configurable: true })
  }
  return copy
}
