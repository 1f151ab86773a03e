// DSH tells the model the date at most every ten minutes, and its place in tmux when that changes. It counts a reading that has been
// recalled, so the model would be left with none, or with a stale one.
import { readEvents } from '../compat.js'
import { safely } from '../host/log.js'
import { recalledNodes } from './range.js'

/** @import { Context, Session } from '../compat.js' */

/** Each reading's author, DSH's projection of it, and what that holds when a reading is due. */
const READINGS = [
  { author: 'time-context', key: 'timeContext', due: { lastInjectionTime: null } },
  { author: 'tmux-context', key: 'tmuxContext', due: { state: '', time: 0 } },
]

/**
 * Has DSH take a fresh reading at the next step. No event does that, so its state is changed in memory, and again after each restart.
 * @type {(ctx: Context, session: Session) => Promise<void>}
 */
export const forgetRecalledReadings = (ctx, session) => safely(ctx, `The model of session ${session.id} may not be told the date`, async () => {
  const events = await readEvents(ctx, session)
  const recalled = recalledNodes(events)
  if (recalled.size === 0) return
  for (const { author, key, due } of READINGS) {
    const state = ctx.get('sessionProjections').stateOf(session, key)
    const last = state && events.findLast(({ type, data }) => type === 'user/message' && data.source.kind === author)
    if (last && recalled.has(last.seq)) Object.assign(state, due)
  }
})
