// The ways to say what the sandbox lacks. Touching any of it ends the run.
/* global $host */

/**
 * Gives an object the members that it has in Node and not here.
 * @param {string} name
 * @param {object} object
 * @param {string} members Parted by white space.
 */
export function lacks(name, object, members) {
  const refusing = Object.setPrototypeOf($host.lacking(name, members), Object.getPrototypeOf(object))
  return Object.setPrototypeOf(object, refusing)
}

/**
 * Returns an object of which only the given members can be read. Any other use is refused.
 * @template {object} T
 * @param {string} name
 * @param {T} members
 * @returns {T}
 */
export function only(name, members) {
  const refuse = () => $host.refuse(name)
  return new Proxy(members, {
    // A promise asks each of its values for `then`.
    get: (target, key) => (key in target || key === 'then' ? Reflect.get(target, key) : $host.refuse(`${String(key)} of ${name}`)),
    has: refuse, set: refuse, ownKeys: refuse, getOwnPropertyDescriptor: refuse, apply: refuse, construct: refuse,
  })
}
