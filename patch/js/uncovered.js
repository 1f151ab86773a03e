// An uncovered thought is reasoning that only the patch delivers as such: the parser drops what comes under `reasoning`
// or `reasoning_text`, and takes think tags for text. The layers around the parser must not fail a reply because of one.

/** @typedef {import('./channels.js').Chunk} Chunk */

/** The stream's wrapper and the sentinel's are in different patch blocks, so they meet on `globalThis`. */
const UNCOVERED_STARTS = /* @__PURE__ */ Symbol.for('dsh-channel-guard.uncovered-starts.v1')

/** @returns {WeakSet<Chunk>} The `block-start` of each uncovered thought. The chunks themselves carry no mark, since DSH logs them. */
export const uncoveredStarts = () => /** @type {any} */ (globalThis)[UNCOVERED_STARTS] ??= new WeakSet()
