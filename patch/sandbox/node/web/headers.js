// Headers.
import { LIST, Pairs, TO_NAME, TO_VALUE, valuesOf } from './pairs.js'

const TOKEN = /^[!#$%&'*+.^_`|~0-9A-Za-z-]+$/
const OUTER_SPACE = /^[\t\n\r ]+|[\t\n\r ]+$/g
const NOT_IN_A_VALUE = /[\0\n\r\u0100-\uFFFF]/

export class Headers extends Pairs {
  /** @param {any} init */
  constructor(init = []) {
    super()
    for (const [name, value] of init[Symbol.iterator] ? init : Object.entries(init)) this.append(name, value)
  }

  /** @param {unknown} name */
  [TO_NAME](name) {
    if (!TOKEN.test(String(name))) throw new TypeError(`"${name}" is an invalid header name.`)
    return String(name).toLowerCase()
  }

  /** @param {unknown} value */
  [TO_VALUE](value) {
    const trimmed = String(value).replace(OUTER_SPACE, '')
    if (NOT_IN_A_VALUE.test(trimmed)) throw new TypeError(`"${value}" is an invalid header value.`)
    return trimmed
  }

  /** @param {unknown} name */
  get(name) {
    const values = valuesOf(this, name)
    return values.length > 0 ? values.join(this[TO_NAME](name) === 'cookie' ? '; ' : ', ') : null
  }

  getSetCookie() {
    return valuesOf(this, 'set-cookie')
  }

  /** Lists the names in order, each with its values joined, but for set-cookie. */
  entries() {
    const names = [...new Set(this[LIST].map(([name]) => name))].sort()
    return names.flatMap((name) => (name === 'set-cookie' ? this.getSetCookie() : [this.get(name)]).map((value) => [name, value])).values()
  }

  get [Symbol.toStringTag]() {
    return 'Headers'
  }
}
