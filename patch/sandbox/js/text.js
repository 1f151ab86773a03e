// TextEncoder and TextDecoder for valid UTF-8, and URL for an address that needs no normalizing.
/* global $host */
import { lacks, only } from './lacks.js'
import { leadsToManifest, manifest } from './manifest.js'

export class TextEncoder {
  encode(text = '') {
    return new Uint8Array($host.encode(`${text}`))
  }
}
lacks('TextEncoder', TextEncoder.prototype, 'encodeInto encoding')

export class TextDecoder {
  /** @type {Uint8Array | undefined} The start of a character that the next piece completes. */
  #pending
  #atStart = true

  /**
   * @param {string} [label]
   * @param {unknown} [options]
   */
  constructor(label = 'utf-8', options) {
    if (label !== 'utf-8' || options) $host.refuse('this use of TextDecoder')
  }

  /**
   * @param {Uint8Array} [piece]
   * @param {{stream?: boolean}} [options]
   */
  decode(piece = new Uint8Array(0), options) {
    if (!(piece instanceof Uint8Array)) $host.refuse('the decoding of anything but a Uint8Array')
    const bytes = this.#pending ? new Uint8Array([...this.#pending, ...piece]) : piece
    const [text, read] = $host.decode(bytes)
    this.#pending = read < bytes.length ? bytes.slice(read) : undefined
    if (this.#pending && !options?.stream) $host.refuse('the decoding of invalid UTF-8')
    const dropsBOM = this.#atStart && text.startsWith('\uFEFF')
    this.#atStart = !options?.stream || (this.#atStart && text === '')
    return dropsBOM ? text.slice(1) : text
  }
}
lacks('TextDecoder', TextDecoder.prototype, 'encoding fatal ignoreBOM')

/** No port, no escapes, and no part of the path that begins with a dot. */
const PLAIN_ADDRESS = /^(https?:)\/\/((?:[a-z\d-]+\.)*[a-z]+|127\.0\.0\.1)((?:\/(?!\.)[\w.:-]*)*)(\?[\w=&.-]+)?$/

export class URL {
  /**
   * @param {unknown} address
   * @param {unknown} [base]
   */
  constructor(address, base) {
    if (leadsToManifest(address, base)) return /** @type {any} */ (manifest.url)
    const parts = base === undefined && PLAIN_ADDRESS.exec(`${address}`)
    const [, protocol, host, path, search = ''] = parts || $host.refuse(`the parsing of the URL ${address}`)
    const origin = `${protocol}//${host}`
    const pathname = path || '/'
    const href = origin + pathname + search
    const members = { protocol, host, hostname: host, port: '', origin, pathname, search, href, toString: () => href }
    return only('a URL', Object.assign(this, members, { [Symbol.toPrimitive]: members.toString }))
  }
}
lacks('URL', URL, 'canParse createObjectURL parse revokeObjectURL')
