// Reads the raw chunks that a stored reply was assembled from. The host half and the web client both use it.

/**
 * @import { Chunk } from '../../patch/js/channels.js'
 * @import { SessionEvent } from '../compat.js'
 */

/**
 * A chunk with the fields that tell which tool call it belongs to.
 * @typedef {Chunk & {id?: string, name?: string, block?: {id?: string, name?: string}}} StoredChunk
 */

/**
 * DSH 0.1.0-rc.8 stores each chunk as an event of its own, and a reply names them in its `sourceEventSeqs`.
 * @param {readonly number[]} seqs
 * @param {(seq: number) => SessionEvent | undefined} eventAt
 * @returns {(StoredChunk | undefined)[]} with a hole wherever the log holds something else
 */
export function chunksOfEvents(seqs, eventAt) {
  return seqs.map((seq) => {
    const event = eventAt(seq)
    return event?.type === 'assistant/chunk' ? event.data.chunk : undefined
  })
}

/**
 * DSH 0.2.x packs the chunks into the reply's own `data.stream`.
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
