// Keeps recalled turns out of a new fork: a subagent that inherits the conversation, or a branch that the user makes.
// A fork starts from a prefix of its parent's log. That prefix can end after the recalled turns and before the recall.
import { readEvents, readEventsById } from '../compat.js'
import { forkSession, inheritedCount } from './compat.js'
import { appendRecall, isPrompt, recallRange, recalledNodes } from './range.js'
import { applyReverts, findReverts } from './reverts.js'
import { waitingMessages } from './turns.js'

/** @import { Agent, Context, Session } from '../compat.js' */

/**
 * The forks that are being made in order to get recalled turns back. A fork's id is not known until it exists.
 * @type {Set<{parentId: string, count: number}>}
 */
const copiesUnderWay = new Set()

/**
 * Forks the first `count` events of a session, and leaves in whatever was recalled after them.
 * @type {(ctx: Context, session: Session, count: number) => Promise<string>}
 */
export async function forkWithRecalledTurns(ctx, session, count) {
  const copy = { parentId: session.id, count }
  copiesUnderWay.add(copy)
  try {
    return await forkSession(ctx, session, count)
  } finally {
    copiesUnderWay.delete(copy)
  }
}

/**
 * Recalls in a new fork what its parent recalled after the point of the fork.
 * @param {Context} ctx
 * @param {Agent} fork It has not started a turn yet.
 */
export async function repeatRecalls(ctx, fork) {
  const { session } = fork
  const { parentSession, origin } = session.header
  const inherited = inheritedCount(session)
  const isCopy = origin !== 'subagent' && [...copiesUnderWay].some(({ parentId, count }) => parentId === parentSession && count === inherited)
  if (isCopy) return

  const parentEvents = await readEventsById(ctx, parentSession)
  const recalled = recalledNodes(parentEvents.slice(inherited))
  if (recalled.size === 0) return

  // A fork may inherit the inbox as it was at that point, with a prompt that the parent ran later and then recalled.
  const recalledIds = new Set([...recalled].map((node) => parentEvents[node].data.id))
  for (const { id } of waitingMessages(fork)) {
    if (recalledIds.has(id)) fork.inbox.remove(id)
  }

  const events = await readEvents(ctx, session)
  /** @type {readonly number[]} */
  const surface = session.surface.nodes
  // A recall takes everything after its prompt, so the first recalled prompt says where to begin.
  const seq = surface.find((node) => node < inherited && recalled.has(node) && isPrompt(events[node]))
  if (seq === undefined) return
  appendRecall(session, recallRange(events, surface, seq), crypto.randomUUID())
  applyReverts(ctx, fork, findReverts(ctx, fork, events, seq))
}
