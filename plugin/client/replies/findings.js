// What there is to say under one turn, worked out from its stored replies and failed attempts.
import { chunksOfStream } from '../../recovered/chunks.js'
import { recoveryOf } from '../../recovered/reply.js'

/** @import { SessionEvent } from '../../compat.js' */

/**
 * Why a reply stopped early. `cause` is one of patch/js/causes.js or of the live guard, or `loop-detector`.
 * @typedef {{cause: string, detail?: string, isKept: boolean}} Ending
 */

/** @param {SessionEvent} event */
const isAttempt = ({ type }) => type === 'assistant/attempt'

/**
 * @param {readonly SessionEvent[]} events The turn's replies and attempts, in order.
 * @param {WeakSet<SessionEvent>} corrected The replies that the chat shows split.
 */
export function findingsIn(events, corrected) {
  const replies = events.filter((event) => !isAttempt(event))
  const recoveries = replies.map(recoveryOf)
  const last = replies.at(-1)
  const recoveredLast = last && corrected.has(last) && recoveries.at(-1)?.recovered
  return {
    recovered: recoveredLast || (replies.some((reply) => corrected.has(reply)) && /** @type {const} */ ('earlier')),
    lostCalls: recoveries.flatMap((recovery) => recovery?.lostCalls ?? []),
    hasNoAnswer: Boolean(recoveries.at(-1)?.hasNoAnswer),
    endings: endingsIn(events),
    bestAttempt: bestAttemptIn(events),
  }
}

/**
 * An attempt counts only if the turn ended on it. After any other, DSH asked again.
 * @param {readonly SessionEvent[]} events
 * @returns {Ending[]}
 */
export function endingsIn(events) {
  return events.filter((event) => !isAttempt(event) || event === events.at(-1)).flatMap((event) => {
    const reason = event.data.stream?.findLast((/** @type {any} */ { chunk }) => chunk?.type === 'finish')?.chunk.reason
    const isKept = !isAttempt(event)
    if (reason?.channelGuard?.version === 1) return { cause: reason.channelGuard.cause, detail: reason.channelGuard.detail, isKept }
    // Without the patch, Subscriptions reports the replies that it cuts as a normal stop, with this message.
    return reason?.message === 'runaway_loop_detected' ? { cause: 'loop-detector', isKept } : []
  })
}

/**
 * DSH shows nothing of a failed attempt. Of those that the turn ended on, the best has the longest answer, or else the longest thought.
 * @param {readonly SessionEvent[]} events
 */
function bestAttemptIn(events) {
  const attempts = events.slice(events.findLastIndex((event) => !isAttempt(event)) + 1).map(({ data }) => {
    const chunks = chunksOfStream(data.stream)
    const textOf = (/** @type {string} */ type) => chunks.map((chunk) => (chunk?.type === type ? chunk.text : '')).join('').trim()
    return { answer: textOf('text-delta'), thought: textOf('reasoning-delta') }
  })
  const [best] = attempts.sort((a, b) => b.answer.length - a.answer.length || b.thought.length - a.thought.length)
  return best?.answer || best?.thought ? best : undefined
}
