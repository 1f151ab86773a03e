// Why a reply ended before it was whole. The patch ends replies with these, and the page names each in its own language.

/** @typedef {import('./channels.js').Chunk} Chunk */
/** @typedef {keyof typeof CAUSES} Cause */

/**
 * @typedef {object} Failure
 * @property {Cause} cause
 * @property {string} [detail] The vendor's words, or the connection's.
 * @property {string} [code] The parser's own code for a failure that we cannot name. It is not stored in the record.
 */

/**
 * A {@link Failure} as it is stored under `channelGuard` in a finish chunk's reason. DSH logs that and never sends it to a model.
 * @typedef {{version: 1, cause: Cause, detail?: string}} EndingRecord
 */

/**
 * The ids are stored, so none may change its meaning. DSH asks again on the `code` of each cause that `passes`, and
 * compacts the session on that of `context`.
 */
export const CAUSES = {
  'rate-limit': { code: 'RATE_LIMIT', passes: true, what: 'The vendor is limiting requests', next: 'Wait a minute and send the message again' },
  'server': { code: 'SERVER', passes: true, what: 'The vendor is overloaded or has a fault', next: 'Try again shortly, or pick another model' },
  'connection': { code: 'TRANSPORT', passes: true, what: 'The connection broke off before the reply was whole', next: 'Send the message again' },
  'empty': { code: 'EMPTY_RESPONSE', passes: true, what: 'The vendor sent no reply', next: 'Send the message again, or pick another model' },
  'bad-call': { code: 'SERVER', passes: true, what: 'The model wrote a tool call that the vendor could not read', next: 'Send the message again, or ask for a smaller step' },
  'quota': { code: 'QUOTA', passes: false, what: "The account's quota is used up", next: 'Wait until it is renewed, or pick another model' },
  'context': { code: 'CONTEXT_WINDOW_EXCEEDED', passes: false, what: 'The conversation is too long for the model', next: 'Run /compact, or start a new session' },
  'filter': { code: 'CONTENT_FILTER', passes: false, what: "The vendor's content filter stopped the reply", next: 'Reword the message, or pick another model' },
  'loop': { code: 'RUNAWAY_LOOP', passes: false, what: 'The model was stopped in a runaway loop', next: 'Ask it to go on, or reword the message' },
  'token-limit': { code: 'MAX_TOKENS', passes: false, what: 'The model used up its output tokens', next: 'Ask it to go on, or lower the reasoning effort' },
  'time-limit': { code: 'TIME_LIMIT', passes: false, what: 'The reply took longer than Subscriptions allows', next: 'Ask it to go on, or ask for less at a time' },
  'vendor': { code: 'VENDOR', passes: false, what: 'The vendor ended the reply with an error', next: 'Do what its words ask, or pick another model' },
}

/**
 * How a reply ends that has failed. After an error DSH drops the reply, which is right only if it then asks again or if
 * there is no answer to lose. `max-tokens` is its one ending that keeps the answer, runs no call and tells whoever
 * waits for the reply, such as a compaction or a parent agent, that it is not whole.
 * @param {Failure} failure
 * @param {boolean} hasAnswer
 * @returns {NonNullable<Chunk['reason']>}
 */
export function reasonFor({ cause, detail, code = CAUSES[cause].code }, hasAnswer) {
  const { passes, what, next } = CAUSES[cause]
  /** @type {EndingRecord} */
  const channelGuard = { version: 1, cause, ...(detail && { detail }) }
  if (hasAnswer && !passes) return { kind: 'max-tokens', channelGuard }
  const message = `${what}${detail ? ` (${detail})` : ''}. ${next}.`
  return { kind: 'error', failure: { code, message }, channelGuard }
}
