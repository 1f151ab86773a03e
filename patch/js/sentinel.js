// Wraps Subscriptions' sentinel, which reads the first four chunks of a reply for a notice that the vendor is overloaded.
import { uncoveredStarts } from './uncovered.js'

/** @typedef {import('./channels.js').Chunk} Chunk */
/** @typedef {(chunks: AsyncIterable<Chunk>, ...rest: any[]) => AsyncIterable<Chunk>} Sentinel */

/**
 * Our stream wrapper adds a `block-start` for reasoning, which would take one of those four places. It is led around
 * the sentinel, which so reads exactly as much text as it does without the patch.
 *
 * An uncovered thought must not be read at all, or one about an outage would rest the account. The sentinel stops
 * reading at text that cannot begin a notice, so it is shown such text on that thought's start.
 * @param {Sentinel} sentinel
 * @returns {Sentinel}
 */
export function keepWindow(sentinel) {
  return async function* (chunks, ...rest) {
    /** @type {Map<Chunk['index'], Chunk>} */
    const startsSetAside = new Map()

    async function* shownToSentinel() {
      /** @type {Chunk | undefined} */
      let start
      for await (const chunk of chunks) {
        // A start is put back in front of its first delta, so it keeps its place only if that delta comes next.
        if (start && chunk?.index === start.index) startsSetAside.set(start.index, start)
        else if (start) yield start
        start = undefined

        if (chunk?.type !== 'block-start' || chunk.blockType !== 'reasoning') {
          yield chunk
        } else if (uncoveredStarts().has(chunk)) {
          startsSetAside.set(chunk.index, chunk)
          yield { ...chunk, text: 'Thinking.' }
        } else {
          start = chunk
        }
      }
      if (start) yield start
    }

    for await (const chunk of sentinel(chunks && shownToSentinel(), ...rest)) {
      const start = startsSetAside.get(chunk?.index)
      if (start) {
        startsSetAside.delete(start.index)
        yield start
      }
      const stoodForStart = start && chunk.type === 'block-start'
      if (!stoodForStart) yield chunk
    }
  }
}
