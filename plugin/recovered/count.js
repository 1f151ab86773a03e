// Counts the damaged replies of a whole session, of which the page has loaded only the end.
import { readEvents } from '../compat.js'
import { recalledNodes } from '../recall/range.js'
import { recoveryOf } from './reply.js'

/**
 * Recalled replies are left out, as they are in the page.
 * @param {import('../compat.js').Context} ctx
 * @param {import('../compat.js').Session} session
 * @returns {Promise<{answersRecovered: number, callsLost: number}>}
 */
export async function countRecovered(ctx, session) {
  const events = await readEvents(ctx, session)
  const recalled = recalledNodes(events)
  const counts = { answersRecovered: 0, callsLost: 0 }
  for (const event of events) {
    const isShownReply = event.type === 'assistant/message' && event.surfaceOp === 'append' && !recalled.has(event.seq)
    if (!isShownReply) continue
    const { recovered, lostCalls = [] } = recoveryOf(event) ?? {}
    if (recovered) counts.answersRecovered++
    counts.callsLost += lostCalls.length
  }
  return counts
}
