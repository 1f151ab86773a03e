// Gives a chat vendor its thoughts back, in the tags or the fields that they came in.
import { textKeyOf } from './recorders.js'
import { isProvider } from './thoughts.js'

/** @typedef {import('./turns.js').Turn} Turn */
/** @typedef {{role: string, content?: unknown, tool_calls?: {id: string}[], [field: string]: any}} ChatMessage */

/**
 * Which assistant messages get `reasoning_content` even if they have no trace. Kimi needs it on `every` one, empty
 * where there was no reasoning. GLM wants it on those that have `reasoned`. Some vendors refuse a request that has it.
 * @typedef {'every' | 'reasoned' | 'none'} FieldRule
 */

/** A request may have its {@link FieldRule} under this key. A symbol survives a spread and is never sent. */
export const FIELD_RULE = /* @__PURE__ */ Symbol.for('dsh-channel-guard.wants-reasoning')

/**
 * @param {any} request
 * @returns {FieldRule}
 */
export function fieldRuleOf(request) {
  if (request?.[FIELD_RULE]) return request[FIELD_RULE]
  if (isProvider(request?.provider, 'kimi')) return 'every'
  return isProvider(request?.provider, 'glm') ? 'reasoned' : 'none'
}

/**
 * @param {ChatMessage} sent
 * @param {Turn} turn
 */
function isBuiltFrom(sent, { content, answer }) {
  if (sent.tool_calls?.length) return Array.isArray(content) && sent.tool_calls.some((call) => content.some((block) => block.id === call.id))
  return answer.trim() !== '' && typeof sent.content === 'string' && sent.content.includes(answer.trim())
}

/**
 * @param {Record<string, any>} detail
 * @param {string} reasoning
 */
function withTextForRange(detail, reasoning) {
  const key = textKeyOf(detail)
  return Array.isArray(detail[key]) ? { ...detail, [key]: reasoning.slice(...detail[key]) } : { ...detail }
}

/**
 * A field that the builder has filled stays as it is.
 * @param {ChatMessage} reply
 * @param {Turn} turn
 */
function restore(reply, { reasoning, answer, trace }) {
  if (trace?.format !== 'chat') return
  const { tags, field, opaque, details, extras } = trace
  if (tags) {
    const wasGivenTwice = !tags[1] && answer === reasoning
    reply.content = tags[0] + reasoning + tags[1] + (wasGivenTwice ? '' : answer)
  }
  if (field && reasoning) reply[field] ||= reasoning
  if (opaque) reply.reasoning_opaque ??= opaque
  if (details) reply.reasoning_details ??= details.map((detail) => withTextForRange(detail, reasoning))
  if (extras) reply.tool_calls &&= reply.tool_calls.map((call) => (Object.hasOwn(extras, call.id) ? { extra_content: extras[call.id], ...call } : call))
}

/**
 * @param {ChatMessage[]} replies A request's assistant messages. They are changed in place.
 * @param {Turn[]} turns What they were built from.
 * @param {FieldRule} rule
 */
export function addThoughts(replies, turns, rule) {
  // A builder that drops or merges turns must not shift a thought onto a neighbour.
  const isOneForOne = replies.length === turns.length
  let firstUnused = 0
  for (const reply of replies) {
    let at = firstUnused
    while (!isOneForOne && at < turns.length && !isBuiltFrom(reply, turns[at])) at++
    /** @type {Turn | undefined} */
    const turn = turns[at]
    if (turn) {
      firstUnused = at + 1
      restore(reply, turn)
    }

    const reasoning = turn?.mayShare && !turn.trace?.tags ? turn.reasoning : ''
    if (rule === 'none' || (rule === 'reasoned' && !reasoning)) continue
    reply.reasoning_content ||= reasoning
    // Kimi refuses blank text beside calls.
    if (reply.content === '' && reply.tool_calls?.length) reply.content = null
  }
}
