// The notices that wait in an agent's inbox, such as that a job has finished. The model reads them in its next turn, and they can
// quote the turns that are being recalled.
import { queuedBy } from './delivery.js'
import { waitingMessages } from './turns.js'

/**
 * @import { Agent, SessionEvent } from '../compat.js'
 * @import { Leftover } from './protocol.js'
 */

/**
 * The waiting messages that arrived during the recalled turns, which were stopped before they read them. A recall drops these.
 * @param {Agent} agent
 * @param {readonly SessionEvent[]} events
 * @param {number} seq The first prompt that is recalled.
 */
export function unreadByRecalledTurns(agent, events, seq) {
  const waiting = waitingMessages(agent)
  if (waiting.length === 0) return []
  const duringTurns = events.slice(seq, events.findLastIndex(({ type }) => type === 'turn/end') + 1)
  const arrived = new Set(duringTurns.flatMap(queuedBy).map(({ id }) => id))
  return waiting.filter(({ id }) => arrived.has(id))
}

/**
 * A notice that arrived after the last turn may be news of earlier work, so it stays and the user is told.
 * @type {(agent: Agent, events: readonly SessionEvent[], seq: number) => Leftover[]}
 */
export function noticesThatStay(agent, events, seq) {
  const dropped = unreadByRecalledTurns(agent, events, seq).map(({ id }) => id)
  // DSH marks the end of a job or subagent as a notice, and what a subagent reports as a relay. Plan mode's notice is about a setting.
  const isNews = (/** @type {any} */ message) => ['notice', 'relay'].includes(message.source.form) && message.source.kind !== 'plan-mode'
  return waitingMessages(agent)
    .filter((message) => isNews(message) && !dropped.includes(message.id))
    .map(({ source }) => ({ kind: 'notice', label: source.summary ?? '' }))
}
