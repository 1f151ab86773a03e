// Keeps track of the chunks that one reply has delivered.
import { parseJson } from './events.js'

/** @typedef {import('./channels.js').Chunk} Chunk */

/** @param {Chunk} chunk */
export const isAnswer = (chunk) => chunk.type === 'text-delta' && Boolean(chunk.text?.trim())

/**
 * Only the chunks of a content block have an index, unlike usage and the finish.
 * @param {Chunk | undefined} chunk
 */
export const isContent = (chunk) => chunk?.index !== undefined

export class Reply {
  reasoning = ''
  answer = ''
  /** @type {Map<Chunk['index'], {type: 'tool-call', name: string, arguments: string}>} */
  calls = new Map()

  /** @param {Chunk & {name?: string}} chunk */
  add(chunk) {
    if (chunk.type === 'reasoning-delta') this.reasoning += chunk.text
    else if (chunk.type === 'text-delta') this.answer += chunk.text
    else if (chunk.type === 'tool-call-delta') {
      const call = this.calls.get(chunk.index) ?? { type: 'tool-call', name: '', arguments: '' }
      call.name = chunk.name || call.name
      call.arguments += chunk.argumentsDelta
      this.calls.set(chunk.index, call)
    }
  }

  get hasContent() {
    return this.reasoning !== '' || this.answer !== '' || this.calls.size > 0
  }

  get hasAnswer() {
    return this.answer.trim() !== ''
  }

  hasUnfinishedCall() {
    return [...this.calls.values()].some((call) => parseJson(call.arguments || '{}') === undefined)
  }
}
