// Tells the tool calls of a chat stream apart. Vendors leave out `index`, reuse it for the next
// call, and send the id on every fragment, on the first only or never.

/** @typedef {{index?: number | null, id?: string | null, function?: {name?: string | null, arguments?: unknown}}} Fragment */

/**
 * @typedef {object} Call
 * @property {number} slot
 * @property {number | null} [index]
 * @property {string | null} [id]
 * @property {string | null} [name]
 * @property {number} depth
 * @property {boolean} [quoted]
 * @property {boolean} [escaped]
 * @property {boolean} [complete] its arguments are a whole JSON object
 */

/**
 * Follows the arguments without keeping them, so that memory stays flat.
 * @param {Call} call
 * @param {string} json
 */
function follow(call, json) {
  for (let at = 0; at < json.length; at++) {
    const char = json[at]
    if (call.escaped) call.escaped = false
    else if (char === '"') call.quoted = !call.quoted
    else if (call.quoted) call.escaped = char === '\\'
    else if (char === '{') call.depth++
    else if (char === '}') call.complete = --call.depth === 0
  }
}

/**
 * @param {Call} call
 * @param {Fragment} fragment
 */
function continues(call, { index, id, function: part }) {
  const name = part?.name
  // A fresh id with no name, in the middle of the arguments, is a vendor that mints one a fragment.
  if (id && call.id) return id === call.id || !(name || call.complete)
  if (!name || !call.name) return true
  if (name === call.name) return !(call.complete && part.arguments)
  return index != null && !call.complete
}

/** @returns {(fragment: Fragment) => number} an index that no other call of the stream has */
export function callSlots() {
  /** @type {Call[]} */
  const calls = []
  /** @type {Map<number | undefined, Call>} the call last seen at each index, and at any under `undefined` */
  const latest = new Map()
  return (fragment) => {
    const { id, function: part } = fragment
    const index = fragment.index ?? undefined
    const current = latest.get(index)
    let call = current
    if (id && id !== current?.id) call = calls.find((known) => known.id === id && (index === undefined || known.index === index)) ?? current
    if (!call || !continues(call, fragment)) calls.push(call = { slot: calls.length, index, depth: 0 })
    call.id ||= id
    call.name ||= part?.name
    if (typeof part?.arguments === 'string') follow(call, part.arguments)
    latest.set(index, call).set(undefined, call)
    return call.slot
  }
}
