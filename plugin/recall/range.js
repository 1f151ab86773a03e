// Which part of a session's surface a recall takes.
import { isPlaceholder } from './placeholder.js'
import { Refusal } from './refusal.js'

/** @import { SessionEvent } from '../compat.js' */

/** @param {SessionEvent | undefined} event */
const isPrompt = (event) => event?.type === 'user/message' && event.data.source.kind === 'user'

/**
 * The nodes that recalling the prompt at `seq` shadows, in surface order, the number of turns that they touch, and the ids
 * of the messages that those turns queued.
 * @param {readonly SessionEvent[]} events The log, indexed by `seq`.
 * @param {readonly number[]} surface Ordered by position, which after a compaction is not the order of `seq`.
 * @param {number} seq
 */
export function recallRange(events, surface, seq) {
  if (!isPrompt(events[seq])) throw new Error(`event ${seq} is not a message that the user sent`)
  const position = surface.indexOf(seq)
  if (position < 0) {
    const recalled = events.some((event) => isPlaceholder(event) && event.sourceEventSeqs?.includes(seq))
    throw new Refusal(recalled ? 'recalled' : 'compacted')
  }

  // Take in the placeholder of an earlier recall when only injected context lies between, so that none pile up.
  const before = surface.findLastIndex((node, at) => at < position && !isInjected(events[node]))
  const nodes = surface.slice(isPlaceholder(events[surface[before]]) ? before : position)
  const since = events.slice(seq)
  return { nodes, turns: countTurns(since, new Set(nodes)), queued: queuedInTurns(since) }
}

/** @param {SessionEvent} event */
const isInjected = (event) => event.type === 'user/message' && event.surfaceOp === 'append' && !isPrompt(event)

/**
 * @param {SessionEvent[]} events
 * @param {Set<number>} nodes
 */
function countTurns(events, nodes) {
  let turns = 0
  let counted = false
  for (const event of events) {
    if (event.type === 'turn/start') counted = false
    else if (!counted && event.surfaceOp === 'append' && nodes.has(event.seq)) {
      counted = true
      turns++
    }
  }
  return turns
}

/**
 * What was queued after the last turn ended is not its doing.
 * @param {SessionEvent[]} events
 * @returns {Set<string>}
 */
function queuedInTurns(events) {
  const during = events.slice(0, events.findLastIndex(({ type }) => type === 'turn/end') + 1)
  return new Set(during.filter(({ type }) => type === 'agent/inbox/spliced').flatMap(({ data }) => data.inserted).map(({ id }) => id))
}
