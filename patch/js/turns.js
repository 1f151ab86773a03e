// Decides what each assistant turn of a history replays as: its answer, its reasoning, or nothing.

/** @typedef {{type: string, text?: string, id?: string}} Block */
/** @typedef {{id?: string, role: string, content: string | readonly Block[], tool_calls?: unknown[], toolCalls?: unknown[]}} Message */
/** @typedef {{messages?: readonly Message[], sessionId?: string}} Request */
/** @typedef {{message: Message, reasoning: string}} Turn */

/**
 * The plugin puts a {@link TrueBlocks} on `globalThis` under this key. Patched files outlive the
 * plugin that wrote them, so another contract needs another key.
 */
export const TRUE_BLOCKS = /* @__PURE__ */ Symbol.for('dsh-channel-guard.true-blocks.v1')

/**
 * Given a request, tells what the session's log says that each of its messages held. It never throws.
 * @typedef {(request: Request) => (message: Message) => readonly Block[] | undefined} TrueBlocks
 */

const CALL_TYPES = ['tool-call', 'tool_use', 'function_call']

/** @param {string | undefined} text */
const visible = (text) => Boolean(text?.trim())

/**
 * @param {Message} message an assistant turn
 * @param {readonly Block[] | undefined} known its true blocks
 * @param {boolean} keepReasoning
 * @returns {Turn | undefined} nothing for a turn that would be sent blank
 */
function replay(message, known, keepReasoning) {
  const source = known ?? message.content ?? []
  let acts = Boolean(message.tool_calls?.length || message.toolCalls?.length)
  if (typeof source === 'string') {
    if (visible(source)) return { message, reasoning: '' }
    return acts ? { message: { ...message, content: [] }, reasoning: '' } : undefined
  }

  let reasoning = ''
  let says = false
  let blank = false
  let shows = false
  /** @type {Block[]} */
  let content = []
  for (let at = 0; at < source.length; at++) {
    const block = source[at]
    if (!block) continue
    if (block.type === 'reasoning') {
      reasoning += block.text ?? ''
      if (!keepReasoning) continue
    } else if (CALL_TYPES.includes(block.type)) acts = true
    else if (block.type !== 'text') shows = true
    else if (visible(block.text)) says = true
    else blank = true
    content.push(block)
  }

  if (!says && !acts) {
    // Only the log can tell a cancelled thought from an answer that was stored inside its reasoning.
    if (!known && visible(reasoning)) {
      const rest = content.filter(({ type }) => type !== 'text' && type !== 'reasoning')
      return { message: { ...message, content: [{ type: 'text', text: reasoning }, ...rest] }, reasoning: '' }
    }
    if (!shows) return undefined
  }
  // Vendors refuse blank text beside calls.
  if (blank && !says) content = content.filter((block) => block.type !== 'text')
  const same = source === message.content && content.length === source.length
  return { message: same ? message : { ...message, content }, reasoning }
}

/**
 * @template {Request} T
 * @param {T} request left as it is: DSH freezes it
 * @param {boolean} keepReasoning leave reasoning blocks in, for a builder that keeps them out of the answer itself
 * @returns {{request: T, turns: Turn[]}} the request to build from, and its assistant turns
 */
export function replayTurns(request, keepReasoning) {
  /** @type {Turn[]} */
  const turns = []
  const given = request?.messages
  if (!Array.isArray(given)) return { request, turns }
  /** @type {ReturnType<TrueBlocks> | undefined} */
  const trueBlocks = Reflect.get(globalThis, TRUE_BLOCKS)?.(request)
  const messages = []
  for (let at = 0; at < given.length; at++) {
    const message = given[at]
    if (message?.role !== 'assistant') {
      messages.push(message)
      continue
    }
    const turn = replay(message, trueBlocks?.(message), keepReasoning)
    if (!turn) continue
    turns.push(turn)
    messages.push(turn.message)
  }
  return { request: { ...request, messages }, turns }
}
