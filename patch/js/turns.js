// Decides what each assistant turn of a history is replayed as: its answer, its reasoning, or nothing.

/** @typedef {{type: string, text?: string, id?: string}} Block One of a message's content blocks. */

/**
 * @typedef {object} Message
 * @property {string} [id]
 * @property {string} role
 * @property {string | readonly Block[]} content
 * @property {unknown[]} [tool_calls] The builders also accept calls here, as other plugins may send them.
 * @property {unknown[]} [toolCalls]
 * @property {{replayState?: unknown}} [source]
 * @property {unknown} [replayState]
 */

/** @typedef {{messages?: readonly Message[], sessionId?: string}} Request */

/**
 * @typedef {object} Turn
 * @property {Message} stored As it came in the request.
 * @property {Message} message What the builder is given in its place.
 * @property {string} reasoning For a vendor that wants it in a field of its own.
 */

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

const CALL_TYPES = ['tool-call', 'tool_use', 'function_call']

const isVisible = (/** @type {string | undefined} */ text) => Boolean(text?.trim())

/**
 * What a turn's content blocks amount to.
 * @param {readonly Block[]} contentBlocks
 */
function survey(contentBlocks) {
  const found = { reasoning: '', hasAnswer: false, hasBlankText: false, hasCalls: false, hasOtherContent: false }
  for (const block of contentBlocks) {
    if (!block) continue
    if (block.type === 'reasoning') found.reasoning += block.text ?? ''
    else if (CALL_TYPES.includes(block.type)) found.hasCalls = true
    else if (block.type !== 'text') found.hasOtherContent = true
    else if (isVisible(block.text)) found.hasAnswer = true
    else found.hasBlankText = true
  }
  return found
}

/**
 * @param {Message} stored An assistant turn.
 * @param {readonly Block[] | undefined} trueBlocks What the log says that it contained, if the log says anything.
 * @param {boolean} keepReasoning
 * @returns {Turn | undefined} Nothing for a turn that would be sent blank, which most vendors refuse.
 */
function replay(stored, trueBlocks, keepReasoning) {
  const content = trueBlocks ?? stored.content ?? []
  const hasCallsBesideContent = Boolean(stored.tool_calls?.length || stored.toolCalls?.length)
  if (typeof content === 'string') {
    if (isVisible(content)) return { stored, message: stored, reasoning: '' }
    return hasCallsBesideContent ? { stored, message: { ...stored, content: [] }, reasoning: '' } : undefined
  }

  const { reasoning, hasAnswer, hasBlankText, hasCalls, hasOtherContent } = survey(content)
  if (!hasAnswer && !hasCalls && !hasCallsBesideContent) {
    // Only the log can tell a cancelled thought from an answer that was stored as reasoning.
    const reasoningMayBeTheAnswer = !trueBlocks && isVisible(reasoning)
    if (reasoningMayBeTheAnswer) {
      const others = content.filter((block) => block && block.type !== 'text' && block.type !== 'reasoning')
      return { stored, message: { ...stored, content: [{ type: 'text', text: reasoning }, ...others] }, reasoning: '' }
    }
    if (!hasOtherContent) return undefined
  }

  // Vendors refuse blank text beside calls.
  const keepText = hasAnswer || !hasBlankText
  const kept = content.filter((block) => block && (block.type === 'reasoning' ? keepReasoning : block.type !== 'text' || keepText))
  const isUnchanged = content === stored.content && kept.length === content.length
  return { stored, message: isUnchanged ? stored : { ...stored, content: kept }, reasoning }
}

/**
 * @template {Request} T
 * @param {T} request It is left as it is, since DSH freezes it.
 * @param {boolean} keepReasoning Leave reasoning in, for a builder that keeps it out of the answer itself.
 * @returns {{request: T, turns: Turn[]}} The request to build from, and its assistant turns.
 */
export function replayTurns(request, keepReasoning) {
  /** @type {Turn[]} */
  const turns = []
  if (!Array.isArray(request?.messages)) return { request, turns }
  /** @type {ReturnType<TrueBlocks> | undefined} */
  const trueBlocksOf = Reflect.get(globalThis, TRUE_BLOCKS)?.(request)
  const messages = []
  for (const message of request.messages) {
    if (message?.role !== 'assistant') {
      messages.push(message)
      continue
    }
    const turn = replay(message, trueBlocksOf?.(message), keepReasoning)
    if (!turn) continue
    turns.push(turn)
    messages.push(turn.message)
  }
  return { request: { ...request, messages }, turns }
}
