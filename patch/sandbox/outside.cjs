// Stands for every module outside the package. It absorbs anything while modules load, and throws
// afterwards: left inert, it would let a probe pass with a wrong result.

/** @param {any} result */
function whileLoading(result) {
  if (Reflect.has(globalThis, 'sandbox')) throw new Error('it needs a module outside the package, which the proof cannot load')
  return result
}

/** @type {any} */
const outside = new Proxy(function () {}, {
  get(target, key) {
    if (key === 'prototype') return target.prototype
    if (key === 'randomUUID') return crypto.randomUUID
    if (key === '__esModule' || key === 'then') return undefined
    return whileLoading(key === Symbol.toPrimitive ? () => '' : outside)
  },
  // The bundler reads named imports through the prototype.
  getPrototypeOf: () => outside,
  apply: () => whileLoading(outside),
  construct: () => whileLoading(outside),
})
module.exports = outside
