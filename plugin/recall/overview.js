// Tells the chat of an edit that never became a message.
import { readEventsById } from '../compat.js'
import { unsentEdit } from './delivery.js'
import { readableMessage } from './mentions.js'
import { isPlaceholder } from './placeholder.js'

/**
 * @import { Context } from '../compat.js'
 * @import { Overview, Request } from './protocol.js'
 */

/** @type {(ctx: Context, request: Request) => Promise<Overview>} */
export async function overview(ctx, { sessionId }) {
  const events = await readEventsById(ctx, sessionId)
  const last = events.findLast(isPlaceholder)
  const unsent = last && unsentEdit(ctx.get('agents')?.get(sessionId), events, last)
  return { markers: unsent ? [{ seq: last.seq, unsent: { content: readableMessage(unsent).content } }] : [] }
}
