// Answers the page's endpoints with the guard's state, and the slash command with the same state in English.
import { openAgent } from '../compat.js'
import { dshVersion, missingFeatures } from '../features.js'
import { describeState } from '../wording/text.js'
import { oneLine } from './log.js'
import { stateOf } from './state.js'

/** @import { Context, Session } from '../compat.js' */
/** @import { Guard } from './guard.js' */
/** @import { GuardState } from './state.js' */

/** @typedef {'status' | 'apply' | 'restore'} Request */

/** @type {Map<string, Request>} What may follow `/channel-guard`. */
const WORDS = new Map([['', 'status'], ['status', 'status'], ['apply', 'apply'], ['on', 'apply'], ['restore', 'restore'], ['off', 'restore']])

const USAGE = 'Use /channel-guard to see the state, /channel-guard apply to turn Channel Guard on, or /channel-guard restore to turn it off.'

/**
 * An action that the sidecar refuses rejects with its reason.
 * @param {Context} ctx
 * @param {Guard} guard
 * @param {Request} request
 * @param {{sessionId?: unknown, fresh?: unknown} | undefined} payload
 * @returns {Promise<GuardState>}
 */
export async function answerPage(ctx, guard, request, payload) {
  if (request !== 'status') await guard.act(request)
  else if (payload?.fresh) await guard.refresh()
  else guard.noticeNewModules()
  const sessionId = payload?.sessionId
  // The state matters more than the counts of a session that cannot be opened.
  const agent = typeof sessionId === 'string' ? await openAgent(ctx, sessionId).catch(() => undefined) : undefined
  return wholeState(ctx, guard, agent?.session)
}

/**
 * @param {Context} ctx
 * @param {Guard} guard
 * @param {string} input What follows the command's name.
 * @param {Session} [session]
 * @returns {Promise<{kind: 'success' | 'error', text: string}>}
 */
export async function answerCommand(ctx, guard, input, session) {
  const request = WORDS.get(input.trim().toLowerCase())
  if (!request) return { kind: 'error', text: USAGE }
  try {
    await (request === 'status' ? guard.refresh() : guard.act(request))
  } catch (error) {
    return { kind: 'error', text: oneLine(/** @type {Error} */ (error).message) }
  }
  return { kind: 'success', text: describeState(await wholeState(ctx, guard, session)) }
}

/** @type {(ctx: Context, guard: Guard, session?: Session) => Promise<GuardState>} */
async function wholeState(ctx, guard, session) {
  const [dsh, activity] = await Promise.all([dshVersion(ctx), session && sessionActivity(ctx, guard, session)])
  return { ...stateOf(guard, { dsh, missingFeatures: missingFeatures(ctx) }), session: activity }
}

/** @type {(ctx: Context, guard: Guard, session: Session) => Promise<GuardState['session']>} */
async function sessionActivity(ctx, guard, session) {
  const { countRecovered } = await import('../recovered/count.js')
  // A DSH whose logs cannot be read is named among the missing features.
  const recovered = await countRecovered(ctx, session).catch(() => undefined)
  return recovered && { ...recovered, ...guard.activityIn(session.id) }
}
