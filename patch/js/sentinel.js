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

/** How many chunks the sentinel reads at most. */
const WINDOW = 4

/**
 * Wraps a stream parser, for a package whose sentinel has no wrapper. A thought then begins with empty deltas, on which
 * the sentinel uses up its window.
 * @param {(...args: any[]) => AsyncIterable<Chunk>} parse
 */
export function fillWindow(parse) {
  return async function* (/** @type {unknown[]} */ ...args) {
    for await (const chunk of parse(...args)) {
      yield chunk
      if (chunk.blockType !== 'reasoning') continue
      for (let count = 1; count < WINDOW; count++) yield { type: 'reasoning-delta', index: chunk.index, text: '' }
    }
  }
}
