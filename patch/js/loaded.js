// Puts a patch block's wrappers in place, and keeps a record from which the plugin learns what is really running.

/**
 * `globalThis` has a Set of every {@link LoadedBlock} under this key. Patched files outlive the guard that wrote
 * them, so a record of another shape needs another key.
 */
export const LOADED_BLOCKS = /* @__PURE__ */ Symbol.for('dsh-channel-guard.loaded-blocks.v1')

/** A function that a patch block has put in place names that block under this key. */
const PUT_THERE_BY = /* @__PURE__ */ Symbol.for('dsh-channel-guard.put-there-by.v1')

/**
 * A patch block that is in force in one instance of a module.
 * @typedef {object} LoadedBlock
 * @property {string} url The module's.
 * @property {string} id Identifies the patch block's code.
 * @property {string[]} fixes The names of the fixes that it makes.
 * @property {Function[]} wrappers The functions that it put in place, which tell two instances of a module apart.
 * @property {Function[]} originals The functions that it wrapped, through which the plugin reaches the module's scope.
 * @property {() => void} remove Puts the original functions back. A reply that is streaming goes on as it began.
 */

/**
 * How one fix wraps a function of the module.
 * @typedef {object} Wrap
 * @property {string} fix
 * @property {() => any} get Reads the module's variable for the function.
 * @property {(replacement: Function) => void} set Assigns it. Importers see the new value at once.
 * @property {(original: any) => Function} wrap
 */

/**
 * @param {string} url
 * @param {string} id
 * @param {Wrap[]} wraps
 */
export function loadBlock(url, id, wraps) {
  // An earlier patch block makes way, so that no function is wrapped twice.
  for (const { get } of wraps) get()[PUT_THERE_BY]?.remove()

  /** @type {Set<LoadedBlock>} */
  const loaded = /** @type {any} */ (globalThis)[LOADED_BLOCKS] ??= new Set()
  /** @type {(() => void)[]} The last wrapper comes off first, since two fixes may wrap one function. */
  const undo = []
  /** @type {LoadedBlock} */
  const record = {
    url,
    id,
    fixes: wraps.map(({ fix }) => fix),
    wrappers: [],
    originals: [],
    remove() {
      loaded.delete(record)
      for (const unwrap of undo.splice(0)) unwrap()
    },
  }

  for (const { get, set, wrap } of wraps) {
    const original = get()
    let inForce = wrap(original)
    // Other modules may keep a copy of this function. Going through `inForce` lets `remove` reach those too.
    const replacement = (/** @type {unknown[]} */ ...args) => inForce(...args)
    set(Object.assign(replacement, original, { [PUT_THERE_BY]: record }))
    record.wrappers.push(replacement)
    record.originals.push(original)
    undo.unshift(() => {
      inForce = original
      if (get() === replacement) set(original)
    })
  }
  loaded.add(record)
}
