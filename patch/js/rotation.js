// Wraps Subscriptions' rotation, which retries a request and moves it from one account to the next.

/** @typedef {import('./channels.js').Chunk} Chunk */
/** @typedef {(...args: any[]) => AsyncIterable<Chunk>} Attempt */

/**
 * The part of the rotation's argument that concerns us.
 * @typedef {object} Plan
 * @property {Attempt} streamOnce Makes one attempt with one account.
 * @property {Attempt} [cascadeFallback] Is tried when no account is left, as is the next.
 * @property {Attempt} [offlineFallback]
 * @property {{signal?: AbortSignal}} [options] DSH's request.
 * @property {(...args: any[]) => unknown} [onCooldown] Stores that an account must rest.
 */

/** @typedef {(plan: Plan, ...rest: any[]) => AsyncIterable<Chunk>} Rotation */

/**
 * @param {string} [cause]
 * @returns {AsyncGenerator<Chunk>} The end of a reply, with a code on which DSH drops what it has and asks again.
 */
export async function* brokenOff(cause = 'its first attempt failed') {
  yield { type: 'finish', reason: { kind: 'error', failure: { code: 'TRANSPORT', message: `the reply broke off after it had begun: ${cause}` } } }
}

/**
 * Whether a stream threw for another cause than a cancel. A cancel throws the signal's reason, and DSH's is no `Error`.
 * @param {unknown} error
 * @returns {error is Error}
 */
export const isBreakdown = (error) => error instanceof Error && error.name !== 'AbortError'

/**
 * The rotation tries again inside the same reply as long as no text has been delivered, even if a tool call has.
 * DSH would then run the calls of both attempts. Delivered chunks cannot be taken back, so the reply ends in place of
 * the second attempt.
 * @param {Rotation} rotate
 * @returns {Rotation}
 */
export function keepAttemptsApart(rotate) {
  return async function* (plan, ...rest) {
    let hasDeliveredContent = false

    const guarded = { ...plan }
    for (const key of /** @type {const} */ (['streamOnce', 'cascadeFallback', 'offlineFallback'])) {
      const attempt = plan[key]
      if (attempt) guarded[key] = (...args) => (hasDeliveredContent ? brokenOff() : attempt(...args))
    }

    for await (const chunk of rotate(guarded, ...rest)) {
      // Only the chunks of a content block have an index. Usage is simply replaced by the next attempt's.
      if (chunk?.index !== undefined) hasDeliveredContent = true
      yield chunk
    }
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

/**
 * Wraps a stream parser, for a package whose rotation could not be wrapped. A reply that breaks after nothing but
 * tool calls ends with a finish chunk in place of the throw, so the rotation sees nothing to retry.
 * @param {Attempt} parse
 * @returns {Attempt}
 */
export function endBrokenCalls(parse) {
  return async function* (...args) {
    let hasCalls = false
    let hasText = false
    try {
      for await (const chunk of parse(...args)) {
        hasCalls ||= chunk.type === 'tool-call-delta'
        hasText ||= Boolean(chunk.text)
        yield chunk
      }
    } catch (error) {
      if (hasText || !hasCalls || !isBreakdown(error)) throw error
      yield* brokenOff(error.message)
    }
  }
}
