// Calls one of the package's functions on one probe and records what happened. Go judges the record.
import './globals.js'
import { clock } from './clock.js'

/**
 * The `input` struct of probe.go.
 * @typedef {object} Input
 * @property {'parse' | 'build' | 'send'} call
 * @property {string} sse
 * @property {'' | 'iterable' | 'string' | 'stalls' | 'aborts' | 'abandoned' | 'response'} body
 * @property {object} request
 * @property {boolean} globalFetch
 */

/** @typedef {{settled: boolean, chunks: unknown[], request?: unknown, via?: unknown, error?: string, cancelled?: boolean, waited?: number}} Outcome */

/**
 * @param {Input} input
 * @param {Outcome} outcome
 * @param {AbortController} abort
 */
function responseBody({ sse, body }, outcome, abort) {
  if (body === 'string') return sse
  const bytes = new TextEncoder().encode(sse)
  const cut = bytes.length >> 1
  const pieces = [bytes.subarray(0, cut), bytes.subarray(cut)]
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

/**
 * @param {Function} subject
 * @param {Input} input
 * @param {Outcome} outcome
 */
async function call(subject, input, outcome) {
  if (typeof subject !== 'function') throw new TypeError('the file does not export this function')
  if (input.call === 'build') {
    outcome.request = subject(input.request)
    return
  }
  const abort = new AbortController()
  const { signal } = abort
  const body = responseBody(input, outcome, abort)
  const respond = async (/** @type {string} */ url, /** @type {RequestInit} */ init) => {
    outcome.request = JSON.parse(String(init.body))
    outcome.via = { url: String(url), ...init, body: undefined, signal: init.signal === signal }
    return { ok: true, status: 200, headers: new Map(), body }
  }
  Object.assign(globalThis, { fetch: input.globalFetch ? respond : undefined })
  const chunks = input.call === 'parse'
    ? subject(input.body === 'response' ? { ok: true, status: 200, body } : body, { signal, idleTimeoutMs: 1234 })
    : subject({ blob: { accessToken: 'probe' }, options: input.request, config: {}, headers: { 'x-probe': '1' }, signal, fetchImpl: input.globalFetch ? undefined : respond })
  for await (const chunk of chunks) {
    outcome.chunks.push(chunk)
    if (input.body === 'abandoned') break
  }
}

/** @param {Record<string, Function>} subjects */
export function sandbox(subjects) {
  /** @type {Outcome} */
  let outcome
  return {
    /**
     * @param {string} name
     * @param {string} json an {@link Input}
     */
    start(name, json) {
      clock.reset()
      const record = outcome = /** @type {Outcome} */ ({ settled: false, chunks: [] })
      // DSH freezes requests.
      call(subjects[name], JSON.parse(json, (_, value) => Object.freeze(value)), record)
        .catch((error) => (record.error = `it threw ${error}${error?.code ? ` (${error.code})` : ''}`))
        .then(() => Object.assign(record, { settled: true, waited: clock.now }))
    },
    advance: () => !outcome.settled && clock.advance(),
    outcome: () => JSON.stringify(outcome),
  }
}
