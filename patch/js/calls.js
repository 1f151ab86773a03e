// Tells the tool calls of a chat stream apart. The parser goes by `index` alone, but vendors leave it out or reuse it,
// send the id on every fragment, on the first only or never, mint a new id for each fragment, and repeat a whole call.
//
// The rule: at one index, a new call begins only when the last one's arguments are whole or the tool's name differs.
// A repeat of the same call with no new id is dropped. Whatever is ambiguous goes where the parser would put it.

/**
 * One entry of a delta's `tool_calls`, such as `{index: 0, id: 'a', function: {name: 'read', arguments: '{"pa'}}`.
 * @typedef {{index?: number | null, id?: string | null, function?: {name?: string | null, arguments?: unknown}}} Fragment
 */

/**
 * @typedef {object} Call
 * @property {number} slot The index that the parser is shown, which no other call has.
 * @property {number | undefined} index The vendor's index.
 * @property {Set<string>} ids Every id that its fragments came with.
 * @property {string} id The last of them, or ''.
 * @property {string} name
 * @property {Arguments} received
 * @property {Sequel} [sequel]
 */

/**
 * What has followed a whole call at its index, and is kept back until it is known to be a new call or a repeat.
 * @typedef {{id: string, name: string, text: string, received: Arguments}} Sequel
 */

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
  try {
    const [first, second] = texts.map((text) => JSON.stringify(JSON.parse(text), sortKeys))
    return first === second
  } catch {
    return false
  }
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

/**
 * Whether a fragment for another tool breaks off a call whose arguments are not whole, such as one that takes none.
 * @param {Call} call
 * @param {boolean} hasNewId
 * @param {string} text
 */
function breaksOff(call, hasNewId, text) {
  const couldOpenArguments = /^\s*(\{|$)/.test(text)
  // A vendor that gives its calls ids would have given one to a new call. This is the rest of the name.
  const isNameStillArriving = call.id !== '' && !hasNewId && call.received.compact === ''
  return couldOpenArguments && !isNameStillArriving
}

/**
 * Makes a sorter for one stream.
 * @returns {(fragment: Fragment) => Fragment | undefined} What the parser should see in place of a fragment: the same
 *   object if it needs no change, and nothing while it could be part of a repeat.
 */
export function callSorter() {
  /** @type {Call[]} */
  const calls = []
  /** @type {Map<number | undefined, Call>} The call last seen at each index, and at any index under `undefined`. */
  const latest = new Map()

  /**
   * The call that a fragment would belong to, unless it begins a new one.
   * @param {number | undefined} index
   * @param {string} id
   * @param {string} name
   * @param {string} text
   */
  function findCall(index, id, name, text) {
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

  /** @type {(fragment: Fragment, call: Call, id: string, name: string, text: string) => Fragment} */
  function addTo(fragment, call, id, name, text) {
    if (id) call.ids.add(call.id = id)
    if (name) call.name = name
    call.received.add(text)
    latest.set(fragment.index ?? undefined, call).set(undefined, call)

    const part = fragment.function
    const isUnchanged = fragment.index === call.slot && id === (fragment.id || '') && name === (part?.name || '') && text === (part?.arguments ?? '')
    return isUnchanged ? fragment : { ...fragment, index: call.slot, id: id || undefined, function: { name: name || undefined, arguments: text } }
  }

  /** @type {(fragment: Fragment, id: string, name: string, text: string) => Fragment} */
  function begin(fragment, id, name, text) {
    const call = { slot: calls.length, index: fragment.index ?? undefined, ids: new Set(), id: '', name: '', received: new Arguments() }
    calls.push(call)
    return addTo(fragment, call, id, name, text)
  }

  /** @type {(fragment: Fragment, call: Call, id: string, name: string, text: string) => Fragment | undefined} */
  function followWholeCall(fragment, call, id, name, text) {
    const sequel = call.sequel ??= { id: '', name: '', text: '', received: new Arguments() }
    sequel.id = id || sequel.id
    sequel.name = name || sequel.name
    // With no arguments yet, this may be only the call's own last, empty fragment.
    if (!sequel.text && !text.trim()) return text ? addTo(fragment, call, '', '', text) : undefined

    sequel.text += text
    const hasNewId = sequel.id !== '' && !call.ids.has(sequel.id)
    if (!hasNewId && couldStillRepeat(call, sequel, text)) {
      if (sequel.received.areWhole) call.sequel = undefined
      return undefined
    }

    call.sequel = undefined
    // With neither a name nor an id of its own, it is more of the same arguments, as the parser would have it.
    const saysThatItIsACall = sequel.name !== '' || hasNewId || (sequel.id !== '' && call.ids.size > 1)
    if (!saysThatItIsACall) return addTo(fragment, call, '', '', sequel.text)
    // A call with a new id may yet be given a name of its own.
    return begin(fragment, sequel.id, sequel.name || (hasNewId ? '' : call.name), sequel.text)
  }

  return (fragment) => {
    const id = fragment.id || ''
    const name = fragment.function?.name || ''
    const given = fragment.function?.arguments ?? ''
    const text = typeof given === 'string' ? given : JSON.stringify(given)

    const call = findCall(fragment.index ?? undefined, id, name, text)
    if (!call) return begin(fragment, id, name, text)

    const isOtherTool = name !== '' && call.name !== '' && name !== call.name
    const hasNewId = id !== '' && !call.ids.has(id)
    if (isOtherTool && (call.received.areWhole || breaksOff(call, hasNewId, text))) {
      // The new call's id may have come ahead of its name.
      const announcedId = call.sequel && !call.ids.has(call.sequel.id) ? call.sequel.id : ''
      call.sequel = undefined
      return begin(fragment, id || announcedId, name, text)
    }
    const isUnfinished = !call.received.areWhole || call.name === ''
    if (isUnfinished) return addTo(fragment, call, id, name, text)
    latest.set(fragment.index ?? undefined, call).set(undefined, call)
    return followWholeCall(fragment, call, id, name, text)
  }
}
