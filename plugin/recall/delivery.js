// Reads from the log what became of an edit.
//
// An edit first waits in the agent's inbox, which the log records with its whole content. A turn then takes it out, and makes it a
// message of the conversation. If DSH is stopped in between, or a plugin blocks the turn, the record of the inbox is all that is left.
import { isPlaceholder, placeholderId } from './placeholder.js'
import { isPrompt } from './range.js'
import { waitingMessages } from './turns.js'

/**
 * @import { Agent, SessionEvent } from '../compat.js'
 * @import { Outcome } from './protocol.js'
 */

/**
 * The id of an edited message names its recall, and the request that sent it. A request id has no underscore.
 * @type {(marker: SessionEvent, requestId: string) => string}
 */
export const editId = (marker, requestId) => `${marker.data.id}_${requestId}`

/**
 * The messages that an event put in the inbox.
 * @type {(event: SessionEvent) => any[]}
 */
export const queuedBy = (event) => (event.type === 'agent/inbox/spliced' ? event.data.inserted : [])

/**
 * @param {Agent} agent
 * @param {readonly SessionEvent[]} events
 * @param {string} requestId
 * @param {number} from The request's events are known to be at this `seq` or later.
 * @returns {Outcome}
 */
export function readOutcome(agent, events, requestId, from) {
  const recent = events.slice(from)
  // A request that sent an unsent edit again has no recall of its own, so the edit is looked for first.
  const isOwnEdit = (/** @type {{id: string}} */ { id }) => id.endsWith(`_${requestId}`)
  const queuing = recent.findLast((event) => queuedBy(event).some(isOwnEdit))
  const id = queuing && queuedBy(queuing).find(isOwnEdit).id
  const markerId = id ? id.split('_')[0] : placeholderId(requestId)
  const seq = recent.findLast((event) => isPlaceholder(event) && event.data.id === markerId)?.seq
  if (seq === undefined) return { state: 'none' }
  if (!queuing) return { state: 'recalled', seq }

  const message = events.slice(queuing.seq).find(({ type, data }) => type === 'user/message' && data.id === id)
  if (message) return { state: 'sent', seq, messageSeq: message.seq, messageId: id }
  return { state: isOnItsWay(agent, events, id) ? 'queued' : 'unsent', seq, markerId }
}

/**
 * The edit that followed a recall, if it never became a message and the user has sent nothing since.
 * @param {Agent} agent
 * @param {readonly SessionEvent[]} events
 * @param {SessionEvent} marker
 */
export function unsentEdit(agent, events, marker) {
  const later = events.slice(marker.seq + 1)
  if (later.some((event) => isPrompt(event) || isPlaceholder(event))) return undefined
  const edit = later.flatMap(queuedBy).findLast(({ id }) => id.startsWith(editId(marker, '')))
  return edit && !isOnItsWay(agent, events, edit.id) ? edit : undefined
}

/**
 * After a crash DSH has an edit in its queue again. It does not start on it, but would send it ahead of whatever the user says next.
 * Taken out, it is an unsent edit like any other, which the page offers back.
 * @param {Agent} agent One that has just resumed a stored session.
 */
export function takeBackEdits(agent) {
  for (const { id } of waitingMessages(agent)) if (id.startsWith(placeholderId(''))) agent.inbox.remove(id)
}

/** @type {(agent: Agent, events: readonly SessionEvent[], id: string) => boolean} */
function isOnItsWay(agent, events, id) {
  const isWaiting = waitingMessages(agent).some((message) => message.id === id)
  // A turn takes its message out of the inbox at once, but DSH logs it only some way into the turn's first step.
  const lastBoundary = events.findLast(({ type }) => type === 'turn/start' || type === 'step/end')
  const isInFirstStep = agent.status === 'running' && lastBoundary?.type === 'turn/start'
  const logHasGrown = agent.session.seq > events.length
  return isWaiting || isInFirstStep || logHasGrown
}
