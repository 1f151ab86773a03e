// Gives each kind of content its own block. DSH keys blocks on `index` alone, so two kinds at one
// index merge. The patch, the live guard and healing all separate them here.

/**
 * One of DSH's stream chunks. Fields that are not named here pass through.
 * @typedef {object} Chunk
 * @property {string} type
 * @property {number} [index]
 * @property {string} [blockType]
 * @property {{type: string}} [block]
 * @property {string} [text]
 * @property {{kind: string, failure?: {code: string, message: string}}} [reason]
 */

/**
 * @param {Chunk} chunk
 * @returns {string | undefined} the type of the block that the chunk belongs to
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
 * Makes a router for one stream. A block keeps its index while that is free, so a sound stream
 * comes out as the very same objects, and blocks stay in first-seen order, which `replayState` relies on.
 * @param {boolean} [openAll] also supply the missing `block-start` of a block that did not move
 * @returns {(chunk: Chunk) => Chunk[]} the chunks to send in place of one
 */
export function channelRouter(openAll = false) {
  /** @type {Map<number, {kind: string, index: number, openedByUs: boolean}[]>} */
  const sharing = new Map()
  const taken = new Set()
  let next = 0

  return (chunk) => {
    const from = chunk?.index
    if (typeof from !== 'number') return [chunk]
    const kind = kindOf(chunk)
    const blocks = sharing.get(from) ?? []
    // A chunk of unknown kind stays with the block that DSH would have given it.
    let block = kind ? blocks.find((known) => known.kind === kind) : blocks[0]
    /** @type {Chunk[]} */
    const out = []
    if (block) {
      if (block.openedByUs && chunk.type === 'block-start') return out
    } else if (kind) {
      const index = taken.has(from) ? next : from
      block = { kind, index, openedByUs: chunk.type !== 'block-start' && (openAll || index !== from) }
      sharing.set(from, [...blocks, block])
      taken.add(index)
      next = Math.max(next, index + 1)
      if (block.openedByUs) out.push({ type: 'block-start', index, blockType: kind })
    }
    out.push(!block || block.index === from ? chunk : { ...chunk, index: block.index })
    return out
  }
}

/**
 * @param {AsyncIterable<Chunk>} chunks any provider's stream
 * @returns {AsyncGenerator<Chunk>} the same stream, with no two kinds at one index
 */
export async function* isolateChannels(chunks) {
  const route = channelRouter()
  for await (const chunk of chunks) {
    for (const routed of route(chunk)) yield routed
  }
}
