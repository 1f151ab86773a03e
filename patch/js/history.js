// Wraps Subscriptions' history builders and Kimi's request: reasoning leaves the answer going in,
// and for Kimi it enters `reasoning_content` going out.
import { replayTurns } from './turns.js'

/** @typedef {import('./turns.js').Turn} Turn */
/** @typedef {{role: string, content?: unknown, reasoning_content?: string, tool_calls?: {id: string}[]}} ChatMessage */
/** @typedef {(request: any, ...rest: any[]) => any} Builder */
/** @typedef {(call: {options: any, fetchImpl?: typeof fetch}, ...rest: any[]) => AsyncIterable<unknown>} StreamOnce */

/**
 * What the unwrapped builder does with reasoning, as the proof found it: `joins` it into the answer,
 * keeps it `apart` from the answer, or `both` joins it and sends it in a field of its own.
 * @typedef {'joins' | 'apart' | 'both'} Habit
 */

// Kimi's block sets this on the request for the chat builder's block. A symbol survives a spread and is never sent.
const WANTS_REASONING = /* @__PURE__ */ Symbol.for('dsh-channel-guard.wants-reasoning')

/**
 * @param {ChatMessage} sent
 * @param {Turn} turn
 */
function isBuiltFrom(sent, { message: { content } }) {
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content ?? []
  const said = typeof sent.content === 'string' ? sent.content : ''
  if (sent.tool_calls?.length) return sent.tool_calls.some((call) => blocks.some((block) => block.id === call.id))
  return said.includes(blocks.map((block) => (block.type === 'text' ? block.text : '')).join('').trim() || '\0')
}

/**
 * Kimi needs the field on every assistant message, empty when there was no reasoning, and refuses blank text beside calls.
 * @param {ChatMessage[]} messages changed in place
 * @param {Turn[]} turns
 */
function addReasoning(messages, turns) {
  const replies = messages.filter((message) => message.role === 'assistant')
  // A builder that drops or merges turns must not shift reasoning onto a neighbour.
  const aligned = replies.length === turns.length
  let next = 0
  for (const reply of replies) {
    let at = next
    while (!aligned && at < turns.length && !isBuiltFrom(reply, turns[at])) at++
    if (at < turns.length) next = at + 1
    reply.reasoning_content ||= turns[at]?.reasoning ?? ''
    if (reply.content === '' && reply.tool_calls?.length) reply.content = null
  }
}

/**
 * @param {Builder} build
 * @param {Habit} habit
 * @returns {Builder}
 */
export function isolateHistory(build, habit) {
  return (options, ...rest) => build(replayTurns(options, habit === 'apart').request, ...rest)
}

/**
 * @param {Builder} build
 * @param {Habit} habit
 * @returns {Builder} which also takes `{includeReasoning: true}` as its second argument
 */
export function isolateChatHistory(build, habit) {
  return (options, ...rest) => {
    const { request, turns } = replayTurns(options, habit === 'apart')
    /** @type {ChatMessage[]} */
    let messages = build(request, ...rest)
    if (habit === 'both') {
      const withOwnFields = build(replayTurns(options, true).request, ...rest)
      if (withOwnFields.length === messages.length) {
        messages = messages.map((message, at) => ({ ...message, ...withOwnFields[at], content: message.content }))
      }
    }
    if (options?.[WANTS_REASONING] || rest[0]?.includeReasoning) addReasoning(messages, turns)
    return messages
  }
}

/**
 * For a chat builder that has our block.
 * @param {StreamOnce} streamOnce
 * @returns {StreamOnce}
 */
export function askForReasoning(streamOnce) {
  return (call, ...rest) => streamOnce({ ...call, options: { ...call.options, [WANTS_REASONING]: true } }, ...rest)
}

/**
 * For a chat builder that has not: the field is added to the finished request body.
 * @param {StreamOnce} streamOnce
 * @returns {StreamOnce}
 */
export function insertReasoning(streamOnce) {
  return (call, ...rest) => {
    const { request, turns } = replayTurns(call.options, true)
    const send = call.fetchImpl ?? fetch
    /** @type {typeof fetch} */
    const fetchImpl = (url, init, ...more) => {
      const body = typeof init?.body === 'string' && init.body.startsWith('{') ? JSON.parse(init.body) : undefined
      if (!Array.isArray(body?.messages)) return send(url, init, ...more)
      addReasoning(body.messages, turns)
      return send(url, { ...init, body: JSON.stringify(body) }, ...more)
    }
    return streamOnce({ ...call, options: request, fetchImpl }, ...rest)
  }
}
