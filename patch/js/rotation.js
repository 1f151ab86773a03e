// Wraps Subscriptions' rotation, which retries a request and moves it from one account to the next.
import { reasonFor } from './causes.js'
import { failureOfParser, failureOfThrow, isRefusal } from './failures.js'
import { isAnswer, isContent } from './reply.js'

/** @typedef {import('./channels.js').Chunk} Chunk */
/** @typedef {NonNullable<Chunk['reason']>} Reason */
/** @typedef {(...args: any[]) => AsyncIterable<Chunk>} Attempt */

/**
 * The part of the rotation's argument that concerns us.
 * @typedef {object} Plan
 * @property {Attempt} streamOnce Makes one attempt with one account.
 * @property {{hasToken?: boolean, cooldownUntil?: number, quarantineUntil?: number}[]} [accounts]
 * @property {{signal?: AbortSignal}} [options] DSH's request.
 * @property {(...args: any[]) => unknown} [onCooldown] Stores that an account must rest.
 */

/** @typedef {(plan: Plan, ...rest: any[]) => AsyncIterable<Chunk>} Rotation */

/** The parser's wrapper and the rotation's are in different patch blocks, so they meet on `globalThis`. */
const EMPTY_ENDINGS = /* @__PURE__ */ Symbol.for('dsh-channel-guard.empty-endings.v1')

/**
 * Antigravity drops the finish chunk of a reply with no content and asks once more. Then it throws `EMPTY_RESPONSE`,
 * for which the account rests an hour. The parser's wrapper notes here how such a reply really ended.
 * @returns {WeakMap<AbortSignal, Reason>} By the signal of the request.
 */
export const emptyEndings = () => /** @type {any} */ (globalThis)[EMPTY_ENDINGS] ??= new WeakMap()

/** Another account may escape these, so the rotation gets to try one, as it does without the patch. */
const CAUSES_IN_THE_ACCOUNT = ['rate-limit', 'quota', 'vendor']

/** @param {Plan} plan */
function countUsableAccounts({ accounts }) {
  const now = Date.now()
  return (accounts ?? []).filter(({ hasToken, cooldownUntil, quarantineUntil }) => hasToken && Math.max(cooldownUntil || 0, quarantineUntil || 0) <= now).length
}

/**
 * Ends the attempts whose parser has no wrapper, such as Codex's, as a wrapped parser ends its own: once a reply has
 * begun, a failure is a finish chunk. After a throw the rotation would rest the account, or, if only a tool call has
 * been delivered, try again inside the same reply, and DSH would run the calls of both attempts.
 * @param {Rotation} rotate
 * @returns {Rotation}
 */
export function endFailedAttempts(rotate) {
  return (plan, ...rest) => {
    const signal = plan.options?.signal
    let otherAccounts = countUsableAccounts(plan) - 1

    /** @returns {Reason | undefined} Nothing if the rotation is to see the throw. */
    function reasonForEmptyReply() {
      const noted = signal && emptyEndings().get(signal)
      if (!noted) return undefined
      const liesInAccount = CAUSES_IN_THE_ACCOUNT.includes(noted.channelGuard?.cause) && !isRefusal(noted.failure)
      if (liesInAccount && otherAccounts-- > 0) return undefined
      return noted.kind === 'stop' ? reasonFor({ cause: 'empty' }, false) : noted
    }

    /** @type {Attempt} */
    async function* streamOnce(...args) {
      let hasBegun = false
      let hasAnswer = false
      if (signal) emptyEndings().delete(signal)
      try {
        for await (const chunk of plan.streamOnce(...args)) {
          // Usage does not count, since the next attempt's replaces it.
          hasBegun ||= isContent(chunk)
          hasAnswer ||= isAnswer(chunk)
          const isBareError = chunk.reason?.kind === 'error' && !chunk.reason.channelGuard
          yield isBareError ? { ...chunk, reason: reasonFor(failureOfParser(chunk.reason?.failure), hasAnswer) } : chunk
        }
      } catch (error) {
        const failure = failureOfThrow(error, signal)
        if (!failure) throw error
        const isEmpty = /** @type {any} */ (error).code === 'EMPTY_RESPONSE'
        const reason = hasBegun ? reasonFor(failure, hasAnswer) : isEmpty && reasonForEmptyReply()
        if (!reason) throw error
        yield { type: 'finish', reason }
      }
    }
    return rotate({ ...plan, streamOnce }, ...rest)
  }
}

/**
 * The rotation rests an account after any throw in the middle of a reply, and pressing Stop causes one.
 * @param {Rotation} rotate
 * @returns {Rotation}
 */
export function ignoreCancels(rotate) {
  return (plan, ...rest) => {
    const onCooldown = (/** @type {unknown[]} */ ...args) => (plan.options?.signal?.aborted ? undefined : plan.onCooldown?.(...args))
    return rotate({ ...plan, onCooldown }, ...rest)
  }
}
