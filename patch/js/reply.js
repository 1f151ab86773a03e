// Keeps track of the chunks that one reply has delivered.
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

  /** @param {Chunk} chunk */
  add(chunk) {
    const isCall = chunk.type === 'tool-call-delta'
    this.hasContent ||= isCall || Boolean(chunk.text)
    this.hasAnswer ||= isAnswer(chunk)
    if (isCall) this.argumentsByIndex.set(chunk.index, (this.argumentsByIndex.get(chunk.index) ?? '') + chunk.argumentsDelta)
  }

  hasUnfinishedCall() {
    return [...this.argumentsByIndex.values()].some((text) => parseJson(text || '{}') === undefined)
  }
}
