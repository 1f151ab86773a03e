// Gives Claude and Gemini their signed thoughts back, each part of a reply as it came and in its place.

/** @typedef {import('./thoughts.js').Part} Part */
/** @typedef {import('./turns.js').Turn} Turn */

/**
 * @typedef {object} Shape How a request of one format is laid out.
 * @property {import('./thoughts.js').Trace['format']} format
 * @property {string} listKey Where the request has its turns.
 * @property {string} role That of a reply.
 * @property {string} partsKey Where a turn has its parts.
 * @property {(sent: any) => unknown} isCall
 * @property {(sent: any) => unknown} isThought
 * @property {(part: Part, text: string) => object | undefined} prose What to send for a part that is not a call.
 * @property {(sent: any, part: Part, parts: Part[]) => object} call What to send for a call that the builder has made.
 */

/** @type {Shape} */
export const claude = {
  format: 'claude',
  listKey: 'messages',
  role: 'assistant',
  partsKey: 'content',
  isCall: (sent) => sent.type === 'tool_use',
  isThought: (sent) => sent.type === 'thinking' || sent.type === 'redacted_thinking',
  prose({ type, signature }, text) {
    // Claude refuses blank text, and thinking that is not signed.
    if (type === 'text') return text.trim() ? { type, text } : undefined
    if (!signature) return undefined
    return type === 'redacted' ? { type: 'redacted_thinking', data: signature } : { type: 'thinking', thinking: text, signature }
  },
  call: (sent) => sent,
}

/** @type {Shape} */
export const gemini = {
  format: 'gemini',
  listKey: 'contents',
  role: 'model',
  partsKey: 'parts',
  isCall: (sent) => sent.functionCall,
  isThought: (sent) => sent.thought,
  prose({ type, signature }, text) {
    // A thought with no signature is a summary for the user, which Google's own client does not send back either.
    if (!signature) return type === 'text' && text.trim() ? { text } : undefined
    return type === 'text' ? { text, thoughtSignature: signature } : { thought: true, text, thoughtSignature: signature }
  },
  // Subscriptions signs every call with Google's placeholder, which stays only in a turn that has nothing better.
  call(sent, { signature }, parts) {
    if (signature) return { functionCall: sent.functionCall, thoughtSignature: signature }
    return parts.some((part) => part.type === 'tool-call' && part.signature) ? { functionCall: sent.functionCall } : sent
  },
}

/**
 * What to send for each part of a turn that is not a call. A call is the builder's to make, and stays as its part.
 * @param {Turn} turn
 * @param {Part[]} parts Its trace's.
 * @param {Shape} shape
 */
function layOut({ reasoning, answer }, parts, shape) {
  let reasoningAt = 0
  let answerAt = 0
  return parts.flatMap((part) => {
    if (part.type === 'tool-call') return { ...part }
    const length = part.length ?? 0
    const text = part.type === 'text' ? answer.slice(answerAt, answerAt += length) : reasoning.slice(reasoningAt, reasoningAt += length)
    return shape.prose(part, text) ?? []
  })
}

/**
 * @param {any[]} built The parts that the builder made of a turn.
 * @param {any[]} layout
 * @param {Shape} shape
 * @returns {any[]} They stay as they are if the builder has sent thoughts of its own, or a call that the layout lacks.
 */
function restored(built, layout, shape) {
  const sent = []
  let next = 0
  const sendProse = () => {
    while (next < layout.length && layout[next].type !== 'tool-call') sent.push({ ...layout[next++] })
  }
  for (const part of built) {
    if (shape.isThought(part)) return built
    if (!shape.isCall(part)) continue
    sendProse()
    if (next === layout.length) return built
    sent.push(shape.call(part, layout[next++], layout))
  }
  // A reply that was cut short has lost its calls.
  for (; next < layout.length; next++) sendProse()
  return sent
}

/**
 * @param {any} request As the builder made it. Its turns are changed in place.
 * @param {Turn[]} turns What its replies were built from.
 * @param {Shape} shape
 */
export function restoreParts(request, turns, shape) {
  const { listKey, role, partsKey } = shape
  const replies = request?.[listKey]?.filter((/** @type {any} */ item) => item.role === role)
  // If the builder drops or merges turns, a signature could land on a neighbour.
  if (replies?.length !== turns.length) return
  turns.forEach((turn, at) => {
    if (turn.trace?.format !== shape.format || !turn.trace.parts || !Array.isArray(replies[at][partsKey])) return
    replies[at][partsKey] = restored(replies[at][partsKey], turn.parts ??= layOut(turn, turn.trace.parts, shape), shape)
  })
}
