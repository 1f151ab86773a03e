// Watches the events of one reply, and puts its trace on the finish chunk.
import { thoughtFieldOf } from './chat.js'
import { isFilled } from './events.js'
import { digestOf, replayStateOf } from './thoughts.js'

/** @typedef {import('./channels.js').Chunk & {replayState?: unknown}} Chunk */
/** @typedef {import('./reply.js').Reply} Reply */
/** @typedef {import('./thoughts.js').Part} Part */
/** @typedef {import('./thoughts.js').Trace} Trace */

/**
 * @typedef {object} Recorder
 * @property {(event: any) => void} note Is shown each event as the vendor sent it.
 * @property {(reply: Reply) => Trace} traceOf What is to be kept of those events, given what DSH got.
 */

/**
 * @param {Chunk} finish
 * @param {Recorder} recorder
 * @param {Reply} reply
 * @returns {Chunk}
 */
export function withTrace(finish, recorder, reply) {
  // DSH keeps no message after an error, and a state of Subscriptions' own wins.
  if (finish.reason?.kind === 'error' || finish.replayState) return finish
  const trace = recorder.traceOf(reply)
  const isSigned = trace.parts ?? trace.opaque ?? trace.details ?? trace.extras
  if (!reply.reasoning && !isSigned && !trace.tags) return finish
  // DSH drops the calls of a reply that was cut short.
  const isCutShort = finish.reason?.kind === 'max-tokens'
  const calls = isCutShort ? [] : reply.calls.values()
  if (isCutShort) trace.parts &&= trace.parts.filter(({ type }) => type !== 'tool-call')
  if (isSigned) trace.digest = digestOf([{ type: 'reasoning', text: reply.reasoning }, { type: 'text', text: reply.answer }, ...calls])
  // DSH takes only plain JSON, which has no `undefined`.
  return { ...finish, replayState: JSON.parse(JSON.stringify(replayStateOf(trace))) }
}

/**
 * @param {string} content All of it, as it came.
 * @param {Reply} reply
 * @returns {Trace['tags']}
 */
function tagsAround(content, { reasoning, answer }) {
  const opening = /^\s*<think>/.exec(content)?.[0]
  if (!opening || content === answer || !content.startsWith(reasoning, opening.length)) return undefined
  const rest = content.slice(opening.length + reasoning.length)
  // Nothing follows a thought that was never closed, though DSH may have been given it again as the answer.
  return [opening, rest.slice(0, Math.max(0, rest.length - answer.length))]
}

/** @param {Record<string, any>} detail */
export const textKeyOf = (detail) => (detail.type === 'reasoning.summary' ? 'summary' : 'text')

/**
 * A detail streams in fragments, with its signature last. They are put together as OpenRouter's own client does it.
 * @param {Record<string, any>[]} details
 * @param {Record<string, any>} fragment
 */
function addDetail(details, fragment) {
  const last = details.at(-1)
  const isProse = fragment.type === 'reasoning.text' || fragment.type === 'reasoning.summary'
  if (!isProse || !last || last.type !== fragment.type || last.signature) return void details.push({ ...fragment })
  const textKey = textKeyOf(fragment)
  for (const key in fragment) {
    if (key === textKey) last[key] = (last[key] ?? '') + (fragment[key] ?? '')
    else if (last[key] !== 0) last[key] ||= fragment[key]
  }
}

/**
 * @param {Record<string, any>} detail
 * @param {string} reasoning
 */
function withRangeForText(detail, reasoning) {
  const key = textKeyOf(detail)
  const start = isFilled(detail[key]) ? reasoning.indexOf(detail[key]) : -1
  return start < 0 ? detail : { ...detail, [key]: [start, start + detail[key].length] }
}

