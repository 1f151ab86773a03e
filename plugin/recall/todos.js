// Reads a session's to-do list from its log.
import { isPlaceholder } from './placeholder.js'
import { shadowedBy } from './range.js'

/** @import { SessionEvent } from '../compat.js' */

/**
 * DSH shows the last list that was written, until the next turn starts.
 * @param {SessionEvent} event
 */
const changesTodos = ({ type }) => type === 'todo/write' || type === 'turn/start'

/** @type {(events: readonly SessionEvent[]) => object[]} */
export const currentTodos = (events) => events.findLast(changesTodos)?.data.todos ?? []

/**
 * The to-do list that the user saw when they sent the prompt at `seq`, had the turns that are already recalled never been.
 * @param {readonly SessionEvent[]} events
 * @param {number} seq
 * @returns {object[]}
 */
export function todosBefore(events, seq) {
  // The turn that a prompt opened goes with it. A steering message arrived in a turn that was already under way.
  let isInOwnTurn = true
  for (let at = seq - 1; at >= 0; at--) {
    const event = events[at]
    if (isPlaceholder(event)) {
      // Go on from the first node that the earlier recall took, which may be the placeholder of a still earlier one.
      at = shadowedBy(event)[0] + 1
      isInOwnTurn = true
    } else if (isInOwnTurn && event.type === 'turn/start') {
      isInOwnTurn = false
    } else if (event.type === 'assistant/message') {
      isInOwnTurn = false
    } else if (changesTodos(event)) {
      return event.data.todos ?? []
    }
  }
  return []
}
