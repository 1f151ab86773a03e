// Wraps history builders so that each call is told from the others, and each result finds its call, as the vendor wants.

/** @typedef {import('./history.js').Builder} Builder */

/**
 * Renames the calls of one request, taken in order. An id depends only on what comes before it, so a history keeps the
 * same bytes as it grows, and the vendor's prompt cache stays valid.
 */
class CallIds {
  used = new Set()
  /** @type {Map<string, number>} The last number that was added to each id. */
  numbers = new Map()
  /** @type {[stored: unknown, sent: unknown][]} The calls of the latest reply that await their results. */
  awaiting = []

  /**
   * @param {unknown} stored
   * @param {unknown} [valid] The id in the characters that the vendor takes.
   */
  forCall(stored, valid = stored) {
    let id = valid
    while (this.used.has(id)) {
      const number = (this.numbers.get(String(valid)) ?? 1) + 1
      this.numbers.set(String(valid), number)
      id = `${valid}_${number}`
    }
    this.used.add(id)
    this.awaiting.push([stored, id])
    return id
  }

  /** @param {unknown} stored */
  forResult(stored) {
    if (this.awaiting[0]?.[0] === stored) return this.awaiting.shift()?.[1]
    const at = this.awaiting.findIndex(([id]) => id === stored)
    return at < 0 ? stored : this.awaiting.splice(at, 1)[0][1]
  }

  nextReply() {
    if (this.awaiting.length > 0) this.awaiting = []
  }
}

/**
 * As `list.map(change)`, but returns the list itself if no item changes, which is the usual case.
 * @param {any[]} list
 * @param {(item: any) => any} change
 */
function changed(list, change) {
  let result = list
  for (let at = 0; at < list.length; at++) {
    const item = change(list[at])
    if (item === list[at]) continue
    if (result === list) result = [...list]
    result[at] = item
  }
  return result
}

/** @type {(object: any, key: string, value: unknown) => any} */
const having = (object, key, value) => (object[key] === value ? object : { ...object, [key]: value })

/**
 * Claude refuses a whole request for one id that has other characters than letters, digits, `_` and `-`, such as Kimi's
 * `read:0`, or that comes twice, as Gemini's `gemini_call_1` does.
 * @param {Builder} build
 * @returns {Builder}
 */
export function validCallIds(build) {
  return (...args) => {
    const payload = build(...args)
    if (!Array.isArray(payload?.messages)) return payload
    const ids = new CallIds()
    /** @param {any} part */
    function renamePart(part) {
      if (part?.type === 'tool_use') return having(part, 'id', ids.forCall(part.id, String(part.id).replace(/[^\w-]/g, '_')))
      return part?.type === 'tool_result' ? having(part, 'tool_use_id', ids.forResult(part.tool_use_id)) : part
    }
    return having(payload, 'messages', changed(payload.messages, (message) => {
      if (message.role === 'assistant') ids.nextReply()
      const content = Array.isArray(message.content) ? changed(message.content, renamePart) : message.content
      return content === message.content ? message : { ...message, content }
    }))
  }
}

/**
 * Kimi may use `read:0` in two turns, and then refuses the request. Only the repeats get another id.
 * @param {Builder} build
 * @returns {Builder}
 */
export function distinctCallIds(build) {
  return (...args) => {
    const ids = new CallIds()
    const renameCall = (/** @type {any} */ call) => having(call, 'id', ids.forCall(call.id))
    return changed(build(...args), (message) => {
      if (message.role === 'tool') return having(message, 'tool_call_id', ids.forResult(message.tool_call_id))
      if (!Array.isArray(message.tool_calls)) return message
      ids.nextReply()
      return having(message, 'tool_calls', changed(message.tool_calls, renameCall))
    })
  }
}

/**
 * Gemini has no ids. It wants the results of one turn's calls together in the next turn, each under its call's name.
 * DSH keeps results in the order of their calls.
 * @param {Builder} build
 * @returns {Builder}
 */
export function resultsTogether(build) {
  return (...args) => {
    const request = build(...args)
    if (!Array.isArray(request?.contents)) return request
    /** @type {any[]} */
    const contents = []
    /** @type {any[]} The parts of the latest reply. */
    let reply = []
    let callAt = 0
    /** @type {any[] | undefined} The parts of the turn that answers it. */
    let results
    for (const turn of request.contents) {
      if (turn.role === 'model') [reply, callAt, results] = [turn.parts, 0, undefined]
      while (callAt < reply.length && !reply[callAt].functionCall) callAt++
      const result = turn.parts?.length === 1 && turn.parts[0].functionResponse
      if (!result || callAt === reply.length) {
        contents.push(turn)
        continue
      }
      const part = { ...turn.parts[0], functionResponse: { ...result, name: reply[callAt++].functionCall.name } }
      if (results) results.push(part)
      else contents.push({ ...turn, parts: results = [part] })
    }
    return { ...request, contents }
  }
}
