// Wraps Claude's history builder. Claude refuses a whole request for one call id that has other characters than
// letters, digits, `_` and `-`, such as Kimi's `read:0`, or that comes twice, as Gemini's `gemini_call_1` does.

/**
 * Makes a renamer for the parts of one request, taken in order. An id depends only on what comes before it, so a
 * history keeps the same bytes as it grows, and Claude's prompt cache stays valid.
 * @returns {(part: any, message: unknown) => any}
 */
function partRenamer() {
  const usedIds = new Set()
  /** @type {Map<string, number>} How many calls have asked for each valid id. */
  const askedFor = new Map()
  /** @type {Map<unknown, {message: unknown, ids: string[]}>} By stored id: the calls of the latest message that has it. */
  const awaitingResult = new Map()

  /** @param {unknown} storedId */
  function freeId(storedId) {
    const valid = String(storedId).replace(/[^\w-]/g, '_')
    let id
    do {
      const count = (askedFor.get(valid) ?? 0) + 1
      askedFor.set(valid, count)
      id = count === 1 ? valid : `${valid}_${count}`
    } while (usedIds.has(id))
    usedIds.add(id)
    return id
  }

  return (part, message) => {
    if (part?.type === 'tool_use') {
      const id = freeId(part.id)
      const earlier = awaitingResult.get(part.id)
      awaitingResult.set(part.id, { message, ids: earlier && earlier.message === message ? [...earlier.ids, id] : [id] })
      return id === part.id ? part : { ...part, id }
    }
    if (part?.type === 'tool_result') {
      const id = awaitingResult.get(part.tool_use_id)?.ids.shift() ?? part.tool_use_id
      return id === part.tool_use_id ? part : { ...part, tool_use_id: id }
    }
    return part
  }
}

/**
 * @param {import('./history.js').Builder} build
 * @returns {import('./history.js').Builder}
 */
export function validCallIds(build) {
  return (...args) => {
    const payload = build(...args)
    if (!Array.isArray(payload?.messages)) return payload
    const rename = partRenamer()
    const messages = payload.messages.map((/** @type {any} */ message) => (
      Array.isArray(message?.content) ? { ...message, content: message.content.map((/** @type {any} */ part) => rename(part, message)) } : message
    ))
    return { ...payload, messages }
  }
}
