// Works out what one stored reply really held, from the chunks that it was assembled from.
import { channelRouter, kindOf } from '../../patch/js/channels.js'

/** @typedef {import('../../patch/js/channels.js').Chunk} Chunk */
/** @typedef {import('../../patch/js/turns.js').Block} Block */

const isProse = (/** @type {Block} */ block) => block.type === 'text' || block.type === 'reasoning'
const isSaid = (/** @type {Block} */ block) => isProse(block) && Boolean(block.text?.trim())

/**
 * Joins each run of deltas, so that the rest of the work does not grow with the number of tokens.
 * @param {readonly (Chunk | undefined)[]} chunks
 * @returns {Chunk[] | undefined} nothing if one is missing
 */
function runsOf(chunks) {
  /** @type {Chunk[]} */
  const runs = []
  let run
  for (const chunk of chunks) {
    if (!chunk) return undefined
    if (run?.type !== chunk.type || run.index !== chunk.index) runs.push(run = { ...chunk })
    else if (run.text !== undefined) run.text += chunk.text
  }
  return runs
}

/**
 * The text and reasoning blocks that DSH makes of chunks: the first kind at an index wins, and a `block-end` is final.
 * @param {Chunk[]} chunks
 * @returns {Block[]}
 */
function assembleProse(chunks) {
  /** @type {Map<number | undefined, Block>} */
  const blocks = new Map()
  const ended = new Set()
  for (const chunk of chunks) {
    const type = kindOf(chunk)
    if (!type || ended.has(chunk.index)) continue
    const block = blocks.get(chunk.index) ?? { type, text: '' }
    block.text += chunk.text ?? ''
    blocks.set(chunk.index, chunk.block ?? block)
    if (chunk.block) ended.add(chunk.index)
  }
  return [...blocks.values()].filter(isProse)
}

/**
 * @param {readonly Block[]} stored
 * @param {() => readonly (Chunk | undefined)[]} readChunks
 * @returns {readonly Block[] | undefined} nothing if the log has nothing to add, or does not add up
 */
export function splitReply(stored, readChunks) {
  // A cancelled turn is stored without its blank blocks, so those are not compared.
  const said = stored.filter(isSaid)
  // A merge leaves one kind of prose. Most replies stop here, with their chunks unread.
  if (said.some((block) => block.type !== said[0].type)) return undefined

  const runs = runsOf(readChunks())
  if (!runs) return undefined
  const merged = assembleProse(runs).filter(isSaid)
  if (merged.length !== said.length || merged.some(({ type, text }, at) => type !== said[at].type || text !== said[at].text)) return undefined

  const routed = runs.flatMap(channelRouter())
  if (routed.every((chunk, at) => chunk === runs[at])) return stored
  // Calls come only from the stored message: one that was swallowed never ran, and has no result.
  return Object.freeze([...assembleProse(routed), ...stored.filter((block) => !isProse(block))].map((block) => Object.freeze({ ...block })))
}
