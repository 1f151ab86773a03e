// Keeps track of the chunks that one reply has delivered, and gives its tool calls distinct ids.
import { parseJson } from './events.js'

/** @typedef {import('./channels.js').Chunk} Chunk */

/** @param {Chunk} chunk */
export const isAnswer = (chunk) => chunk.type === 'text-delta' && Boolean(chunk.text?.trim())

export class Reply {
  /** Whether any text, reasoning or call has been delivered. */
  hasContent = false
  hasAnswer = false
  /** @type {Map<Chunk['index'], string>} */
  argumentsByIndex = new Map()
  /** @type {Map<string, Chunk['index']>} */
  indexById = new Map()

  /**
   * @param {Chunk} chunk
   * @returns {Chunk} The chunk to deliver, which differs only if another call has its id.
   */
  add(chunk) {
    if (chunk.text) this.hasContent = true
    this.hasAnswer ||= isAnswer(chunk)
    if (chunk.type !== 'tool-call-delta') return chunk

    const { index } = chunk
    this.hasContent = true
    this.argumentsByIndex.set(index, (this.argumentsByIndex.get(index) ?? '') + chunk.argumentsDelta)
    let { id } = chunk
    if (!id) return chunk
    while ((this.indexById.get(id) ?? index) !== index) id += `_${index}`
    this.indexById.set(id, index)
    return id === chunk.id ? chunk : { ...chunk, id }
  }

  hasUnfinishedCall() {
    return [...this.argumentsByIndex.values()].some((text) => parseJson(text || '{}') === undefined)
  }
}
