// For the places where DSH has no hook. The host half and the web client both use it.

/**
 * Replaces a method of one of DSH's objects until the returned function is called.
 * @param {any} object
 * @param {string} name
 * @param {(original: (...args: any[]) => any, self: any, ...args: any[]) => unknown} replacement
 * @returns {() => void}
 */
export function wrapMethod(object, name, replacement) {
  const original = object[name]
  let isInForce = true
  /** @type {(this: any, ...args: any[]) => unknown} */
  function wrapper(...args) {
    return isInForce ? replacement(original, this, ...args) : original.apply(this, args)
  }
  object[name] = wrapper
  return () => {
    isInForce = false
    // Another plugin may have wrapped ours meanwhile, and keeps its wrapper.
    if (object[name] === wrapper) object[name] = original
  }
}
