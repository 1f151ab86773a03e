// What URLSearchParams, FormData and Headers have in common: a list of names and values.

// Subclasses reach the list through symbols, which keep it out of Object.keys and JSON.stringify.
export const LIST = Symbol('list')
export const REPLACE = Symbol('replace')
export const ON_CHANGE = Symbol('onChange')
export const TO_NAME = Symbol('toName')
export const TO_VALUE = Symbol('toValue')

export class Pairs {
  /** @type {any[][]} */
  [LIST] = [];

  [ON_CHANGE]() {}

  /** @param {unknown} name */
  [TO_NAME](name) {
    return String(name)
  }

  /** @type {(value: any, filename?: string) => unknown} */
  [TO_VALUE](value) {
    return String(value)
  }

  /** @param {any[][]} list */
  [REPLACE](list) {
    this[LIST] = list
    this[ON_CHANGE]()
  }

  /** @type {(name: unknown, value: unknown, filename?: string) => void} */
  append(name, value, filename) {
    this[REPLACE]([...this[LIST], [this[TO_NAME](name), this[TO_VALUE](value, filename)]])
  }

  /** @type {(name: unknown, value: unknown, filename?: string) => void} */
  set(name, value, filename) {
    const pair = [this[TO_NAME](name), this[TO_VALUE](value, filename)]
    const first = this[LIST].findIndex(([other]) => other === pair[0])
    const others = this[LIST].filter(([other]) => other !== pair[0])
    this[REPLACE](others.toSpliced(first < 0 ? others.length : first, 0, pair))
  }

  /** @type {(name: unknown, value?: unknown) => void} */
  delete(name, value) {
    const matches = matcher(this, name, value)
    this[REPLACE](this[LIST].filter((pair) => !matches(pair)))
  }

  /** @type {(name: unknown, value?: unknown) => boolean} */
  has(name, value) {
    return this[LIST].some(matcher(this, name, value))
  }

  /** @param {unknown} name */
  get(name) {
    return valuesOf(this, name)[0] ?? null
  }

  entries() {
    return this[LIST].map((pair) => [...pair]).values()
  }

  keys() {
    return Array.from(this, ([name]) => name).values()
  }

  values() {
    return Array.from(this, ([, value]) => value).values()
  }

  /** @type {(callback: Function, self?: unknown) => void} */
  forEach(callback, self) {
    for (const [name, value] of this) callback.call(self, value, name, this)
  }

  [Symbol.iterator]() {
    return this.entries()
  }
}

/** @type {(pairs: Pairs, name: unknown, value?: unknown) => (pair: any[]) => boolean} */
function matcher(pairs, name, value) {
  const sought = pairs[TO_NAME](name)
  return (pair) => pair[0] === sought && (value === undefined || pair[1] === String(value))
}

/** @type {(pairs: Pairs, name: unknown) => any[]} */
export const valuesOf = (pairs, name) => pairs[LIST].filter(matcher(pairs, name)).map(([, value]) => value)
