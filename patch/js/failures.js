// Reads what vendors, parsers and connections say about a failure, in whichever shape they say it.
import { CAUSES } from './causes.js'

/** @typedef {import('./causes.js').Cause} Cause */
/** @typedef {import('./causes.js').Failure} Failure */

/** As much of a vendor's message as Subscriptions shows for an HTTP error. */
const MAX_MESSAGE_LENGTH = 400

/**
 * A vendor's text as it may be shown and logged. Some vendors quote the key that they refuse.
 * @param {string} text
 */
export function quoted(text) {
  return text.slice(0, MAX_MESSAGE_LENGTH).replace(/\b(Bearer |sk-|eyJ|ya29\.|gh[opsu]_)[\w.~+/=-]{16,}/g, '$1[hidden]')
}

/**
 * Writes `Rate-Limit`, `RATE_LIMIT` and `rate limit` alike. The proof's engine is slow at patterns that ignore case.
 * @param {string} text
 */
const normalized = (text) => text.toLowerCase().replaceAll('_', ' ').replaceAll('-', ' ')

/** @type {(text: string, words: string[]) => boolean} */
const mentions = (text, words) => words.some((word) => text.includes(word))

/**
 * How errors name each cause; the first that fits is taken. `labels` are whole codes: HTTP statuses, GLM's numbers,
 * and those that a parser gives to DSH.
 * @type {{cause: Cause, labels: string[], words: string[]}[]}
 */
const ERROR_FORMS = [
  {
    cause: 'rate-limit',
    labels: ['429', '1302', '1303'],
    words: ['rate limit', 'ratelimit', 'too many requests', 'concurren', 'throttl', 'resource exhausted', 'per minute', '并发', '频率', '请求过多'],
  },
  {
    cause: 'context',
    labels: ['1261'],
    words: ['context length', 'context window', 'context capacity', 'prompt is too long', 'model token limit', 'input token count', 'input length'],
  },
  { cause: 'quota', labels: ['402', '1113', '1308', '1310'], words: ['quota', 'usage limit', 'insufficient balance', '余额不足'] },
  { cause: 'filter', labels: ['1301'], words: ['content filter', 'content policy', 'moderation', 'data inspection', 'prompt was blocked', '敏感'] },
  { cause: 'token-limit', labels: [], words: ['(max output tokens)'] },
  { cause: 'connection', labels: ['408', '1234', 'incomplete', 'transport', 'timeout'], words: ['network error', 'connection reset', 'timed out'] },
  { cause: 'empty', labels: ['empty response'], words: [] },
  {
    cause: 'server',
    labels: ['500', '502', '503', '504', '529', '1305', 'server', 'unavailable', 'api error', 'internal'],
    words: ['overload', 'server error', 'internal error', 'service unavailable', 'server busy', 'is busy', 'capacity', 'system resource', '访问量过大', '繁忙'],
  },
]

/** Any other status from 400 to 499 blames the request, whatever the words. Kimi reports its limits as 403. */
const STATUSES_THAT_MAY_PASS = [403, 408, 429]

const ALL_IS_WELL = ['0', '200', 'ok', 'success', 'successful', 'none', 'no error', '成功', '请求成功', '操作成功']

/**
 * @param {string[]} labels The error's code, type and status, normalized.
 * @param {string} sentence Its message, normalized.
 * @returns {Cause}
 */
function causeOfError(labels, sentence) {
  const status = labels.map(Number).find((label) => label >= 400 && label < 600) ?? 0
  const blamesRequest = status >= 400 && status < 500 && !STATUSES_THAT_MAY_PASS.includes(status)
  const form = ERROR_FORMS.find(({ cause, ...signs }) => {
    if (blamesRequest && CAUSES[cause].passes) return false
    return labels.some((label) => signs.labels.includes(label)) || mentions(`${labels} ${sentence}`, signs.words)
  })
  return form?.cause ?? (status > 501 ? 'server' : 'vendor')
}

/**
 * @param {any} error
 * @returns {string | undefined} Its message, under whichever key the vendor has it.
 */
export const sentenceIn = (error) => [error.message, error.msg, error.detail, error.status_msg, error.error_msg].find((text) => text && typeof text === 'string')

/**
 * @param {any} error An error field or a whole error body: a sentence, or an object such as
 *   `{type: 'overloaded_error', message: '…'}`, `{code: 429, status: 'RESOURCE_EXHAUSTED'}` or `{code: '1302', msg: '…'}`.
 * @returns {Failure | undefined} Nothing if it is blank, or says that all is well.
 */
