// Decides what each assistant turn of a history is replayed as: its answer, its reasoning, or nothing.
import { digestOf, IS_WITHHELD, isSameWriter, traceIn, writerOf } from './thoughts.js'

/** @typedef {{type: string, text?: string, id?: string, name?: string, arguments?: string}} Block One of a message's content blocks. */

/**
 * @typedef {object} Message
 * @property {string} [id]
 * @property {string} role
 * @property {string | readonly Block[]} content
 * @property {unknown[]} [tool_calls] The builders also accept calls here, as other plugins may send them.
 * @property {unknown[]} [toolCalls]
 * @property {{provider?: string, model?: string, replayState?: unknown}} [source]
 * @property {unknown} [replayState]
 */

/** @typedef {{messages?: readonly Message[], sessionId?: string, provider?: string, model?: string}} Request */

/**
 * What an assistant message amounts to.
 * @typedef {object} Turn
 * @property {Message['content']} content What a builder is given in its place.
 * @property {Message['content']} withoutReasoning The same, for a builder that would join reasoning into the answer.
 * @property {string} reasoning
 * @property {string} answer All of its text, even if that is blank and so not in `content`.
 * @property {Trace | undefined} trace How its thought came, if it can go back that way.
 * @property {boolean} mayShare Its reasoning may go to this request's vendor: it is not known to be another's, and not withheld.
 * @property {Trace['format'] | undefined} format Its trace's.
 * @property {import('./parts.js').Piece[] | undefined} pieces Where parts.js keeps what it has worked out.
 */

/** @typedef {import('./thoughts.js').Trace} Trace */

/**
 * The plugin puts a {@link TrueBlocks} on `globalThis` under this key. Patched files outlive the
 * plugin that wrote them, so another contract needs another key.
 */
export const TRUE_BLOCKS = /* @__PURE__ */ Symbol.for('dsh-channel-guard.true-blocks.v1')

/**
 * Given a request, tells what the session's log says that each of its messages contained. It never throws.
 * A turn for which it gives only reasoning is left out, so it gives nothing for one whose reasoning is its answer.
 * @typedef {(request: Request) => (message: Message) => readonly Block[] | undefined} TrueBlocks
 */

/** Mistral refuses a user's message straight after a tool's result, so this answer stands for a missing reply there. */
export const FILLER = '…'

const CALL_TYPES = ['tool-call', 'tool_use', 'function_call']

export const isVisible = (/** @type {string} */ text) => text.trim() !== ''

/** @type {(content: Message['content'], answer: string) => Turn} */
const thoughtless = (content, answer) => ({ content, withoutReasoning: content, reasoning: '', answer, trace: undefined, format: undefined, mayShare: true, pieces: undefined })

/**
 * @param {Message} stored
 * @param {readonly Block[] | undefined} trueBlocks What the log says that it contained, if the log says anything.
 * @param {Trace | undefined} trace Its own, if its thought may go back.
 * @returns {Turn | undefined} Nothing for a turn that would be sent blank, which most vendors refuse.
 */
function turnOf(stored, trueBlocks, trace) {
  const content = trueBlocks ?? stored.content ?? []
  const hasCallsBesideContent = Boolean(stored.tool_calls?.length || stored.toolCalls?.length)
  if (typeof content === 'string') {
    if (isVisible(content)) return thoughtless(content, content)
    return hasCallsBesideContent ? thoughtless([], '') : undefined
  }

  let reasoning = ''
  let answer = ''
  const others = []
  for (const block of content) {
    if (block?.type === 'reasoning') reasoning += block.text ?? ''
    else if (block?.type === 'text') answer += block.text ?? ''
    else if (block) others.push(block)
  }

  const hasAnswer = isVisible(answer)
  if (!hasAnswer && !hasCallsBesideContent && !others.some((block) => CALL_TYPES.includes(block.type))) {
    // Only the log can tell a cancelled thought from an answer that was stored as reasoning.
    const reasoningMayBeTheAnswer = !trueBlocks && isVisible(reasoning)
    const text = trace?.tags?.join(reasoning) ?? reasoning
    if (reasoningMayBeTheAnswer) return thoughtless([{ type: 'text', text }, ...others], text)
    if (others.length === 0) return undefined
  }

  // Vendors refuse blank text beside calls.
  const kept = content.filter((block) => block && (hasAnswer || block.type !== 'text'))
  const isEdited = trace?.digest !== undefined && trace.digest !== digestOf(content)
  const fitting = isEdited ? undefined : trace
  const withoutReasoning = hasAnswer ? kept.filter((block) => block.type !== 'reasoning') : others
  return { content: kept, withoutReasoning, reasoning, answer, trace: fitting, format: fitting?.format, mayShare: true, pieces: undefined }
}

