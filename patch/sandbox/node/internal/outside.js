// Stand-ins for what the sandbox does not have: other packages, and the rest of Node.
import { isLoading } from 'sandbox:host'
import { unsupported } from './errors.js'

/**
 * Returns a value that absorbs any use while the package's modules load, so that they can declare schemas and
 * extend classes. Afterwards each use throws, because an inert value could let a probe pass with a wrong result.
 * @param {string} what
 * @returns {any}
 */
export function standIn(what) {
  /** @type {<T>(result: T) => T} */
  const whileLoading = (result) => {
    if (!isLoading()) throw unsupported(what)
    return result
  }
  /** @type {any} */
  const proxy = new Proxy(function () {}, {
    get(target, key, receiver) {
      if (key === 'prototype') return target.prototype
      if (key === 'then' || key === '__esModule') return undefined
      // A class that extends the stand-in inherits from it, and instanceof must still work for that class.
      if (key === Symbol.hasInstance && receiver !== proxy) return Function.prototype[Symbol.hasInstance]
      if (key === Symbol.toPrimitive) return whileLoading(() => '')
      if (key === Symbol.iterator) return whileLoading(() => [].values())
      return whileLoading(proxy)
    },
    has: () => whileLoading(true),
    ownKeys: (target) => whileLoading(Reflect.ownKeys(target)),
    apply: () => whileLoading(proxy),
    construct: (_, __, subclass) => whileLoading(subclass === proxy ? proxy : Object.create(subclass.prototype)),
  })
  return proxy
}
