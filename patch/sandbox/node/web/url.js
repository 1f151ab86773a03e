// URL, on a parser in Go, and URLSearchParams.
import { decodeUTF8, parseURL } from 'sandbox:host'
import { nodeError } from '../internal/errors.js'
import { LIST, ON_CHANGE, Pairs, REPLACE, valuesOf } from './pairs.js'

/** @param {string} text */
export function formDecode(text) {
  return text.replaceAll('+', ' ').replace(/(?:%[0-9a-fA-F]{2})+/g, (run) => decodeUTF8(Uint8Array.fromHex(run.replaceAll('%', '')), true)[0])
}

/** @param {string} text */
function formEncode(text) {
  const escape = (/** @type {string} */ character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`
  return encodeURIComponent(text.toWellFormed()).replace(/[!'()~]/g, escape).replaceAll('%20', '+')
}

/** @param {string} query */
function parseQuery(query) {
  return query.replace(/^\?/, '').split('&').filter(Boolean).map((pair) => {
    const [name, ...value] = pair.split('=')
    return [formDecode(name), formDecode(value.join('='))]
  })
}

export class URLSearchParams extends Pairs {
  /** @param {any} init */
  constructor(init = '') {
    super()
    const isText = typeof init !== 'object' || init === null
    const pairs = isText ? parseQuery(String(init ?? '')) : init[Symbol.iterator] ? init : Object.entries(init)
    for (const [name, value] of pairs) this.append(name, value)
  }

  get size() {
    return this[LIST].length
  }

  /** @param {unknown} name */
  getAll(name) {
    return valuesOf(this, name)
  }

  sort() {
    this[REPLACE](this[LIST].toSorted(([a], [b]) => Number(a > b) - Number(a < b)))
  }

  toString() {
    return this[LIST].map(([name, value]) => `${formEncode(name)}=${formEncode(value)}`).join('&')
  }

  get [Symbol.toStringTag]() {
    return 'URLSearchParams'
  }
}

/** @type {(text: unknown, base: unknown) => Record<string, string> | null} */
const tryParse = (text, base) => parseURL(String(text), base === undefined ? undefined : String(base), '', '')

/** @type {(text: unknown, base?: unknown) => Record<string, string>} */
function mustParse(text, base) {
  const parts = tryParse(text, base)
  if (!parts) throw Object.assign(nodeError(TypeError, 'ERR_INVALID_URL', 'Invalid URL'), { input: String(text) })
  return parts
}

export class URL {
  #parts
  /** @type {URLSearchParams | undefined} */
  #params

  static {
    for (const part of ['href', 'protocol', 'username', 'password', 'host', 'hostname', 'port', 'pathname', 'search', 'hash']) {
      Object.defineProperty(this.prototype, part, {
        enumerable: true,
        /** @this {URL} */
        get() {
          return this.#parts[part]
        },
        /** @this {URL} */
        set(value) {
          this.#set(part, String(value))
          if (this.#params) this.#params[LIST] = parseQuery(this.#parts.search)
        },
      })
    }
  }

  /**
   * @param {unknown} text
   * @param {unknown} [base]
   */
  constructor(text, base) {
    this.#parts = mustParse(text, base)
  }

  /** @type {(text: unknown, base?: unknown) => boolean} */
  static canParse(text, base) {
    return tryParse(text, base) !== null
  }

  /** @type {(text: unknown, base?: unknown) => URL | null} */
  static parse(text, base) {
    return URL.canParse(text, base) ? new URL(text, base) : null
  }

  /** @type {(part: string, value: string) => void} */
  #set(part, value) {
    this.#parts = part === 'href' ? mustParse(value) : parseURL(this.#parts.href, undefined, part, value) ?? this.#parts
  }

  get origin() {
    const { protocol, host } = this.#parts
    return ['http:', 'https:', 'ws:', 'wss:', 'ftp:'].includes(protocol) ? `${protocol}//${host}` : 'null'
  }

  get searchParams() {
    if (!this.#params) {
      this.#params = new URLSearchParams(this.#parts.search)
      this.#params[ON_CHANGE] = () => this.#set('search', String(this.#params))
    }
    return this.#params
  }

  toString() {
    return this.#parts.href
  }

  toJSON() {
    return this.#parts.href
  }

  get [Symbol.toStringTag]() {
    return 'URL'
  }
}
