// The field `reasoning_content` of a chat request, in which some vendors want a model's earlier reasoning back.
// Others refuse a request that has it, so it goes only to a vendor that is known to take it.

/** @typedef {import('./turns.js').Turn} Turn */
/** @typedef {{role: string, content?: unknown, reasoning_content?: string, tool_calls?: {id: string}[]}} ChatMessage */

/**
 * Which assistant messages get the field. Kimi needs it on `every` one, empty where there was no reasoning.
 * GLM wants it on those that have `reasoned`.
 * @typedef {'every' | 'reasoned' | 'none'} FieldRule
 */

/**
 * A vendor's wrapper tells the chat builder's wrapper its {@link FieldRule} under this key of the request.
 * A symbol survives a spread and is never sent.
 */
export const FIELD_RULE = /* @__PURE__ */ Symbol.for('dsh-channel-guard.wants-reasoning')

/**
 * @param {any} request
 * @returns {FieldRule}
 */
export function fieldRuleOf(request) {
  if (request?.[FIELD_RULE]) return request[FIELD_RULE]
  // With Subscriptions' setting `namespacedRoutes`, each provider's id has a prefix.
  const isProvider = (/** @type {string} */ id) => request?.provider === id || request?.provider === `subscriptions-${id}`
  if (isProvider('kimi')) return 'every'
  return isProvider('glm') ? 'reasoned' : 'none'
}

/**
 * @param {ChatMessage} sent
 * @param {Turn} turn
 */
function isBuiltFrom(sent, { message: { content } }) {
  const contentBlocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content ?? []
  if (sent.tool_calls?.length) return sent.tool_calls.some((call) => contentBlocks.some((block) => block.id === call.id))
  const answer = contentBlocks.map((block) => (block.type === 'text' ? block.text : '')).join('').trim()
  return answer !== '' && typeof sent.content === 'string' && sent.content.includes(answer)
}

/**
 * @param {ChatMessage[]} messages They are changed in place.
 * @param {Turn[]} turns What they were built from.
 * @param {FieldRule} rule
 */
export function addField(messages, turns, rule) {
  if (rule === 'none') return
  const replies = messages.filter((message) => message.role === 'assistant')
  // A builder that drops or merges turns must not shift reasoning onto a neighbour.
  const isOneForOne = replies.length === turns.length
  let firstUnused = 0
  for (const reply of replies) {
    let at = firstUnused
    while (!isOneForOne && at < turns.length && !isBuiltFrom(reply, turns[at])) at++
    if (at < turns.length) firstUnused = at + 1

    const reasoning = turns[at]?.reasoning ?? ''
    if (rule === 'reasoned' && !reasoning) continue
    reply.reasoning_content ||= reasoning
    // Kimi refuses blank text beside calls.
    if (reply.content === '' && reply.tool_calls?.length) reply.content = null
  }
}
