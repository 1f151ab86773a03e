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
 * @property {() => void} [putBack] Undoes `remove`. The blocks of release 0.2.0 lack it.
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
 * Wraps each function in place of any earlier patch block's wrapper, so that none is wrapped twice. The earlier block is
 * not removed, so that it is in force again if this one is removed first.
 * @param {string} url
 * @param {string} id
 * @param {Wrap[]} wraps
 */
export function loadBlock(url, id, wraps) {
  /** @type {Set<LoadedBlock>} */
  const loaded = /** @type {any} */ (globalThis)[LOADED_BLOCKS] ??= new Set()
  /** @type {{putOn: () => void, takeOff: () => void}[]} */
  const layers = []
  /** @type {LoadedBlock} */
  const record = {
    url,
    id,
    fixes: wraps.map(({ fix }) => fix),
    wrappers: [],
    originals: [],
    remove() {
      loaded.delete(record)
      // The last wrapper comes off first, since two fixes may wrap one function.
      for (const { takeOff } of [...layers].reverse()) takeOff()
    },
    putBack() {
      loaded.add(record)
      for (const { putOn } of layers) putOn()
    },
  }
  // It is listed from the start, so that a block which throws halfway can be removed too.
  loaded.add(record)

  for (const { get, set, wrap } of wraps) {
    const displaced = get()
    const original = displaced[PUT_THERE_BY] === record ? displaced : unwrapped(displaced)
    const wrapper = wrap(original)
    // Other modules may keep a copy of this function. Asking at each call lets `remove` reach those too.
    const replacement = (/** @type {unknown[]} */ ...args) => (loaded.has(record) ? wrapper : original)(...args)
    set(Object.assign(replacement, original, { [PUT_THERE_BY]: record }))
    record.wrappers.push(replacement)
    record.originals.push(original)
    layers.push({
      putOn: () => set(replacement),
      takeOff: () => get() === replacement && set(loaded.has(displaced[PUT_THERE_BY]) ? displaced : original),
    })
  }
}

/**
 * @param {any} fn
 * @returns {Function} The module's own function under any wrappers of patch blocks.
 */
function unwrapped(fn) {
  /** @type {LoadedBlock | undefined} */
  const record = fn[PUT_THERE_BY]
  const under = record?.originals[record.wrappers.indexOf(fn)]
  return under ? unwrapped(under) : fn
}
