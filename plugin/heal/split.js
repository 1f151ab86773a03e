// Works out what one stored reply really contained, from the chunks that it was assembled from.
import { channelRouter, kindOf } from '../../patch/js/channels.js'

/** @typedef {import('../../patch/js/channels.js').Chunk} Chunk */
/** @typedef {import('../../patch/js/turns.js').Block} Block */

const isProse = (/** @type {Block} */ block) => block.type === 'text' || block.type === 'reasoning'
const isVisibleProse = (/** @type {Block} */ block) => isProse(block) && Boolean(block.text?.trim())

/**
 * The text and reasoning that DSH makes of chunks. The first kind at an index wins, and a `block-end` is final.
 * @param {readonly Chunk[]} chunks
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
 * Whether a reply ran to its end and made no call, so that it is complete even if it is nothing but reasoning.
 * @param {readonly Chunk[]} chunks
 */
export function isFinishedWithoutCalls(chunks) {
  /** @type {{kind: string, message?: string} | undefined} */
  const reason = chunks.find((chunk) => chunk.type === 'finish')?.reason
  // Subscriptions' runaway guard reports the replies that it cuts as a normal stop, with this message.
  const isFinished = reason?.kind === 'stop' && reason.message !== 'runaway_loop_detected'
  return isFinished && !chunks.some((chunk) => kindOf(chunk) === 'tool-call')
}

/**
 * @param {readonly Block[]} stored The reply's content blocks, as DSH stored them.
 * @param {() => readonly (Chunk | undefined)[]} readChunks
 * @returns {readonly Block[] | undefined} What the reply really contained, which is `stored` itself if nothing was
 *   merged. Nothing if the log has nothing to add, or does not add up. A result that is only reasoning means that the
 *   reply was cancelled or cut, or that its call was swallowed.
 */
export function splitReply(stored, readChunks) {
  // A cancelled turn is stored without its blank content blocks, so those are not compared.
  const storedProse = stored.filter(isVisibleProse)
  // A merge leaves one kind of prose. Most replies stop here, with their chunks unread.
  if (storedProse.some((block) => block.type !== storedProse[0].type)) return undefined

  const chunks = readChunks()
  if (!chunks.every((chunk) => chunk !== undefined)) return undefined
  const loggedProse = assembleProse(chunks).filter(isVisibleProse)
  const addsUp = loggedProse.length === storedProse.length
    && loggedProse.every(({ type, text }, at) => type === storedProse[at].type && text === storedProse[at].text)
  if (!addsUp) return undefined

  const routed = chunks.flatMap(channelRouter())
  const prose = assembleProse(routed)
  // Some models give their whole answer as reasoning. With no word from the log, the patch replays it as the answer.
  const hasAnswer = prose.some((block) => block.type === 'text' && isVisibleProse(block))
  if (!hasAnswer && isFinishedWithoutCalls(chunks)) return undefined

  if (routed.every((chunk, at) => chunk === chunks[at])) return stored
  // Calls come only from the stored message: one that was swallowed never ran, and has no result.
  return Object.freeze([...prose, ...stored.filter((block) => !isProse(block))].map((block) => Object.freeze({ ...block })))
}
