// Request and Response.
import { unsupported } from '../internal/errors.js'
import { Blob, FormData, isBinary, streamOf } from './blob.js'
import { bytesOf, joinBytes, TextDecoder, utf8Bytes } from './encoding.js'
import { AbortSignal } from './events.js'
import { Headers } from './headers.js'
import { ReadableStream, stateOf } from './readable.js'
import { URL, URLSearchParams } from './url.js'

const SPLIT_BODY = Symbol('splitBody')

/**
 * Returns a stream for whatever was given as a body, and the content type that goes with that.
 * @param {any} body
 * @returns {[ReadableStream | null, string?]}
 */
function extractBody(body) {
  if (body == null) return [null]
  if (typeof body === 'string') return [streamOf(utf8Bytes(body)), 'text/plain;charset=UTF-8']
  if (body instanceof ReadableStream) {
    if (body.locked || stateOf(body).isDisturbed) throw new TypeError('Response body object should not be disturbed or locked')
    return [body]
  }
  if (isBinary(body)) return [streamOf(Uint8Array.from(bytesOf(body)))]
  if (body instanceof Blob) return [body.stream(), body.type]
  if (body instanceof URLSearchParams) return [streamOf(utf8Bytes(String(body))), 'application/x-www-form-urlencoded;charset=UTF-8']
  if (body instanceof FormData) throw unsupported('FormData as a body')
  if (body[Symbol.asyncIterator]) return [ReadableStream.from(asBytes(body))]
  return extractBody(String(body))
}

/** @param {AsyncIterable<unknown>} pieces */
async function* asBytes(pieces) {
  for await (const piece of pieces) yield typeof piece === 'string' ? utf8Bytes(piece) : piece
}

/** The headers and the body, which requests and responses both have. */
class Message {
  #body
  /** @type {Headers} */
  #headers

  /**
   * @param {unknown} body
   * @param {unknown} headers
   */
  constructor(body, headers) {
    const [stream, type] = extractBody(body)
    this.#body = stream
    this.#headers = new Headers(headers)
    if (type && !this.#headers.has('content-type')) this.#headers.set('content-type', type)
  }

  get headers() {
    return this.#headers
  }

  get body() {
    return this.#body
  }

  get bodyUsed() {
    return this.#body !== null && stateOf(this.#body).isDisturbed
  }

  #checkUsable() {
    if (this.bodyUsed || this.#body?.locked) throw new TypeError('Body is unusable: Body has already been read')
  }

  /** Returns a second stream of the same body, for a clone. */
  [SPLIT_BODY]() {
    this.#checkUsable()
    const [kept, given] = this.#body?.tee() ?? [null, null]
    this.#body = kept
    return given
  }

  async bytes() {
    this.#checkUsable()
    const pieces = []
    const reader = this.#body?.getReader()
    for (let result = await reader?.read(); result && !result.done; result = await reader?.read()) {
      if (!(result.value instanceof Uint8Array)) throw new TypeError('Received non-Uint8Array chunk')
      pieces.push(result.value)
    }
    return joinBytes(pieces)
  }

  async arrayBuffer() {
    return (await this.bytes()).buffer
  }

  async blob() {
    return new Blob([await this.bytes()], { type: this.#headers.get('content-type') ?? '' })
  }

  async text() {
    return new TextDecoder().decode(await this.bytes())
  }

  async json() {
    return JSON.parse(await this.text())
  }
}

export class Response extends Message {
  #status
  #statusText

  /**
   * @param {unknown} [body]
   * @param {{status?: number, statusText?: string, headers?: unknown}} init
   */
  constructor(body, { status = 200, statusText = '', headers } = {}) {
    if (!(status >= 200 && status <= 599)) throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.')
    if (body != null && [204, 205, 304].includes(status)) throw new TypeError(`Response constructor: Invalid response status code ${status}`)
    super(body, headers)
    this.#status = Number(status)
    this.#statusText = statusText
  }

  /** @type {(data: unknown, init?: ResponseInit) => Response} */
  static json(data, init) {
    return new Response(new Blob([JSON.stringify(data)], { type: 'application/json' }), init)
  }

  static redirect(/** @type {unknown} */ url, status = 302) {
    return new Response(null, { status, headers: { location: new URL(url) } })
  }

  get status() {
    return this.#status
  }

  get statusText() {
    return this.#statusText
  }

  get ok() {
    return this.#status < 300
  }

  get redirected() {
    return false
  }

  get type() {
    return 'default'
  }

  get url() {
    return ''
  }

  clone() {
    return new Response(this[SPLIT_BODY](), this)
  }

  get [Symbol.toStringTag]() {
    return 'Response'
  }
}

const REQUEST_DEFAULTS = { cache: 'default', credentials: 'same-origin', integrity: '', keepalive: false, mode: 'cors', redirect: 'follow', referrer: 'about:client', referrerPolicy: '' }

export class Request extends Message {
  /** @type {Record<string, unknown>} */
  #fields = {}

  static {
    for (const name of ['url', 'method', 'signal', 'duplex', ...Object.keys(REQUEST_DEFAULTS)]) {
      Object.defineProperty(this.prototype, name, {
        /** @this {Request} */
        get() {
          return this.#fields[name]
        },
      })
    }
  }

  /**
   * @param {any} input
   * @param {any} init
   */
  constructor(input, init = {}) {
    /** @type {any} */
    const base = input instanceof Request ? input : { ...REQUEST_DEFAULTS, url: String(new URL(input)), method: 'GET' }
    const given = String(init.method ?? base.method)
    const method = ['DELETE', 'GET', 'HEAD', 'OPTIONS', 'POST', 'PUT'].find((usual) => usual === given.toUpperCase()) ?? given
    const body = init.body ?? base.body
    if (body != null && (method === 'GET' || method === 'HEAD')) throw new TypeError('Request with GET/HEAD method cannot have body.')
    if (init.body?.[Symbol.asyncIterator] && !init.duplex) throw new TypeError('RequestInit: duplex option is required when sending a body.')
    // A request that takes over another's body uses that one up.
    super(init.body ?? body?.pipeThrough(new TransformStream()), init.headers ?? base.headers)

    for (const name of Object.keys(REQUEST_DEFAULTS)) this.#fields[name] = init[name] ?? base[name]
    const signal = init.signal === undefined ? base.signal : init.signal
    Object.assign(this.#fields, { url: base.url, method, duplex: 'half', signal: AbortSignal.any(signal ? [signal] : []) })
  }

  clone() {
    return new Request(this, { body: this[SPLIT_BODY](), duplex: 'half' })
  }

  get [Symbol.toStringTag]() {
    return 'Request'
  }
}
