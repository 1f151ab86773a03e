// What the chat needs to know of a whole session, of which it has loaded only the end.
import { readEventsById } from '../compat.js'
import { unsentEdit } from './delivery.js'
import { readableMessage } from './mentions.js'
import { isPlaceholder } from './placeholder.js'
import { isPrompt, shadowedBy, turnsOf } from './range.js'

/**
 * @import { Context, SessionEvent } from '../compat.js'
 * @import { Marker, Overview, Request } from './protocol.js'
 */

/** @type {(ctx: Context, request: Request) => Promise<Overview>} */
export async function overview(ctx, { sessionId }) {
  const events = await readEventsById(ctx, sessionId)
  const replacements = events.filter(({ surfaceOp }) => surfaceOp?.op === 'replace')

  const markers = markersOf(events, replacements.filter(isPlaceholder))
  const last = markers.at(-1)
  const unsent = last && unsentEdit(ctx.get('agents')?.get(sessionId), events, events[last.seq])
  if (last && unsent) last.unsent = { content: readableMessage(unsent).content }

  const summarized = replacements.filter((event) => !isPlaceholder(event)).flatMap(shadowedBy).filter((seq) => isPrompt(events[seq]))
  return { markers, summarized }
}

/** @type {(events: readonly SessionEvent[], recalls: SessionEvent[]) => Marker[]} */
function markersOf(events, recalls) {
  /** @type {Map<number, Set<number>>} The turns that each marker hides, by its `seq`. */
  const hidden = new Map()
  return recalls.map((recall) => {
    const turns = turnsOf(events, shadowedBy(recall))
    // A recall that shadows the placeholder of an earlier one also hides that one's marker, and stands for its turns too.
    for (const node of shadowedBy(recall)) hidden.get(node)?.forEach((turn) => turns.add(turn))
    hidden.set(recall.seq, turns)
    return { seq: recall.seq, turns: turns.size }
  })
}
