// Opens a copy of a session as it was before a recall. DSH has no way to bring shadowed messages back into the same session.
import { openAgent, readEvents } from '../compat.js'
import { forkWithRecalledTurns } from './forks.js'
import { isPlaceholder } from './placeholder.js'
import { cutToBytes } from './titles.js'

/**
 * @import { Agent, Context } from '../compat.js'
 * @import { Request } from './protocol.js'
 */

/** DSH cuts a title at 80 bytes by default, and that must not take its number off. */
const NUMBERED_TITLE_BYTES = 72

/** @type {(ctx: Context, agent: Agent, request: Request) => Promise<{sessionId: string, title?: string}>} */
export async function openCopy(ctx, { session }, { seq, title }) {
  const events = await readEvents(ctx, session)
  if (!isPlaceholder(events[seq])) throw new Error(`event ${seq} is not a recall`)
  const titles = ctx.get('sessionTitle')
  const taken = title?.trim() && titles ? await titlesOfForks(ctx, session.id) : undefined

  const sessionId = await forkWithRecalledTurns(ctx, session, seq)
  if (!title || !taken) return { sessionId }

  // DSH tidies a title, so only its own form of it can be compared with the others.
  const copy = (await openAgent(ctx, sessionId)).session
  let stored = titles.rename(copy, title).title
  if (taken.has(stored)) stored = titles.rename(copy, numbered(stored, taken)).title
  await ctx.get('sessions').flush(copy)
  return { sessionId, title: stored }
}

/** @type {(title: string, taken: Set<string>) => string} */
function numbered(title, taken) {
  for (let number = 2; ; number++) {
    const candidate = `${cutToBytes(title, NUMBERED_TITLE_BYTES)} (${number})`
    if (!taken.has(candidate)) return candidate
  }
}

/** @type {(ctx: Context, sessionId: string) => Promise<Set<string>>} */
async function titlesOfForks(ctx, sessionId) {
  const query = ctx.get('sessionQuery')
  /** @type {{header: {id: string, parentSession?: string, origin?: string}}[]} */
  const sessions = await query.listSessions()
  const forks = sessions.filter(({ header }) => header.parentSession === sessionId && header.origin !== 'subagent')
  /** @type {{value?: {title?: {title: string}}}[]} */
  const results = await query.readTitleSnapshots(forks.map(({ header }) => header.id))
  return new Set(results.flatMap(({ value }) => value?.title?.title ?? []))
}