export function failureIn(error) {
  if (typeof error === 'string') return failureIn({ message: error })
  if (!error || !Object.values(error).some(Boolean)) return undefined
  // A gateway may wrap the vendor's whole body in an error field of its own.
  if (error.error && !sentenceIn(error)) return failureIn(error.error)

  const labels = [error.code, error.type, error.status, error.status_code, error.http_code].filter(Boolean).map((label) => normalized(String(label)))
  const sentence = sentenceIn(error)
  const said = sentence ? [...labels, normalized(sentence)] : labels
  if (said.length > 0 && said.every((text) => ALL_IS_WELL.includes(text))) return undefined

  const detail = quoted(sentence ?? JSON.stringify(error))
  return { cause: causeOfError(labels, normalized(detail)), detail }
}

/**
 * @param {{code?: string, message?: string}} [failure] What a parser put in an error finish.
 * @returns {Failure}
 */
export function failureOfParser({ code, message } = {}) {
  const failure = failureIn({ code, message }) ?? { cause: 'vendor' }
  return failure.cause === 'vendor' ? { ...failure, code } : failure
}

/**
 * @param {any} error What a stream threw after it had begun.
 * @param {AbortSignal} [signal] The request's, where it is known.
 * @returns {Failure | undefined} Nothing for a cancel. That throws the signal's reason, and DSH's is no `Error`.
 */
export function failureOfThrow(error, signal) {
  if (signal?.aborted || !(error instanceof Error) || error.name === 'AbortError') return undefined
  const { name, message, status, code } = /** @type {any} */ (error)
  // Codex's parser throws the vendor's words, under a status that it makes up.
  if (status) return failureIn({ code, message: message.replace(`vendor http ${status}: `, '') })
  // Subscriptions limits the time of a whole reply, so another attempt would be cut at the same place.
  const isTimeLimit = name === 'TimeoutError' || message.includes('deadline exceeded')
  return { cause: isTimeLimit ? 'time-limit' : 'connection', detail: quoted(message) }
}

/** A server may break on a field that it does not expect, and after status 500 Subscriptions rests the account for an hour. */
const REFUSAL_STATUSES = [400, 413, 422, 500]

/** A refusal may also come under another status, or inside a stream. A model's name may end in `-thinking`. */
const REFUSAL_WORDS = /reasoning_|signature|[\s`'"]thinking|invalid.(request|argument)/

/** @param {any} failure What an attempt threw, or the failure of its finish chunk. */
export const wordsOf = (failure) => String(failure?.message).toLowerCase()

/**
 * Whether the vendor may have refused the request for something that the patch added to it.
 * @param {any} failure
 */
export const isRefusal = (failure) => REFUSAL_STATUSES.includes(failure?.status) || REFUSAL_WORDS.test(wordsOf(failure))

const WHOLE_ENDINGS = ['stop', 'stop sequence', 'end turn', 'pause turn', 'eos', 'tool calls', 'tool use', 'function call', 'no error']

/** @type {[Cause, string[]][]} The words by which finish reasons name each cause; the first that fits is taken. */
const REASON_WORDS = [
  ['context', ['context window', 'context overflow', 'context length']],
  ['token-limit', ['length', 'max tokens', 'output tokens', 'token limit']],
  ['filter', ['sensitive', 'filter', 'safety', 'refus', 'recitation', 'prohibited', 'blocked', 'blocklist', 'moderation', 'guardrail', 'spii', 'language']],
  ['loop', ['repetition']],
  ['bad-call', ['malformed', 'unexpected tool', 'too many tool']],
  ['rate-limit', ['rate limit']],
  ['connection', ['network', 'timeout', 'timed out']],
  ['server', ['error', 'fail', 'overload', 'system resource', 'unexpected state']],
  ['vendor', ['abort', 'cancel', 'interrupt', 'incomplete', 'truncat', 'insufficient', 'missing thought']],
]

/**
 * Sorts a vendor's word for why a reply ended.
 * @param {string} reason
 * @returns {Cause | 'whole' | 'unknown'}
 */
export function kindOfEnding(reason) {
  const said = normalized(reason)
  if (WHOLE_ENDINGS.includes(said)) return 'whole'
  return REASON_WORDS.find(([, words]) => mentions(said, words))?.[0] ?? 'unknown'
}
