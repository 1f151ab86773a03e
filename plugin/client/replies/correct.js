// Hands DSH's chat the true content of damaged replies, so that DSH itself draws them.
//
// DSH builds the chat from "definitions", each of which turns events into the data of one kind of row. We correct what
// the definition for replies returns. Wrapping the row's renderer would be too late: from that same data DSH decides
// whether the turn gets a Copy button, and whether the reply is folded away as mere reasoning.
import { wrapMethod } from '../../recall/wrap-method.js'
import { isProseType, recoveryOf } from '../../recovered/reply.js'

/** @import { SessionEvent } from '../../compat.js' */

/** @param {{entries: () => {kind: string}[]}} definitions DSH's registry. */
export const replyDefinitions = (definitions) => definitions.entries().filter(({ kind }) => kind === 'assistant-step')

/**
 * @param {any} definition
 * @returns {boolean} whether `correctReplies` can work on it
 */
export function canCorrect(definition) {
  const property = Object.getOwnPropertyDescriptor(definition, 'buildLocationData')
  return typeof property?.value === 'function' && property.writable === true
}

/**
 * Corrects the replies of `definition` until the returned function is called. Sound replies stay the very objects that DSH made.
 * @param {any} definition
 * @param {WeakSet<SessionEvent>} corrected Is given each reply that was corrected.
 * @param {(need: string) => void} reportMissing Is called when DSH's data is not as expected. That reply is left alone.
 * @returns {() => void}
 */
export function correctReplies(definition, corrected, reportMissing) {
  // `context.matches` are the events of one step of a turn.
  return wrapMethod(definition, 'buildLocationData', (build, _self, /** @type {{matches: readonly {event: SessionEvent}[]}} */ context, ...rest) => {
    const built = build.call(definition, context, ...rest)
    // A reply that is still streaming has no `finalNode`.
    if (!built?.value?.finalNode) return built
    try {
      const { value } = built
      const reply = context.matches.findLast(({ event }) => event.seq === value.finalNode.seq)?.event
      const prose = reply?.type === 'assistant/message' && recoveryOf(reply)?.prose
      if (!prose) return built

      const otherBlocks = value.blocks.filter((/** @type {{kind: string}} */ block) => !isProseType(block.kind))
      const blocks = [...prose.map(({ type, text }) => ({ kind: type, text })), ...otherBlocks]
      corrected.add(reply)
      return { ...built, value: { ...value, blocks, finalNode: { ...value.finalNode, blocks } } }
    } catch {
      reportMissing('stored replies and their chunks in a known form')
      return built
    }
  })
}
