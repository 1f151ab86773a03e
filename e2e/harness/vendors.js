// The loopback server's vendors: what each refuses, and the form in which it sends its thoughts.
// docs/fixes.md names the evidence for these rules.
import { createHash } from 'node:crypto'

/** A signature depends on who made it and on what it signs, so no vendor has to remember any. */
const sign = (...signed) => `signed-${createHash('sha256').update(JSON.stringify(signed)).digest('hex').slice(0, 24)}`

const isBlank = (content) => (Array.isArray(content) ? content.length === 0 : !content?.trim())
const repeats = (ids) => new Set(ids).size < ids.length
const pieces = (text = []) => [text].flat()

// The chat format. A vendor's `thinking` gives the deltas for the pieces of a thought.

const inField = (key) => (thought) => thought.map((piece) => ({ [key]: piece }))

/** The calls since the user last spoke. Gemini wants a signature only on those. */
const currentCalls = (messages) => messages.slice(messages.findLastIndex(({ role }) => role === 'user')).filter((message) => message.tool_calls)

function kimiRefusal({ messages }) {
  for (const [at, { role, content, tool_calls: calls, reasoning_content: thought }] of messages.entries()) {
    if (calls?.length) {
      if (thought === undefined) return `message ${at} has tool calls but no reasoning_content`
    } else if (role !== 'tool' && isBlank(content)) return `message ${at} is blank`
  }
  if (repeats(messages.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id))) return 'tool call id is duplicated'
}

/** Groq's rule for fields, and Mistral's for roles. */
function strictRefusal({ messages }) {
  const field = messages.flatMap(Object.keys).find((key) => key.startsWith('reasoning'))
  if (field) return `property '${field}' is unsupported`
  if (messages.some(({ role }, at) => role === 'user' && messages[at - 1]?.role === 'tool')) return "Unexpected role 'user' after role 'tool'"
}

const copilot = {
  thinking: (thought, { model }) => [...inField('reasoning_text')(thought), { reasoning_opaque: sign('copilot', model, thought.join('')) }],
  refusal({ model, messages }) {
    const isSigned = (message) => message.reasoning_opaque === sign('copilot', model, message.reasoning_text)
    if (![...currentCalls(messages), ...messages.filter((message) => message.reasoning_opaque)].every(isSigned)) return 'invalid request body'
  },
}

const openRouter = {
  thinking(thought, { model }) {
    const detail = { type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0 }
    return [
      ...thought.map((text) => ({ reasoning: text, reasoning_details: [{ ...detail, text }] })),
      { reasoning_details: [{ ...detail, signature: sign('openrouter', model, thought.join('')) }] },
      { reasoning_details: [{ type: 'reasoning.encrypted', data: sign('openrouter', model), index: 1 }] },
    ]
  },
  refusal({ model, messages }) {
    const isSigned = ({ text, signature, data }) => (data ? data === sign('openrouter', model) : signature === sign('openrouter', model, text))
    if (!messages.flatMap((message) => message.reasoning_details ?? []).every(isSigned)) return 'Invalid `signature` in `thinking` block'
    if (!currentCalls(messages).every((message) => message.reasoning_details)) return 'reasoning details must be preserved in each request'
  },
}

// The formats of their own. A vendor's `events` gives the whole of a reply.

const isThinking = ({ type }) => type === 'thinking' || type === 'redacted_thinking'

/** Newer Claude models, here those named `bound`, sign a thought together with all that came before it. */
function claudeSignature({ model, system, messages }, thinking) {
  // Subscriptions puts a line for billing first, which changes with each request as it does from Claude's own client.
  const rules = [system].flat().filter((part) => !part?.text?.startsWith('x-anthropic-billing-header'))
  const before = JSON.stringify([rules, messages], (key, value) => (key === 'cache_control' ? undefined : value))
  return sign('claude', model, thinking, model.includes('bound') && before)
}

function claudeRefusal({ model, system, messages }) {
  const blocks = messages.flatMap(({ content }) => content)
  const ids = blocks.filter(({ type }) => type === 'tool_use').map(({ id }) => id)
  if (ids.some((id) => !/^[\w-]+$/.test(id)) || repeats(ids)) return `tool_use ids must be valid and unique: ${ids}`
  if (blocks.some(({ type, text }) => type === 'text' && text === '')) return 'text content blocks must be non-empty'
  for (const [at, { content }] of messages.entries()) {
    const isSigned = ({ thinking, signature, data }) => (signature ?? data) === claudeSignature({ model, system, messages: messages.slice(0, at) }, thinking)
    if (!content.filter(isThinking).every(isSigned)) return `messages.${at}: Invalid \`signature\` in \`thinking\` block`
  }
  // With a fixed budget, a tool loop goes on only with the thought that began its last step.
  const lastReply = messages.findLast(({ role }) => role === 'assistant')?.content ?? []
  const awaitsThought = messages.at(-1).content[0].type === 'tool_result' && lastReply.some(({ id }) => id?.startsWith('toolu_thought'))
  if (awaitsThought && !model.includes('bound') && !isThinking(lastReply[0])) return 'Expected `thinking` or `redacted_thinking`, but found another block'
}

