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
  /** @type {{stored: string, call: {id: string}}[] | undefined} The unanswered calls of the latest reply, if any was renamed. */
  awaiting

  /** @param {(id: string) => string} toValid Puts an id in the characters that the vendor takes. */
  constructor(toValid) {
    this.toValid = toValid
  }

  /** @param {{id: string}[]} parts Those of one reply. The ones with an id are its calls, and are changed in place. */
  renameCalls(parts) {
    this.awaiting = undefined
    for (const call of parts) {
      if (call.id === undefined) continue
      const valid = this.toValid(call.id)
      let id = valid
      while (this.used.has(id)) {
        const number = (this.numbers.get(valid) ?? 1) + 1
        this.numbers.set(valid, number)
        id = `${valid}_${number}`
      }
      this.used.add(id)
      if (id === call.id) continue
      this.awaiting ??= parts.map((part) => ({ stored: part.id, call: part }))
      call.id = id
    }
  }

  /** @param {string} stored The id that a result has. */
  idOfCall(stored) {
    const at = this.awaiting?.findIndex((call) => call.stored === stored) ?? -1
    return at < 0 ? stored : this.awaiting?.splice(at, 1)[0].call.id
  }
}

const NOT_FOR_CLAUDE = /[^\w-]/

/**
 * Claude refuses a whole request for one id that has other characters than letters, digits, `_` and `-`, such as Kimi's
 * `read:0`, or that comes twice, as Gemini's `gemini_call_1` does.
 * @param {Builder} build
 * @returns {Builder}
 */
export function validCallIds(build) {
  return (...args) => {
    const payload = build(...args)
    const ids = new CallIds((id) => (NOT_FOR_CLAUDE.test(id) ? id.split(NOT_FOR_CLAUDE).join('_') : id))
    for (const { role, content } of payload?.messages ?? []) {
      if (!Array.isArray(content)) continue
      if (role === 'assistant') ids.renameCalls(content)
      else if (ids.awaiting) for (const part of content) if (part.type === 'tool_result') part.tool_use_id = ids.idOfCall(part.tool_use_id)
    }
    return payload
  }
}

/**
 * Kimi may use `read:0` in two turns, and then refuses the request. Only the repeats get another id.
 * @param {Builder} build
 * @returns {Builder}
 */
export function distinctCallIds(build) {
  return (...args) => {
    const messages = build(...args)
    const ids = new CallIds((id) => id)
    for (const message of messages) {
      if (message.tool_calls) ids.renameCalls(message.tool_calls)
      else if (ids.awaiting && message.role === 'tool') message.tool_call_id = ids.idOfCall(message.tool_call_id)
    }
    return messages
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
      if (turn.role === 'model') {
        reply = turn.parts
        callAt = 0
        results = undefined
        contents.push(turn)
        continue
      }
      while (callAt < reply.length && !reply[callAt].functionCall) callAt++
      const result = turn.parts?.length === 1 && turn.parts[0].functionResponse
      if (!result || callAt === reply.length) {
        contents.push(turn)
        continue
      }
      result.name = reply[callAt++].functionCall.name
      if (results) results.push(turn.parts[0])
      else {
        results = turn.parts
        contents.push(turn)
      }
    }
    return { ...request, contents }
  }
}
