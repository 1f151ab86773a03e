// The ways in which a probe can call a function of the package.
import { filter, rotate } from './layers.js'

/**
 * The `input` struct of probe.go.
 * @typedef {object} Input
 * @property {keyof typeof calls} call
 * @property {string} sse The vendor's reply.
 * @property {'' | 'iterable' | 'string' | 'stalls' | 'aborts' | 'abandoned' | 'response'} body How that reply is delivered.
 * @property {object} request DSH's request.
 * @property {boolean} globalFetch The provider is given no fetch of its own.
 * @property {any[][]} scripts The streams that are given to a layer around the provider.
 */

/**
 * The `outcome` struct of probe.go.
 * @typedef {object} Outcome
 * @property {boolean} settled
 * @property {unknown[]} chunks
 * @property {unknown} [request] What was built or sent.
 * @property {unknown} [via] The rest of the HTTP request.
 * @property {string} [error]
 * @property {boolean} [cancelled] The reply's body was cancelled.
 * @property {boolean} [rested] The account was put to rest.
 */

/** @typedef {(subject: Function, input: Input, outcome: Outcome) => void | Promise<void>} Call */

/** An account that has all that any provider would otherwise ask its vendor for first. */
const ACCOUNT = { accessToken: 'probe', projectId: 'probe', paidTierId: 'probe', sessionId: 'probe' }

/**
 * The vendor's reply, cut in two in the middle of an event.
 * @param {Input} input
 * @param {Outcome} outcome
 * @param {AbortController} abort
 */
function responseBody({ sse, body }, outcome, abort) {
  if (body === 'string') return sse
  const bytes = new TextEncoder().encode(sse)
  const middle = bytes.length >> 1
  const pieces = [bytes.subarray(0, middle), bytes.subarray(middle)]
  if (body === 'iterable') return { [Symbol.asyncIterator]: () => ({ next: async () => ({ done: !pieces.length, value: pieces.shift() }) }) }
  return new ReadableStream({
    pull(controller) {
      if (pieces.length) controller.enqueue(pieces.shift())
      else if (body === 'aborts') setTimeout(() => abort.abort(), 1)
      else if (body !== 'stalls') controller.close()
    },
    cancel: () => void (outcome.cancelled = true),
  }, { highWaterMark: 0 })
}

/** @type {(chunks: AsyncIterable<unknown>, input: Input, outcome: Outcome) => Promise<void>} */
async function collect(chunks, input, outcome) {
  for await (const chunk of chunks) {
    outcome.chunks.push(chunk)
    if (input.body === 'abandoned') break
  }
}

/** @type {Call} Calls a history builder. */
function build(builder, input, outcome) {
  outcome.request = builder(input.request)
}

/** @type {Call} Calls a stream parser. */
function parse(parser, input, outcome) {
  const abort = new AbortController()
  const body = responseBody(input, outcome, abort)
  const source = input.body === 'response' ? new Response(/** @type {any} */ (body)) : body
  return collect(parser(source, { signal: abort.signal, idleTimeoutMs: 1234 }), input, outcome)
}

/** @type {Call} Calls a provider's streamOnce, with a vendor that gives the probe's reply to every request. */
function send(streamOnce, input, outcome) {
  const abort = new AbortController()
  const { signal } = abort
  /** @type {(url: unknown, init?: RequestInit) => Promise<Response>} */
  async function vendor(url, init) {
    // A request with no body, such as one for the quota, is not the one that carries the history.
    if (init?.body) {
      outcome.request = JSON.parse(String(init.body))
      outcome.via = { url: String(url), ...init, body: undefined, signal: init.signal === signal }
    }
    return new Response(/** @type {any} */ (responseBody(input, outcome, abort)), { headers: { 'content-type': 'text/event-stream' } })
  }
  globalThis.fetch = vendor
  const fetchImpl = input.globalFetch ? undefined : vendor
  return collect(streamOnce({ blob: { ...ACCOUNT }, options: input.request, config: {}, headers: { 'x-probe': '1' }, signal, fetchImpl }), input, outcome)
}

export const calls = { build, parse, send, filter, rotate }
