// Gives Claude and Gemini their signed thoughts back, each part of a reply as it came and in its place.

/** @typedef {import('./turns.js').Turn} Turn */

/**
 * A part of a trace, with its text.
 * @typedef {{type: import('./thoughts.js').Part['type'], text: string, signature: string | undefined}} Piece
 */

/**
 * @typedef {object} Shape How a request of one format is laid out.
 * @property {import('./thoughts.js').Trace['format']} format
 * @property {(request: any) => any[] | undefined} repliesIn
 * @property {(reply: any, pieces: Piece[]) => void} restore Changes a reply in place.
 */

/**
 * @param {any[]} built The parts that the builder made of a turn.
 * @param {Piece[]} pieces
 * @param {(part: any) => 'thought' | 'call' | undefined} kindOf
 * @param {(piece: Piece, call: any, pieces: Piece[]) => object} partFor `call` is the builder's, if the piece is one.
 * @returns {any[]} They stay as they are if the builder has sent thoughts of its own, or a call that the pieces lack.
 */
function restored(built, pieces, kindOf, partFor) {
  if (!Array.isArray(built)) return built
  const sent = new Array(pieces.length)
  let next = 0
  for (const part of built) {
    const kind = kindOf(part)
    if (kind === 'thought') return built
    if (kind !== 'call') continue
    for (; next < pieces.length && pieces[next].type !== 'tool-call'; next++) sent[next] = partFor(pieces[next], undefined, pieces)
    if (next === pieces.length) return built
    sent[next] = partFor(pieces[next++], part, pieces)
  }
  for (; next < pieces.length; next++) {
    if (pieces[next].type === 'tool-call') return built
    sent[next] = partFor(pieces[next], undefined, pieces)
  }
  return sent
}

/** @param {any} block */
function claudeKind({ type }) {
  if (type === 'tool_use') return 'call'
  return type === 'thinking' || type === 'redacted_thinking' ? 'thought' : undefined
}

/** @type {(piece: Piece, call: any) => object} */
function claudeBlock({ type, text, signature }, call) {
  if (type === 'reasoning') return { type: 'thinking', thinking: text, signature }
  if (type === 'redacted') return { type: 'redacted_thinking', data: signature }
  return call ?? { type, text }
}

/** @type {Shape} */
export const claude = {
  format: 'claude',
  repliesIn: (request) => request?.messages?.filter((/** @type {any} */ message) => message.role === 'assistant'),
  restore: (reply, pieces) => void (reply.content = restored(reply.content, pieces, claudeKind, claudeBlock)),
}

/** @param {any} part */
function geminiKind(part) {
  if (part.functionCall) return 'call'
  return part.thought ? 'thought' : undefined
}

const isSignedCall = (/** @type {Piece} */ piece) => piece.type === 'tool-call' && piece.signature

/** @type {(piece: Piece, call: any, pieces: Piece[]) => object} */
function geminiPart({ type, text, signature }, call, pieces) {
  if (type === 'reasoning') return { thought: true, text, thoughtSignature: signature }
  if (!call) return signature ? { text, thoughtSignature: signature } : { text }
  if (signature) return { functionCall: call.functionCall, thoughtSignature: signature }
  // Subscriptions signs every call with Google's placeholder, which stays only in a turn that has nothing better.
  return pieces.some(isSignedCall) ? { functionCall: call.functionCall } : call
}

/** @type {Shape} */
export const gemini = {
  format: 'gemini',
  repliesIn: (request) => request?.contents?.filter((/** @type {any} */ turn) => turn.role === 'model'),
  restore: (reply, pieces) => void (reply.parts = restored(reply.parts, pieces, geminiKind, geminiPart)),
}

/**
 * The parts of a turn that can be sent. Claude refuses blank text and unsigned thinking. Gemini's unsigned thoughts are
 * summaries for the user, which Google's own client does not send back either.
 * @param {Turn} turn
 * @returns {Piece[]}
 */
function piecesOf({ reasoning, answer, trace }) {
  let reasoningAt = 0
  let answerAt = 0
  return (trace?.parts ?? []).map(({ type, length = 0, signature }) => {
    const text = type === 'text' ? answer.slice(answerAt, answerAt += length) : reasoning.slice(reasoningAt, reasoningAt += length)
    return { type, text, signature }
  }).filter(({ type, text, signature }) => signature || type === 'tool-call' || (type === 'text' && text.trim()))
}

/**
 * @param {any} request As the builder made it. Its replies are changed in place.
 * @param {Turn[]} turns What they were built from.
 * @param {Shape} shape
 */
export function restoreParts(request, turns, shape) {
  const replies = shape.repliesIn(request)
  // If the builder drops or merges turns, a signature could land on a neighbour.
  if (replies?.length !== turns.length) return
  for (let at = 0; at < turns.length; at++) {
    const turn = turns[at]
    const pieces = turn.format === shape.format && (turn.pieces ??= piecesOf(turn))
    if (pieces && pieces.length > 0) shape.restore(replies[at], pieces)
  }
}
