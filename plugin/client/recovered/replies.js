// Hands DSH's chat the true content of damaged replies, so that DSH itself draws them.
//
// DSH builds the chat from "definitions", each of which turns events into the data of one kind of row. We correct what
// the definition for replies returns. Wrapping the row's renderer would be too late: from that same data DSH decides
// whether the turn gets a Copy button and, on 0.2.x, whether the reply is folded away as mere reasoning.
import { chunksOfEvents, chunksOfStream } from '../../recovered/chunks.js'
import { isProseType, recoverReply } from '../../recovered/reply.js'

/**
 * @import { SessionEvent } from '../../compat.js'
 * @import { Recovery } from '../../recovered/reply.js'
 */

/**
 * What DSH gives a definition. `matches` are the events of one step of a turn: its reply and, on 0.1.0-rc.8, the reply's chunks.
 * @typedef {{matches: readonly {event: SessionEvent}[]}} StepContext
 */

/** @param {{entries: () => {kind: string}[]}} definitions DSH's registry. */
export const findReplyDefinition = (definitions) => definitions.entries().find(({ kind }) => kind === 'assistant-step')

/**
 * @param {any} definition
 * @returns {boolean} whether `correctReplies` can work on it
 */
export function canCorrect(definition) {
  const isReplaceable = (/** @type {string} */ name) => {
    const property = Object.getOwnPropertyDescriptor(definition, name)
    return typeof property?.value === 'function' && property.writable === true
  }
  return isReplaceable('buildLocationData') && isReplaceable('buildViewNode')
}

/**
 * Corrects the replies of `definition` until the returned function is called. Sound replies stay the very objects that DSH made.
 * @param {any} definition
 * @param {WeakMap<SessionEvent, Recovery | undefined>} recoveries Is told what was found for each reply.
 * @param {(need: string) => void} reportMissing Is called when DSH's data is not as expected. That reply is left alone.
 * @returns {() => void}
 */
export function correctReplies(definition, recoveries, reportMissing) {
  const { buildLocationData, buildViewNode } = definition
  /** On 0.2.x the row is built from the step's data, which has been corrected by then. */
  const corrected = new WeakSet()
  let inForce = true

  /** @type {(context: StepContext, data: any) => any} */
  function correct(context, data) {
    if (!inForce || corrected.has(data)) return data
    try {
      const reply = context.matches.findLast(({ event }) => event.seq === data.finalNode.seq)?.event
      if (reply?.type !== 'assistant/message') return data
      if (!recoveries.has(reply)) recoveries.set(reply, examine(reply, context))
      const prose = recoveries.get(reply)?.prose
      if (!prose) return data

      const otherBlocks = data.blocks.filter((/** @type {{kind: string}} */ block) => !isProseType(block.kind))
      const blocks = [...prose.map(({ type, text }) => ({ kind: type, text })), ...otherBlocks]
      const result = { ...data, blocks, finalNode: { ...data.finalNode, blocks } }
      corrected.add(result)
      return result
    } catch {
      reportMissing('stored replies and their chunks in a known form')
      return data
    }
  }

  // A reply that is still streaming has no `finalNode`, so it passes straight through both.
  /** @type {(context: StepContext, ...rest: unknown[]) => any} */
  const buildStepData = (context, ...rest) => {
    const built = buildLocationData.call(definition, context, ...rest)
    if (!built?.value?.finalNode) return built
    const value = correct(context, built.value)
    return value === built.value ? built : { ...built, value }
  }
  /** @type {(context: StepContext, ...rest: unknown[]) => any} */
  const buildRow = (context, ...rest) => {
    const row = buildViewNode.call(definition, context, ...rest)
    if (!row?.data?.finalNode) return row
    const data = correct(context, row.data)
    // DSH hides the row of a reply that it took for nothing but tool calls.
    return data === row.data ? row : { ...row, data, visibility: 'visible' }
  }
  Object.assign(definition, { buildLocationData: buildStepData, buildViewNode: buildRow })

  return () => {
    // If another plugin has wrapped ours since, they stay in its chain and do nothing.
    inForce = false
    if (definition.buildLocationData === buildStepData) definition.buildLocationData = buildLocationData
    if (definition.buildViewNode === buildRow) definition.buildViewNode = buildViewNode
  }
}

/** @type {(reply: SessionEvent, context: StepContext) => Recovery | undefined} */
function examine(reply, context) {
  /** @type {{type: string}[]} */
  const stored = reply.data.message.content
  if (Array.isArray(reply.data.stream)) return recoverReply(stored, chunksOfStream(reply.data.stream))
  if (reply.sourceEventSeqs) {
    const bySeq = new Map(context.matches.map(({ event }) => [event.seq, event]))
    return recoverReply(stored, chunksOfEvents(reply.sourceEventSeqs, (seq) => bySeq.get(seq)))
  }
  const looksDamaged = stored.length === 1 && stored[0].type === 'reasoning'
  if (looksDamaged) throw new Error('The reply does not say where its chunks are.')
  return undefined
}
