// Reads the raw chunks that a stored reply was assembled from. The host half and the web client both use it.

/** @import { Chunk } from '../../patch/js/channels.js' */

/**
 * A chunk with the fields that tell which tool call it belongs to.
 * @typedef {Chunk & {id?: string, name?: string, block?: {id?: string, name?: string}}} StoredChunk
 */

/**
 * DSH packs the chunks into the reply's own `data.stream`.
 * @param {readonly object[]} stream
 * @returns {(StoredChunk | undefined)[]} with a hole for each record of a type that is not known here
 */
export const chunksOfStream = (stream) => stream.map(unpack)

/**
 * Turns one packed record into a chunk. A run of deltas becomes a single delta.
 * @param {any} record
 * @returns {StoredChunk | undefined}
 */
function unpack({ type, index, texts, id, name, chunk }) {
  switch (type) {
    case 'chunk': return chunk
    case 'text-chunks': return { type: 'text-delta', index, text: texts.join('') }
    case 'reasoning-chunks': return { type: 'reasoning-delta', index, text: texts.join('') }
    case 'tool-call-chunks': return { type: 'tool-call-delta', index, id, name }
    default: return undefined
  }
}