/** @returns {Recorder} */
export function chatRecorder() {
  let content = ''
  /** @type {Pick<Trace, 'field' | 'opaque' | 'details' | 'extras'>} */
  const seen = {}

  /** @param {any} event */
  function note(event) {
    const delta = event.choices?.[0]?.delta ?? event.delta
    if (!delta) return
    if (isFilled(delta.content)) content += delta.content
    seen.field ??= thoughtFieldOf(delta)
    if (isFilled(delta.reasoning_opaque)) seen.opaque = delta.reasoning_opaque
    if (Array.isArray(delta.reasoning_details)) {
      for (const fragment of delta.reasoning_details) if (fragment) addDetail(seen.details ??= [], fragment)
    }
    if (Array.isArray(delta.tool_calls)) {
      for (const call of delta.tool_calls) if (call?.id && call.extra_content) seen.extras = { ...seen.extras, [call.id]: call.extra_content }
    }
  }

  /** @type {Recorder['traceOf']} */
  function traceOf(reply) {
    const tags = tagsAround(content, reply)
    const details = seen.details?.map((detail) => withRangeForText(detail, reply.reasoning))
    // A thought that came both in tags and in a field goes back once.
    return { format: 'chat', ...seen, tags, field: tags ? undefined : seen.field, details }
  }

  return { note, traceOf }
}

/**
 * @param {Part[]} parts
 * @param {Reply} reply
 * @returns {Part[] | undefined} Nothing if none is signed, or if DSH was not given their very text.
 */
function signedParts(parts, { reasoning, answer }) {
  const lengthOf = (/** @type {string} */ type) => parts.reduce((sum, part) => sum + (part.type === type ? part.length ?? 0 : 0), 0)
  const addsUp = lengthOf('reasoning') === reasoning.length && lengthOf('text') === answer.length
  return addsUp && parts.some((part) => part.signature) ? parts : undefined
}

/** @type {Record<string, Part['type']>} */
const CLAUDE_TYPES = { thinking: 'reasoning', redacted_thinking: 'redacted', text: 'text', tool_use: 'tool-call' }

/** @returns {Recorder} */
export function claudeRecorder() {
  /** @type {Map<number, Part>} */
  const parts = new Map()

  /** @param {any} event */
  function note({ index, content_block: block, delta }) {
    const type = block && CLAUDE_TYPES[block.type]
    if (type) parts.set(index, { type, signature: block.data || block.signature || undefined })
    const part = parts.get(index)
    if (!part || !delta) return
    const text = delta.thinking ?? delta.text
    if (isFilled(text)) part.length = (part.length ?? 0) + text.length
    if (isFilled(delta.signature)) part.signature = (part.signature ?? '') + delta.signature
  }

  return { note, traceOf: (reply) => ({ format: 'claude', parts: signedParts([...parts.values()], reply) }) }
}

/** @returns {Recorder} */
export function geminiRecorder() {
  /** @type {Part[]} */
  const parts = []

  /** @param {any} sent */
  function notePart(sent) {
    const signature = isFilled(sent.thoughtSignature) ? sent.thoughtSignature : undefined
    if (sent.functionCall) return void parts.push({ type: 'tool-call', signature })
    const length = isFilled(sent.text) ? sent.text.length : 0
    if (!length && !signature) return
    const type = sent.thought ? 'reasoning' : 'text'
    const last = parts.at(-1)
    // Google asks that a signed part is not merged with another. A thought is signed as a whole, by its last piece.
    const continuesLast = last?.type === type && !last.signature && (type === 'reasoning' || !signature)
    if (continuesLast) Object.assign(last, { length: (last.length ?? 0) + length, signature })
    else parts.push({ type, length, signature })
  }

  /** @param {any} event */
  function note(event) {
    const sentParts = (event.response ?? event).candidates?.[0]?.content?.parts
    if (Array.isArray(sentParts)) for (const sent of sentParts) if (sent) notePart(sent)
  }

  return { note, traceOf: (reply) => ({ format: 'gemini', parts: signedParts(parts, reply) }) }
}
