// Tells what Subscriptions' faulty parsers did to one stored reply. The host half and the web client both use it.
import { kindOf } from '../../patch/js/channels.js'
import { isFinishedWithoutCalls, splitReply } from '../heal/split.js'
import { chunksOfStream } from './chunks.js'

/** @import { StoredChunk } from './chunks.js' */

/** @typedef {{type: string, text?: string, id?: string}} ContentBlock */

/**
 * @typedef {object} Recovery
 * @property {ContentBlock[]} [prose] The reply's text and reasoning as the model is given them. Absent if they were stored rightly.
 * @property {'answer' | 'thought'} [recovered] Which of the two had been stored inside something else. It comes with `prose`.
 * @property {string[]} lostCalls The tool's name for each call that was swallowed and never ran, or '' if the name is not known.
 * @property {true} [hasNoAnswer] The model finished with nothing but a thought. The patch replays that as its answer, but
 *   the page leaves it under Think, since only the reader can tell whether it is one.
 */

/** @param {string | undefined} type The type of a content block. */
export const isProseType = (type) => type === 'text' || type === 'reasoning'

/** @type {(blocks: readonly ContentBlock[], type: string) => string} */
const textOfType = (blocks, type) => blocks.filter((block) => block.type === type).map((block) => block.text).join('').trim()

/** @type {WeakMap<object, Recovery | undefined>} A stored reply never changes, so each is looked at once. */
const known = new WeakMap()

/** @param {import('../compat.js').SessionEvent} reply An `assistant/message`. */
export function recoveryOf(reply) {
  if (!known.has(reply)) known.set(reply, recoverReply(reply.data.message.content, chunksOfStream(reply.data.stream)))
  return known.get(reply)
}

/**
 * @param {readonly ContentBlock[]} stored The reply's content in the log.
 * @param {readonly (StoredChunk | undefined)[]} chunks
 * @returns {Recovery | undefined} nothing for a sound reply, or for one whose chunks do not add up to it
 */
export function recoverReply(stored, chunks) {
  const lostCalls = swallowedCalls(stored, chunks)
  const split = splitReply(stored, () => chunks) ?? stored
  const answerDiffers = textOfType(split, 'text') !== textOfType(stored, 'text')
  const thoughtDiffers = textOfType(split, 'reasoning') !== textOfType(stored, 'reasoning')
  if (!answerDiffers && !thoughtDiffers) {
    if (lostCalls.length > 0) return { lostCalls }
    return finishedWithOnlyAThought(stored, chunks) ? { lostCalls, hasNoAnswer: true } : undefined
  }

  const answerWasHidden = answerDiffers && textOfType(stored, 'text') === ''
  return {
    prose: split.filter((block) => isProseType(block.type) && block.text?.trim()),
    recovered: answerWasHidden ? 'answer' : 'thought',
    lostCalls,
  }
}

/** @type {(stored: readonly ContentBlock[], chunks: readonly (StoredChunk | undefined)[]) => boolean} */
function finishedWithOnlyAThought(stored, chunks) {
  const isOnlyAThought = stored.every((block) => isProseType(block.type)) && textOfType(stored, 'text') === '' && textOfType(stored, 'reasoning') !== ''
  if (!isOnlyAThought || !chunks.every((chunk) => chunk !== undefined)) return false
  return isFinishedWithoutCalls(chunks) && !chunks.some((chunk) => chunk.type === 'text-delta' && chunk.text?.trim())
}

/**
 * DSH gives an index to the first kind of content that it sees there, so it drops a call at the index of a thought or an answer.
 * @param {readonly ContentBlock[]} stored
 * @param {readonly (StoredChunk | undefined)[]} chunks
 */
function swallowedCalls(stored, chunks) {
  /** @type {Map<number | undefined, string>} */
  const firstKindAt = new Map()
  /** @type {Map<number | undefined, {id?: string, name?: string}>} */
  const dropped = new Map()
  for (const chunk of chunks) {
    if (!chunk) return []
    const kind = kindOf(chunk)
    if (!kind) continue
    if (!firstKindAt.has(chunk.index)) firstKindAt.set(chunk.index, kind)
    if (kind !== 'tool-call' || !isProseType(firstKindAt.get(chunk.index))) continue
    const known = dropped.get(chunk.index)
    const { id, name } = chunk.block ?? chunk
    dropped.set(chunk.index, { id: known?.id || id, name: known?.name || name })
  }
  // A `block-end` overrules what came before it, so a call can reach the stored reply even so.
  const wasStored = (/** @type {string | undefined} */ id) => stored.some((block) => block.type === 'tool-call' && block.id === id)
  return [...dropped.values()].filter(({ id }) => !wasStored(id)).map(({ name }) => name ?? '')
}