/**
 * A stored message with what has been worked out about it, which holds for every request.
 * @typedef {object} Reading
 * @property {Message['source']} source
 * @property {Message['content']} storedContent
 * @property {readonly Block[] | undefined} trueBlocks
 * @property {import('./thoughts.js').Writer | undefined} writer Known only for a message with a trace.
 * @property {boolean} hasOthersState It has a `replayState` that is not ours.
 * @property {Turn | undefined} own For its writer.
 * @property {Turn | undefined | null} unshared For any other, once that has been needed.
 */

/**
 * The readings of a history's replies in their order, by the `source` of the first. Subscriptions copies every message for
 * each request, but not the frozen objects in it. A list is quicker to go through than a map of the messages.
 * @type {WeakMap<object, (Reading | undefined)[]>}
 */
const histories = /* @__PURE__ */ new WeakMap()

/** @param {readonly Message[]} messages */
function readingsOf(messages) {
  const key = messages.find((message) => message?.role === 'assistant')?.source
  if (!key) return []
  if (!histories.has(key)) histories.set(key, [])
  return histories.get(key) ?? []
}

/** @type {(known: Message['content'], content: Message['content']) => boolean} */
function isSameContent(known, content) {
  if (known.length !== content?.length) return false
  for (let at = 0; at < known.length; at++) if (known[at] !== content[at]) return false
  return true
}

/**
 * @param {Message} stored
 * @param {readonly Block[] | undefined} trueBlocks
 * @param {(Reading | undefined)[]} readings Those of its history.
 * @param {number} position Its own among them.
 * @returns {Reading}
 */
function read(stored, trueBlocks, readings, position) {
  const { source, content } = stored
  const known = readings[position]
  if (known && known.source === source && known.trueBlocks === trueBlocks && isSameContent(known.storedContent, content)) return known

  const trace = traceIn(source?.replayState)
  const reading = {
    source,
    storedContent: content,
    trueBlocks,
    writer: trace && writerOf(stored, trace),
    hasOthersState: !trace && Boolean(source?.replayState ?? stored.replayState),
    own: turnOf(stored, trueBlocks, trace),
    unshared: null,
  }
  const isFromDsh = source && Array.isArray(content) && Object.isFrozen(source) && content.every(Object.isFrozen)
  readings[position] = isFromDsh ? Object.assign(reading, { storedContent: [...content] }) : undefined
  return reading
}

/**
 * @param {Request & {[IS_WITHHELD]?: (message: Message) => boolean}} request
 * @param {Message} stored
 * @param {Reading} reading
 */
function turnFor(request, stored, reading) {
  if ((!reading.writer || isSameWriter(reading.writer, request)) && !request[IS_WITHHELD]?.(stored)) return reading.own
  if (reading.unshared === null) {
    const turn = turnOf(stored, reading.trueBlocks, undefined)
    reading.unshared = turn && { ...turn, mayShare: false }
  }
  return reading.unshared
}

/**
 * @template {Request} T
 * @param {T} request It is left as it is, since DSH freezes it.
 * @param {number} keepFrom Reasoning is left in the messages from this position on.
 * @param {string} [filler] The answer to send for a turn that would be left out between a tool's result and a user's message.
 * @returns {{request: T, turns: Turn[], withState: {stored: Message, message: Message, turn: Turn}[]}} The request to
 *   build from, its assistant turns, and those of them that have a `replayState` of another's.
 */
export function replayTurns(request, keepFrom, filler) {
  /** @type {Turn[]} */
  const turns = []
  /** @type {{stored: Message, message: Message, turn: Turn}[]} */
  const withState = []
  const all = request?.messages
  if (!Array.isArray(all)) return { request, turns, withState }
  /** @type {ReturnType<TrueBlocks> | undefined} */
  const trueBlocksOf = Reflect.get(globalThis, TRUE_BLOCKS)?.(request)
  /** @type {Message[]} */
  const messages = []
  const readings = readingsOf(all)
  let position = 0
  for (let at = 0; at < all.length; at++) {
    const stored = all[at]
    if (stored?.role !== 'assistant') {
      messages.push(stored)
      continue
    }
    const reading = read(stored, trueBlocksOf?.(stored), readings, position++)
    let turn = turnFor(request, stored, reading)
    if (!turn && filler) {
      const leavesGap = messages.at(-1)?.role === 'tool' && at + 1 < all.length && all[at + 1]?.role !== 'assistant'
      if (leavesGap) turn = thoughtless([{ type: 'text', text: filler }], filler)
    }
    if (!turn) continue
    const message = { ...stored, content: at < keepFrom ? turn.withoutReasoning : turn.content }
    messages.push(message)
    turns.push(turn)
    if (reading.hasOthersState) withState.push({ stored, message, turn })
  }
  return { request: { ...request, messages }, turns, withState }
}
