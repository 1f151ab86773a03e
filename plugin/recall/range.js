// Which messages a recall takes, and how it is stored.
//
// A session's log only grows. Its *surface* lists the events that the model is sent, by their `seq`, and each of those is a *node*.
// An event can *shadow* a range of nodes, and then takes their place. A recall shadows them with a placeholder.
import { logDialect } from './compat.js'
import { isPlaceholder, placeholder } from './placeholder.js'
import { Refusal } from './refusal.js'

/** @import { Session, SessionEvent } from '../compat.js' */

/**
 * A prompt is a message that the user sent. DSH and plugins also add messages in the user's role.
 * @param {SessionEvent | undefined} event
 */
export const isPrompt = (event) => event?.type === 'user/message' && event.data.source.kind === 'user'

/** @param {SessionEvent} event */
const isInjectedContext = (event) => event.type === 'user/message' && event.surfaceOp === 'append' && !isPrompt(event)

/** @param {SessionEvent} event An event that shadows others. */
export const shadowedBy = (event) => event.sourceEventSeqs ?? []

/**
 * The `seq` of every node that a recall has taken.
 * @param {readonly SessionEvent[]} events
 */
export const recalledNodes = (events) => new Set(events.filter(isPlaceholder).flatMap(shadowedBy))

/**
 * The nodes that recalling the prompt at `seq` shadows, in the surface's order.
 * @param {readonly SessionEvent[]} events The log, indexed by `seq`.
 * @param {readonly number[]} surface Ordered by position, which after a compaction is not the order of `seq`.
 * @param {number} seq
 */
export function recallRange(events, surface, seq) {
  if (!isPrompt(events[seq])) throw new Error(`event ${seq} is not a message that the user sent`)
  const position = surface.lastIndexOf(seq)
  if (position < 0) throw new Refusal({ code: recalledNodes(events).has(seq) ? 'recalled' : 'compacted' })
  // The surface grew while the log was being read.
  if (surface.some((node) => node >= events.length)) throw new Refusal({ code: 'busy' })

  // Take in the placeholder of an earlier recall when only injected context lies between, so that none pile up.
  const previous = surface.findLastIndex((node, at) => at < position && !isInjectedContext(events[node]))
  const followsRecall = isPlaceholder(events[surface[previous]])
  return surface.slice(followsRecall ? previous : position)
}

/**
 * The numbers of the turns that these nodes belong to, from the first prompt among them.
 * @param {readonly SessionEvent[]} events
 * @param {readonly number[]} nodes
 */
export function turnsOf(events, nodes) {
  /** @type {Set<number>} */
  const turns = new Set()
  const first = nodes.find((node) => isPrompt(events[node]))
  if (first === undefined) return turns
  const inRange = new Set(nodes)
  const last = nodes.reduce((latest, node) => Math.max(latest, node))
  let firstTurnStart = first
  while (firstTurnStart > 0 && events[firstTurnStart].type !== 'turn/start') firstTurnStart--
  let turn = 0
  for (let seq = firstTurnStart; seq <= last; seq++) {
    const { type, data, surfaceOp } = events[seq]
    if (type === 'turn/start') turn = data.turn
    // A node that replaces others, such as an earlier placeholder, was not said in the turn in which it was written.
    else if (surfaceOp === 'append' && inRange.has(seq)) turns.add(turn)
  }
  return turns
}

/**
 * Stores a recall, and returns its event.
 * @param {Session} session
 * @param {number[]} nodes
 * @param {string} requestId
 * @returns {SessionEvent}
 */
export function appendRecall(session, nodes, requestId) {
  const { source, replace } = logDialect(session)
  const surfaceOp = replace(nodes[0], nodes[nodes.length - 1])
  return session.append('user/message', placeholder(requestId, source), { surfaceOp, sourceEventSeqs: nodes })
}
