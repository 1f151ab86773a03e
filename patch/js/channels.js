// Gives each kind of content a content block of its own. DSH keys content blocks on `index` alone, so two kinds at one
// index merge. The patch, the live guard and healing all separate them here.

/**
 * One of DSH's stream chunks. Fields that are not named here pass through.
 * @typedef {object} Chunk
 * @property {string} type
 * @property {number} [index]
 * @property {string} [blockType] What a `block-start` opens.
 * @property {{type: string}} [block] What a `block-end` closes.
 * @property {string} [text]
 * @property {string} [id] A tool call's.
 * @property {string} [argumentsDelta]
 * @property {{kind: string, failure?: {code: string, message: string}, channelGuard?: any}} [reason] A `finish` chunk's.
 *   causes.js says what is under `channelGuard`.
 */

/**
 * Where one kind of content from one of the stream's indexes goes.
 * @typedef {{kind: string, index: number, isOpenedByUs: boolean}} Channel
 */

/**
 * @param {Chunk} chunk
 * @returns {string | undefined} The type of the content block that the chunk belongs to.
 */
export function kindOf(chunk) {
  switch (chunk.type) {
    case 'text-delta': return 'text'
    case 'reasoning-delta': return 'reasoning'
    case 'tool-call-delta': return 'tool-call'
    case 'block-start': return chunk.blockType
    case 'block-end': return chunk.block?.type
    default: return undefined
  }
}

/**
 * Makes a router for one stream. A content block keeps its index while that is free, so a sound stream comes out as
 * the very same objects. Content blocks stay in the order in which they were first seen, which `replayState` relies on.
 * @param {boolean} [openAll] Also supply the missing `block-start` of a content block that did not move.
 * @returns {(chunk: Chunk) => Chunk[]} The chunks to send in place of one.
 */
export function channelRouter(openAll = false) {
  /** @type {Map<number, Channel[]>} The channels of each index of the incoming stream. */
  const channelsByIndex = new Map()
  const usedIndexes = new Set()
  let nextFreeIndex = 0

  /** @type {(chunk: Chunk, channel: Channel) => Chunk} */
  const moved = (chunk, { index }) => (index === chunk.index ? chunk : { ...chunk, index })

  return (chunk) => {
    const from = chunk?.index
    if (typeof from !== 'number') return [chunk]
    const kind = kindOf(chunk)
    const isStart = chunk.type === 'block-start'
    const channels = channelsByIndex.get(from) ?? []

    // A chunk of unknown kind stays with the content block that DSH would have given it.
    const known = kind ? channels.find((channel) => channel.kind === kind) : channels[0]
    if (known) return isStart && known.isOpenedByUs ? [] : [moved(chunk, known)]
    if (!kind) return [chunk]

    const index = usedIndexes.has(from) ? nextFreeIndex : from
    const channel = { kind, index, isOpenedByUs: !isStart && (openAll || index !== from) }
    channelsByIndex.set(from, [...channels, channel])
    usedIndexes.add(index)
    nextFreeIndex = Math.max(nextFreeIndex, index + 1)
    return channel.isOpenedByUs ? [{ type: 'block-start', index, blockType: kind }, moved(chunk, channel)] : [moved(chunk, channel)]
  }
}

/**
 * DSH stores a reply in which two calls have one id, and can then never open that session again.
 * @returns {(chunk: Chunk) => Chunk} For the chunks of one reply. It renames the later call.
 */
export function callNamer() {
  /** @type {Map<string, number | undefined>} */
  const indexById = new Map()
  return (chunk) => {
    /** @type {{type: string, id?: string} | undefined} */
    const call = kindOf(chunk) === 'tool-call' ? chunk.block ?? chunk : undefined
    if (!call?.id) return chunk
    let { id } = call
    while ((indexById.get(id) ?? chunk.index) !== chunk.index) id += `_${chunk.index}`
    indexById.set(id, chunk.index)
    if (id === call.id) return chunk
    const renamed = { ...call, id }
    return chunk.block ? { ...chunk, block: renamed } : renamed
  }
}