/** A thought is followed by a redacted one. */
function claudeEvents({ think, say, calls = [] }, request, serial) {
  const thought = pieces(think)
  const signature = { type: 'signature_delta', signature: claudeSignature(request, thought.join('')) }
  const blocks = [
    think && [{ type: 'thinking', thinking: '', signature: '' }, ...thought.map((thinking) => ({ type: 'thinking_delta', thinking })), signature],
    think && [{ type: 'redacted_thinking', data: claudeSignature(request) }],
    say !== undefined && [{ type: 'text' }, ...pieces(say).map((text) => ({ type: 'text_delta', text }))],
    ...calls.map((call, at) => [
      { type: 'tool_use', id: call.id ?? `toolu_${think ? 'thought_' : ''}${serial}_${at}`, name: call.name },
      { type: 'input_json_delta', partial_json: JSON.stringify(call.arguments) },
    ]),
  ].filter(Boolean)
  return [
    ...blocks.flatMap(([block, ...deltas], index) => [
      { type: 'content_block_start', index, content_block: block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    ]),
    { type: 'message_delta', delta: { stop_reason: calls.length ? 'tool_use' : 'end_turn' } },
  ]
}

function geminiRefusal({ model, request: { contents } }) {
  const names = (turn, key) => (turn?.parts ?? []).filter((part) => part[key]).map((part) => part[key].name).join()
  for (const [at, turn] of contents.entries()) {
    if (names(turn, 'functionCall') !== names(contents[at + 1], 'functionResponse')) return 'Please ensure that function response parts match the function call parts of the turn before'
    const firstCall = turn.parts.find((part) => part.functionCall)
    if (firstCall && !firstCall.thoughtSignature) return 'Function call is missing a thought_signature'
    const isSigned = ({ functionCall, thoughtSignature }) => [undefined, 'skip_thought_signature_validator', sign('gemini', model, functionCall)].includes(thoughtSignature)
    if (!turn.parts.every(isSigned)) return 'Corrupted thought signature'
  }
}

/** The signature is on the first call, or with no call on an empty last part. */
function geminiEvents({ think, say, calls = [] }, { model }) {
  const [first = { text: '' }, ...others] = calls.map((call) => ({ functionCall: { name: call.name, args: call.arguments } }))
  const signed = think ? [{ ...first, thoughtSignature: sign('gemini', model, first.functionCall) }] : calls.length ? [first] : []
  const parts = [...pieces(think).map((text) => ({ thought: true, text })), ...pieces(say).map((text) => ({ text })), ...signed, ...others]
  return parts.map((part, at) => ({ response: { candidates: [{ content: { parts: [part] }, ...(at === parts.length - 1 && { finishReason: 'STOP' }) }] } }))
}

function codexEvents({ think, say }) {
  return [
    ...pieces(think).map((delta) => ({ type: 'response.reasoning_summary_text.delta', delta })),
    ...pieces(say).map((delta) => ({ type: 'response.output_text.delta', delta })),
    { type: 'response.completed' },
  ]
}

/** DSH's own provider, which is no part of Subscriptions. */
const deepSeekEvents = ({ say }) => [
  { type: 'message_start', message: { usage: { input_tokens: 1, output_tokens: 0 } } },
  { type: 'content_block_start', index: 0, content_block: { type: 'text', text: say } },
  { type: 'content_block_stop', index: 0 },
  { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 1 } },
  { type: 'message_stop' },
]

/** Each vendor by its path. */
export const vendors = {
  '/chat/completions': { name: 'kimi', thinking: inField('reasoning_content'), refusal: kimiRefusal },
  '/glm/chat/completions': { name: 'glm', thinking: inField('reasoning_content') },
  '/strict/chat/completions': { name: 'strict', thinking: inField('reasoning'), refusal: strictRefusal },
  '/minimax/chat/completions': { name: 'minimax', thinking: (thought) => inField('content')(['<think>', ...thought, '</think>\n\n']) },
  '/copilot/chat/completions': { name: 'copilot', ...copilot },
  '/openrouter/chat/completions': { name: 'openrouter', ...openRouter },
  '/ollama/chat/completions': { name: 'ollama', thinking: inField('reasoning') },
  '/claude/v1/messages': { name: 'claude', events: claudeEvents, refusal: claudeRefusal },
  '/antigravity/v1internal:streamGenerateContent': { name: 'antigravity', events: geminiEvents, refusal: geminiRefusal },
  '/codex/responses': { name: 'codex', events: codexEvents },
  '/deepseek/v1/messages': { name: 'deepseek', events: deepSeekEvents },
}
