// Keeps the signed thinking that a release of Subscriptions may store for itself. The entries of such a `replayState` line up
// with the content blocks by position, so a builder that reads it must be given those turns just as they were stored.

/** @typedef {import('./turns.js').Message} Message */
/** @typedef {import('./turns.js').Request} Request */
/** @typedef {{stored: Message, message: Message, turn: import('./turns.js').Turn}} Replayed */

/**
 * @template {{replayState?: unknown} | undefined} T
 * @param {T} holder
 * @param {() => void} onRead
 * @returns {T} A copy that tells when its `replayState` is read.
 */
function watched(holder, onRead) {
  if (!holder?.replayState) return holder
  const { replayState } = holder
  return {
    ...holder,
    get replayState() {
      onRead()
      return replayState
    },
  }
}

/**
 * Takes reasoning back out of the text parts of a built request, in Claude's, Gemini's or Codex's format.
 * @param {any} built
 * @param {Replayed[]} turns Those that were built with their reasoning in them.
 */
function withoutJoinedReasoning(built, turns) {
  /** @type {(content: Message['content'], ...types: string[]) => string} */
  const textOf = (content, ...types) => (Array.isArray(content) ? content.map((block) => (types.includes(block?.type) ? block.text : '')).join('') : '')
  /** @type {Map<string, string>} The answer to send in place of each text that has reasoning in it. */
  const answers = new Map()
  for (const { stored, message, turn: { reasoning } } of turns) {
    if (reasoning) answers.set(reasoning, '').set(textOf(stored.content, 'text', 'reasoning'), textOf(message.content, 'text'))
  }

  /** @param {any} part */
  function unjoinPart(part) {
    const answer = part?.thought ? undefined : answers.get(part?.text)
    if (answer === undefined) return [part]
    return answer ? [{ ...part, text: answer }] : []
  }

  /** @param {any} item */
  function unjoinItem(item) {
    const key = item?.parts ? 'parts' : 'content'
    const isReply = item?.role === 'assistant' || item?.role === 'model'
    if (!isReply || !Array.isArray(item[key])) return [item]
    const parts = item[key].flatMap(unjoinPart)
    return parts.length > 0 ? [{ ...item, [key]: parts }] : []
  }

  const key = ['messages', 'contents', 'input'].find((name) => Array.isArray(built?.[name]))
  return key ? { ...built, [key]: built[key].flatMap(unjoinItem) } : built
}

/**
 * Builds a request whose turns we have changed, unless the builder turns out to need their signatures.
 * @param {(request: Request) => unknown} build
 * @param {Request} request
 * @param {Replayed[]} atRisk Those that have a `replayState` of another's.
 */
export function buildKeepingSignatures(build, request, atRisk) {
  if (atRisk.length === 0) return build(request)

  let readsSignatures = false
  const onRead = () => void (readsSignatures = true)
  const asStored = new Map(atRisk.map(({ message, stored }) => [message, watched({ ...stored, source: watched(stored.source, onRead) }, onRead)]))
  const built = build({ ...request, messages: request.messages?.map((message) => asStored.get(message) ?? message) })
  return readsSignatures ? withoutJoinedReasoning(built, atRisk) : build(request)
}
