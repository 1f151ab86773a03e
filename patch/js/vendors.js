// Wraps the requests of Kimi and GLM, which want `reasoning_content` even on turns that have no trace.
import { addThoughts, FIELD_RULE } from './field.js'
import { replayTurns } from './turns.js'

/** @typedef {import('./field.js').FieldRule} FieldRule */
/** @typedef {{options: any, fetchImpl?: typeof fetch}} Call */
/** @typedef {(call: Call, ...rest: any[]) => AsyncIterable<import('./channels.js').Chunk>} StreamOnce */

/**
 * For a package whose chat builder is wrapped too, and only needs to be told the rule.
 * @param {StreamOnce} streamOnce
 * @param {FieldRule} rule It gives way to one that the request has, which was learned from the vendor.
 * @returns {StreamOnce}
 */
export function askForReasoning(streamOnce, rule) {
  return (call, ...rest) => streamOnce({ ...call, options: { [FIELD_RULE]: rule, ...call.options } }, ...rest)
}

/**
 * For a provider that goes around the chat builder's wrapper: the field is added to the finished request body.
 * @param {StreamOnce} streamOnce
 * @param {FieldRule} rule It gives way too.
 * @returns {StreamOnce}
 */
export function insertReasoning(streamOnce, rule) {
  return (call, ...rest) => {
    const { request, turns } = replayTurns(call.options, 0)
    const send = call.fetchImpl ?? globalThis.fetch
    /** @type {typeof fetch} */
    const fetchImpl = (url, init, ...more) => {
      const body = typeof init?.body === 'string' && init.body.startsWith('{') ? JSON.parse(init.body) : undefined
      if (!Array.isArray(body?.messages)) return send(url, init, ...more)
      addThoughts(body.messages.filter((/** @type {any} */ message) => message.role === 'assistant'), turns, request[FIELD_RULE] ?? rule)
      return send(url, { ...init, body: JSON.stringify(body) }, ...more)
    }
    return streamOnce({ ...call, options: request, fetchImpl }, ...rest)
  }
}
