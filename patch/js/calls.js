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
 * @property {boolean} [announced] its name came again after that, as a call without an id begins
 * @property {boolean} [reusesId] an earlier call has its id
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
  const json = String(part?.arguments ?? '').trim()
  if (!name && !json) return true
  const renamed = name && call.name && name !== call.name
  // Some vendors mint an id for every fragment, which shows when it comes in the middle of the arguments.
  if (id && call.id && id !== call.id) return !renamed && !call.complete && (!name || (call.depth > 0 && /^[^{]/.test(json)))
  if (renamed) return !call.complete && Boolean(index != null || id)
  // The same id and name again may be the same call sent twice, which must not run twice.
  return Boolean(id && id === call.id) || !(call.complete && json && (name || call.announced))
}

/** @returns {(fragment: Fragment) => boolean} gives a fragment an index that only its call has, and says if that changed it */
export function callIdentifier() {
  /** @type {Call[]} */
  const calls = []
  /** @type {Map<number | undefined, Call>} the call last seen at each index, and at any under `undefined` */
  const latest = new Map()
  return (fragment) => {
    const { id, function: part } = fragment
    const index = fragment.index ?? undefined
    const current = latest.get(index)
    let call = current
    if (id && id !== current?.id) call = calls.findLast((known) => known.id === id && (index === undefined || known.index === index)) ?? current
    let changed = false
    if (!call || !continues(call, fragment)) {
      if (call?.announced && part && !part.name) changed = Boolean(part.name = call.name)
      calls.push(call = { slot: calls.length, index, depth: 0, reusesId: Boolean(id) && id === call?.id })
    }
    call.announced ||= call.complete && Boolean(part?.name)
    call.id ||= id
    call.name ||= part?.name
    if (typeof part?.arguments === 'string') follow(call, part.arguments)
    latest.set(index, call).set(undefined, call)

    if (id && call.reusesId) changed = Boolean(fragment.id = `${id}_${call.slot}`)
    changed ||= index !== call.slot
    fragment.index = call.slot
    return changed
  }
}
