// The trace that a reply leaves in its `replayState`: how its thought came, so that it can go back the same way.
// DSH stores it with the message. docs/fixes.md describes the format.

/** @typedef {import('./turns.js').Block} Block */
/** @typedef {import('./turns.js').Message} Message */

/**
 * One part of a reply by Claude or Gemini. It has the `length` of its text, which is in the message.
 * @typedef {{type: 'reasoning' | 'text' | 'tool-call' | 'redacted', length?: number, signature?: string}} Part
 */

/**
 * @typedef {object} Trace
 * @property {'chat' | 'claude' | 'gemini'} format
 * @property {string} [provider] Who wrote the reply. After a fallback, that is not the one whom DSH names as its source.
 * @property {string} [model]
 * @property {number} [digest] Of the message, if anything in the trace holds only for that very message.
 * @property {[string, string]} [tags] What stood in `content` before the thought, and between it and the answer.
 * @property {string} [field] The key that the thought came under.
 * @property {string} [opaque] Copilot's `reasoning_opaque`.
 * @property {Record<string, any>[]} [details] OpenRouter's `reasoning_details`, with `[start, end]` for a text that is in the reasoning.
 * @property {Record<string, unknown>} [extras] Google's `extra_content` of each call that had one, by the call's id.
 * @property {Part[]} [parts]
 */

const KIND = 'dsh-channel-guard'
const VERSION = 1

/**
 * A request may have a function under this key that names the messages whose thoughts must stay behind.
 * A symbol survives a spread and is never sent.
 */
export const IS_WITHHELD = /* @__PURE__ */ Symbol.for('dsh-channel-guard.is-withheld.v1')

/**
 * DSH leaves `response` alone. It would drop a state whose `blocks` did not match the reply's, so there is no such key.
 * @param {Trace} trace
 */
export const replayStateOf = (trace) => ({ response: { kind: KIND, version: VERSION, ...trace } })

/**
 * @param {any} replayState Subscriptions' adapter may have put it in an envelope.
 * @returns {Trace | undefined} Nothing if it is another's, or of another version.
 */
export function traceIn(replayState) {
  const response = (replayState?.state ?? replayState)?.response
  return response?.kind === KIND && response.version === VERSION ? response : undefined
}

/** @typedef {{provider?: string, model?: string}} Writer */

/**
 * @param {Message} message
 * @param {Trace} trace Its own.
 * @returns {Writer}
 */
export function writerOf({ source }, trace) {
  const { provider, model } = trace.provider === undefined ? source ?? {} : trace
  return { provider, model }
}

/**
 * With Subscriptions' setting `namespacedRoutes`, DSH knows a provider by its id with a prefix.
 * @type {(name: string | undefined, id: string | undefined) => boolean}
 */
export const isProvider = (name, id) => name === id || name === `subscriptions-${id}`

/** @type {(writer: Writer, request: Writer) => boolean} */
export const isSameWriter = ({ provider, model }, request) => model === request.model && isProvider(provider, request.provider)

/**
 * FNV-1a of a reply's reasoning, its answer and its calls. It notices an edit; it is no defence against a forgery.
 * @param {readonly Block[]} contentBlocks
 */
export function digestOf(contentBlocks) {
  let hash = 0x811c9dc5 | 0
  for (const type of ['reasoning', 'text', 'tool-call']) {
    if (type !== 'reasoning') hash = hashedOn(hash, '\0')
    for (const block of contentBlocks) {
      if (block?.type === type) hash = hashedOn(hash, block.text ?? `${block.name}\0${block.arguments}\0`)
    }
  }
  return hash >>> 0
}

/** @type {(hash: number, text: string) => number} */
function hashedOn(hash, text) {
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193)
  return hash
}
