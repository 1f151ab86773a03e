// Tells the tool calls of a chat stream apart. The parser goes by `index` alone, but vendors leave it out or reuse it,
// send the id on every fragment, on the first only or never, mint a new id for each fragment, and repeat a whole call.
//
// The rule: at one index, a new call begins only when the last one's arguments are whole or the tool's name differs.
// A repeat of the same call with no new id is dropped, and so is an empty object before or after its arguments.
// Whatever is ambiguous goes where the parser would put it.
import { parseJson } from './events.js'

/**
 * One entry of a delta's `tool_calls`, such as `{index: 0, id: 'a', function: {name: 'read', arguments: '{"pa'}}`.
 * @typedef {{index?: number | null, id?: string | null, function?: {name?: string | null, arguments?: unknown}}} Fragment
 */

/**
 * What a fragment says, with '' for what it leaves out. `text` is its part of the arguments.
 * @typedef {{fragment: Fragment, index: number | undefined, id: string, name: string, text: string}} Piece
 */

/**
 * @typedef {object} Call
 * @property {number} slot The index that the parser is shown, which no other call has.
 * @property {number | undefined} index The vendor's index.
 * @property {Set<string>} ids Every id that its fragments came with.
 * @property {string} id The last of them, or ''.
 * @property {string} name
 * @property {Arguments} received
 * @property {boolean} [holdsEmptyObject] Its arguments so far are `{}`, which is kept back in case the real ones follow.
 * @property {Sequel} [sequel]
 */

/**
 * What has followed a whole call at its index, and is kept back until it is known to be a new call or a repeat.
 * @typedef {{id: string, name: string, text: string, received: Arguments}} Sequel
 */

const EMPTY_OBJECT = '{}'

/** Follows a call's arguments as their pieces arrive. */
class Arguments {
  /** The text so far, without the white space between JSON's tokens. */
  compact = ''
  /** Whether the object that they opened has been closed. */
  areWhole = false
  depth = 0
  isInString = false
  isEscaped = false

  /**
   * @param {string} text
   * @returns {string} What it added to `compact`.
   */
  add(text) {
    let added = ''
    let copiedTo = 0
    for (let at = 0; at < text.length; at++) {
      const char = text[at]
      if (this.isEscaped) this.isEscaped = false
      else if (char === '"') this.isInString = !this.isInString
      else if (this.isInString) this.isEscaped = char === '\\'
      else if (char === '{' || char === '[') this.areWhole = ++this.depth === 0
      else if (char === '}' || char === ']') this.areWhole = --this.depth <= 0
      else if (char <= ' ') {
        added += text.slice(copiedTo, at)
        copiedTo = at + 1
      }
    }
    added += text.slice(copiedTo)
    this.compact += added
    return added
  }
}

/**
 * Whether two JSON texts have the same value. A vendor may write a repeat with other escapes or another order of keys.
 * @param {string[]} texts
 */
function haveSameValue(...texts) {
  /** @type {(key: string, value: any) => unknown} */
  const sortKeys = (_, value) => (value?.constructor === Object ? Object.fromEntries(Object.keys(value).sort().map((key) => [key, value[key]])) : value)
  const [first, second] = texts.map((text) => JSON.stringify(parseJson(text), sortKeys))
  return first !== undefined && first === second
}

/**
 * Adds a piece to a sequel's arguments, and says whether they may still be those of the call before it.
 * @param {Call} call
 * @param {Sequel} sequel
 * @param {string} text
 */
function couldStillRepeat(call, { received }, text) {
  const offset = received.compact.length
  const matchesSoFar = call.received.compact.startsWith(received.add(text), offset)
  return matchesSoFar || (received.areWhole && haveSameValue(received.compact, call.received.compact))
}

/** @type {(call: Call, id: string) => boolean} */
const isNewId = (call, id) => id !== '' && !call.ids.has(id)

/**
 * Whether a piece begins a call of another tool than `call`'s.
 * @param {Call} call
 * @param {Piece} piece
 */
function beginsOtherTool(call, { id, name, text }) {
  if (name === '' || call.name === '' || name === call.name) return false
  if (call.received.areWhole) return true
  // The arguments of a call that takes none are never whole, so such a call can be broken off.
  const couldOpenArguments = text.trim() === '' || text.trimStart().startsWith('{')
  // A vendor that gives its calls ids would have given one to a new call. This is the rest of the name.
  const isNameStillArriving = call.id !== '' && !isNewId(call, id) && call.received.compact === ''
  return couldOpenArguments && !isNameStillArriving
}

/**
 * Makes a sorter for one stream.
 * @returns {{sort: (fragment: Fragment) => Fragment | undefined, flush: () => Fragment[]}} `sort` gives what the parser
 *   should see in place of a fragment: the same object if it needs no change, and nothing while it could be part of a
 *   repeat. `flush` gives what the parser must still see when the reply ends.
 */
