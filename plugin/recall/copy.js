// Opens a session's past as a new session. DSH has no way to bring shadowed messages back into the same one.
import { openAgent, readEvents } from '../compat.js'
import { forkWithRecalledTurns } from './forks.js'
import { isPlaceholder } from './placeholder.js'
import { cutBefore, foldRecalls } from './projection.js'
import { isPrompt } from './range.js'
import { Refusal } from './refusal.js'
import { dropWaiting, isFromUser } from './turns.js'

/**
 * @import { Agent, Context } from '../compat.js'
 * @import { Request } from './protocol.js'
 * @typedef {(ctx: Context, agent: Agent, request: Request) => Promise<{sessionId: string}>} Action
 */

/**
 * The session that each request made, so that trying again after a lost answer makes no second one.
 * @type {Map<string, Promise<{sessionId: string}>>}
 */
const made = new Map()

/**
 * A copy is the session as it was just before the recall at `seq`.
 * @type {Action}
 */
export async function openCopy(ctx, { session }, request) {
  const events = await readEvents(ctx, session)
  if (!isPlaceholder(events[request.seq])) throw new Error(`event ${request.seq} is not a recall`)
  return forkOnce(ctx, request, () => forkWithRecalledTurns(ctx, session, request.seq))
}

/**
 * A branch without the prompt at `seq` and all after it. DSH's own button is only under a finished reply.
 * @type {Action}
 */
export async function branchBefore(ctx, { session }, request) {
  const events = await readEvents(ctx, session)
  if (!isPrompt(events[request.seq])) throw new Error(`event ${request.seq} is not a message that the user sent`)
  const state = foldRecalls(events)
  if (state.said[0]?.seq === request.seq) throw new Refusal({ code: 'first' })
  return forkOnce(ctx, request, async () => {
    const { sessionId } = await ctx.get('sessionController').fork({ sessionId: session.id, atSeq: cutBefore(state, request.seq) - 1 })
    // The prompt was waiting at that point, and would run first.
    dropWaiting(await openAgent(ctx, sessionId), isFromUser)
    return sessionId
  })
}

/** @type {(ctx: Context, request: Request, fork: () => Promise<string>) => Promise<{sessionId: string}>} */
function forkOnce(ctx, { requestId, title }, fork) {
  async function forkAndName() {
    const { session } = await openAgent(ctx, await fork())
    if (title?.trim()) ctx.get('sessionTitle')?.rename(session, title)
    await ctx.get('sessions').flush(session)
    return { sessionId: session.id }
  }
  const result = made.get(requestId) ?? forkAndName()
  made.set(requestId, result)
  result.catch(() => made.delete(requestId))
  return result
}
