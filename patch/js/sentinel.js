// Wraps Subscriptions' sentinel, which reads the first chunks of a reply for a notice that the vendor is overloaded.
import { kindOf } from './channels.js'

/** @typedef {import('./channels.js').Chunk} Chunk */
/** @typedef {(chunks: AsyncIterable<Chunk>, ...rest: any[]) => AsyncIterable<Chunk>} Sentinel */

/**
 * The sentinel rests the account on words such as "currently unavailable", and the patch delivers thoughts that it would
 * never have read. A model that thinks is not overloaded, so for the sentinel a reply ends where its first thought begins.
 * @param {Sentinel} sentinel
 * @returns {Sentinel}
 */
export function skipThoughts(sentinel) {
  return async function* (chunks, ...rest) {
    if (!chunks) return yield* sentinel(chunks, ...rest)
    const iterator = chunks[Symbol.asyncIterator]()
    /** @type {Chunk | undefined} */
    let thought

    async function* untilThought() {
      for (let step = await iterator.next(); !step.done; step = await iterator.next()) {
        if (step.value && kindOf(step.value) === 'reasoning') return void (thought = step.value)
        yield step.value
      }
    }

    try {
      yield* sentinel(untilThought(), ...rest)
      if (!thought) return
      yield thought
      yield* { [Symbol.asyncIterator]: () => iterator }
    } finally {
      await iterator.return?.()
    }
  }
}

/** How many deltas the sentinel reads at most, after the chunk that opens their content block. */
const WINDOW = 3

/**
 * Deltas on which the sentinel uses up its window, or a part of it.
 * @param {Chunk} start A `block-start`.
 * @returns {Chunk[]}
 */
function emptyDeltas({ blockType, index }, count = WINDOW) {
  return Array.from({ length: Math.min(count, WINDOW) }, () => ({ type: `${blockType}-delta`, index, text: '' }))
}

/**
 * What must open an answer with no thought before it, so that the sentinel reads no further into it than without the
 * patch. It would have counted each delta that was held back, and stopped at a tag.
 * @param {Chunk} start The answer's `block-start`.
 * @param {ReturnType<typeof import('./chat.js').chatRewriter>} rewriter
 */
export const inPlaceOfHeldText = (start, rewriter) => emptyDeltas(start, rewriter.hasReadTag() ? WINDOW : rewriter.heldDeltas())

/**
 * Wraps a stream parser, for a package whose sentinel has no wrapper. The sentinel then reads nothing of a thought.
 * @param {import('./streams.js').Parser} parse
 * @returns {import('./streams.js').Parser}
 */
export function fillWindow(parse) {
  return async function* (...args) {
    for await (const chunk of parse(...args)) {
      yield chunk
      if (chunk.blockType === 'reasoning') yield* emptyDeltas(chunk)
    }
  }
}