export function callSorter() {
  /** @type {Call[]} */
  const calls = []
  /** @type {Map<number | undefined, Call>} The call last seen at each index, and at any index under `undefined`. */
  const latest = new Map()

  /**
   * The call that a piece would belong to, unless it begins a new one.
   * @param {Piece} piece
   */
  function findCall({ index, id, name, text }) {
    const last = latest.get(index)
    if (!id || last?.ids.has(id)) return last

    // A closing event may repeat all the calls of a reply at one index.
    const couldBeginCall = last?.received.areWhole && text.trim() !== ''
    const couldRepeat = (/** @type {Call} */ call) => couldBeginCall && call.received.areWhole && call.name === name
    const known = calls.findLast((call) => call.ids.has(id) && (index === undefined || call.index === index || couldRepeat(call)))
    // The parser too keeps a call with no index apart from those that have one.
    const opensCallWithoutIndex = index === undefined && name !== '' && last?.index !== undefined
    return known ?? (opensCallWithoutIndex ? calls.findLast((call) => call.index === undefined) : last)
  }

  /** @type {(call: Call, piece: Piece) => Fragment} */
  function addTo(call, { fragment, index, id, name, text: given }) {
    if (id) call.ids.add(call.id = id)
    if (name) call.name = name
    let text = call.holdsEmptyObject ? EMPTY_OBJECT + given : given
    call.holdsEmptyObject = given === EMPTY_OBJECT && call.received.compact === ''
    if (call.holdsEmptyObject) text = ''
    call.received.add(given)
    latest.set(index, call).set(undefined, call)

    const part = fragment.function
    const isUnchanged = index === call.slot && id === (fragment.id || '') && name === (part?.name || '') && text === (part?.arguments ?? '')
    return isUnchanged ? fragment : { ...fragment, index: call.slot, id: id || undefined, function: { name: name || undefined, arguments: text } }
  }

  /** @param {Piece} piece */
  function begin(piece) {
    const call = { slot: calls.length, index: piece.index, ids: new Set(), id: '', name: '', received: new Arguments() }
    calls.push(call)
    return addTo(call, piece)
  }

  /** @type {(call: Call, piece: Piece) => Fragment | undefined} */
  function followWholeCall(call, piece) {
    const addOnlyText = (/** @type {string} */ text) => addTo(call, { ...piece, id: '', name: '', text })
    latest.set(piece.index, call).set(undefined, call)
    const sequel = call.sequel ??= { id: '', name: '', text: '', received: new Arguments() }
    sequel.id = piece.id || sequel.id
    sequel.name = piece.name || sequel.name
    // With no arguments yet, this may be only the call's own last, empty fragment.
    if (!sequel.text && !piece.text.trim()) return piece.text ? addOnlyText(piece.text) : undefined

    sequel.text += piece.text
    const hasNewId = isNewId(call, sequel.id)
    const couldBeRepeat = !hasNewId && couldStillRepeat(call, sequel, piece.text)
    // Where calls have no ids, the tool's name is all that says that another one begins.
    const isSameCall = !hasNewId && (sequel.name === '' || call.id !== '')
    if (couldBeRepeat || (isSameCall && EMPTY_OBJECT.startsWith(sequel.received.compact))) {
      if (sequel.received.areWhole) call.sequel = undefined
      return undefined
    }

    call.sequel = undefined
    if (isSameCall && call.holdsEmptyObject) {
      Object.assign(call, { received: new Arguments(), holdsEmptyObject: false })
      return addOnlyText(sequel.text)
    }
    // With neither a name nor an id of its own, it is more of the same arguments, as the parser would have it.
    const saysThatItIsACall = sequel.name !== '' || hasNewId || (sequel.id !== '' && call.ids.size > 1)
    if (!saysThatItIsACall) return addOnlyText(sequel.text)
    // A call with a new id may yet be given a name of its own.
    return begin({ ...piece, id: sequel.id, name: sequel.name || (hasNewId ? '' : call.name), text: sequel.text })
  }

  /** @param {Fragment} fragment */
  function sort(fragment) {
    const given = fragment.function?.arguments ?? ''
    const text = typeof given === 'string' ? given : JSON.stringify(given)
    const piece = { fragment, index: fragment.index ?? undefined, id: fragment.id || '', name: fragment.function?.name || '', text }

    const call = findCall(piece)
    if (!call) return begin(piece)
    if (beginsOtherTool(call, piece)) {
      // The new call's id may have come ahead of its name.
      const announcedId = call.sequel && isNewId(call, call.sequel.id) ? call.sequel.id : ''
      call.sequel = undefined
      return begin({ ...piece, id: piece.id || announcedId })
    }
    const isUnfinished = !call.received.areWhole || call.name === ''
    return isUnfinished ? addTo(call, piece) : followWholeCall(call, piece)
  }

  function flush() {
    const holding = calls.filter((call) => call.holdsEmptyObject)
    for (const call of holding) call.holdsEmptyObject = false
    return holding.map(({ slot }) => ({ index: slot, function: { arguments: EMPTY_OBJECT } }))
  }

  return { sort, flush }
}
