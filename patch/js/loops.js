// Stops a model that is stuck in a loop. It takes the place of Subscriptions' runaway guard, which ends a reply on
// any 24 characters of repetition, such as a table's rule or an indent, and calls that a normal stop.
import { reasonFor } from './causes.js'
import { thoughtFieldOf } from './chat.js'
import { editEvents, parseJson } from './events.js'
import { isAnswer } from './reply.js'

/** @typedef {import('./channels.js').Chunk} Chunk */
/** @typedef {{enabled?: boolean, onRunaway?: (reason: string) => void}} GuardOptions */
/** @typedef {(chunks: AsyncIterable<Chunk>, options?: GuardOptions) => AsyncIterable<Chunk>} Guard */

/** A loop is one passage, repeated with nothing in between, for this many characters and this many times. */
const MIN_LOOP_LENGTH = 3000
const MIN_COPIES = 6

/** A longer passage is noticed only when each copy is a delta of its own, this many in a row, as upstream notices it. */
const MAX_PASSAGE_LENGTH = 1500
const MAX_EQUAL_DELTAS = 30

/** The text is searched each time that it has grown by this many characters. */
const SEARCH_INTERVAL = 250

/**
 * @param {string} text
 * @returns {string | undefined} The passage that the text ends by repeating, if it ends in a loop.
 */
function loopingPassage(text) {
  // In a loop the end of the text also occurs one passage earlier, and no nearer.
  const recent = text.slice(-2 * MAX_PASSAGE_LENGTH, -1)
  const earlier = recent.lastIndexOf(text.slice(-MAX_PASSAGE_LENGTH))
  if (earlier < 0) return undefined
  const passageLength = MAX_PASSAGE_LENGTH - earlier

  const loopLength = Math.max(MIN_LOOP_LENGTH, MIN_COPIES * passageLength)
  const isLoop = text.length >= loopLength && text.endsWith(text.slice(-loopLength, -passageLength))
  return isLoop ? text.slice(-passageLength) : undefined
}

/**
 * Makes a detector for one channel of one reply.
 * @returns {(delta: string) => string | undefined} The passage that is being repeated, once there is a loop.
 */
export function loopDetector() {
  let text = ''
  let nextSearchAt = MIN_LOOP_LENGTH
  let lastDelta = ''
  let equalDeltas = 0

  return (delta) => {
    equalDeltas = delta === lastDelta ? equalDeltas + 1 : 1
    lastDelta = delta
    if (equalDeltas >= MAX_EQUAL_DELTAS && delta.length > MAX_PASSAGE_LENGTH) return delta

    text += delta
    if (text.length < nextSearchAt) return undefined
    text = text.slice(-MIN_COPIES * MAX_PASSAGE_LENGTH)
    nextSearchAt = text.length + SEARCH_INTERVAL
    return loopingPassage(text)
  }
}

/**
 * @param {Guard} upstreamGuard
 * @returns {Guard}
 */
export function stopOnlyLoops(upstreamGuard) {
  /** @type {Guard} */
  async function* guard(chunks, options) {
    // An answer often repeats what was just thought, so each has a detector of its own.
    const inReasoning = loopDetector()
    const inAnswer = loopDetector()
    let hasAnswer = false
    for await (const chunk of chunks) {
      yield chunk
      if (typeof chunk?.text !== 'string') continue
      hasAnswer ||= isAnswer(chunk)
      const passage = chunk.type === 'reasoning-delta' ? inReasoning(chunk.text) : inAnswer(chunk.text)
      if (passage === undefined) continue

      const detail = passage.slice(0, 40).trim()
      options?.onRunaway?.(`the model kept repeating ${JSON.stringify(detail)}`)
      // A throw would make Subscriptions rest the account, which is not at fault.
      yield { type: 'finish', reason: reasonFor({ cause: 'loop', detail }, hasAnswer) }
      return
    }
  }
  return (chunks, options) => (options?.enabled === false ? upstreamGuard(chunks, options) : guard(chunks, options))
}

/**
 * Whether a chat event has a thought that Subscriptions' parser does not read.
 * @param {any} event
 */
function hasUnreadThought(event) {
  const delta = event?.choices?.[0]?.delta ?? event?.delta ?? {}
  return !delta.reasoning_content && thoughtFieldOf(delta) !== undefined
}

/**
 * Wraps the chat parser's wrapper, for a package whose runaway guard has no wrapper. That guard would cut the reply for
 * a thought that it never sees without the patch. It reads only deltas, so such a thought comes whole, in a `block-end`.
 * @param {import('./streams.js').Parser} parse
 * @returns {import('./streams.js').Parser}
 */
export function hideUnreadThoughts(parse) {
  return async function* (source, ...rest) {
    let isHidden = false
    const event = (/** @type {string} */ data) => void (isHidden ||= hasUnreadThought(parseJson(data)))
    const { edited, release } = editEvents(source, { event, stray() {}, end: () => [] })
    /** @type {Map<Chunk['index'], string>} The text of each thought that has not ended. */
    const thoughts = new Map()
    try {
      for await (const chunk of parse(edited, ...rest)) {
        const isThought = chunk.type === 'reasoning-delta'
        if (isThought) thoughts.set(chunk.index, (thoughts.get(chunk.index) ?? '') + chunk.text)
        if (chunk.type === 'block-end') thoughts.delete(chunk.index)
        if (isHidden && chunk.type === 'finish') {
          for (const [index, text] of thoughts) yield { type: 'block-end', index, block: { type: 'reasoning', text } }
        }
        // An empty delta still shows that the reply is going on.
        yield isHidden && isThought ? { ...chunk, text: '' } : chunk
      }
    } finally {
      release?.()
    }
  }
}
