// Reads what vendors say about a failure, in whichever shape they say it.

/**
 * @typedef {object} Failure
 * @property {string} code DSH retries a reply whose code is RATE_LIMIT, SERVER or EMPTY_RESPONSE.
 * @property {string} message
 * @property {number} [status] The HTTP status that the same failure has when it comes before the stream.
 * @property {boolean} [isBusy] It is a rate limit, a quota or an overload, which another attempt or account may escape.
 */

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

const RATE_LIMIT_WORDS = ['rate limit', 'ratelimit', 'too many requests', 'too many concurrent', 'concurrency limit', 'throttl', 'resource exhausted', '并发', '频率', '请求过多']
const QUOTA_WORDS = ['quota', 'usage limit', 'insufficient balance', '余额不足']
const OVERLOAD_WORDS = ['overload', 'service unavailable', 'server busy', 'is busy', 'capacity', 'system resource', '访问量过大', '繁忙']

/** The ways in which a vendor is busy, each with its HTTP status. `labels` are whole codes, and the numbers are GLM's. */
const BUSY_FORMS = [
  { code: 'RATE_LIMIT', status: 429, labels: ['1302', '1303'], words: RATE_LIMIT_WORDS },
  { code: 'QUOTA', status: 402, labels: ['1113', '1308', '1310'], words: QUOTA_WORDS },
  { code: 'SERVER', status: 503, labels: ['1305', 'unavailable'], words: OVERLOAD_WORDS },
]

const SERVER_FAULT_LABELS = ['api error', 'server error', 'internal error', 'internal server error', 'internal']
const ALL_IS_WELL = ['0', '200', 'ok', 'success', 'successful', 'none', 'no error', '成功', '请求成功', '操作成功']

/**
 * @param {string[]} labels The error's code, type and status, normalized.
 * @param {string} sentence Its message, normalized.
 * @param {number | undefined} status
 */
function busyForm(labels, sentence, status) {
  // Kimi reports a quota that is used up as 403, so for that status too the words decide.
  const statusDecides = status !== undefined && status !== 403 && status !== 500
  // A gateway's 502 or 504 and Claude's 529 are overloads too. Any other 4xx blames the request.
  if (statusDecides) return BUSY_FORMS.find((form) => form.status === (status > 501 ? 503 : status))
  // A request that is too long for the model stays so, however often it is sent.
  if (mentions(sentence, ['context length', 'context window', 'context capacity'])) return undefined
  return BUSY_FORMS.find((form) => labels.some((label) => form.labels.includes(label)) || mentions(`${labels} ${sentence}`, form.words))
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

  const message = quoted(sentence ?? JSON.stringify(error))
  const status = labels.map(Number).find((label) => label >= 400 && label < 600)
  const busy = busyForm(labels, normalized(message), status)
  if (busy) return { code: busy.code, message, status: busy.status, isBusy: true }
  const isServerFault = status === 500 || labels.some((label) => SERVER_FAULT_LABELS.includes(label))
  return { code: isServerFault ? 'SERVER' : String(error.type || error.status || error.code || 'VENDOR'), message, status }
}

const WHOLE_ENDINGS = ['stop', 'stop sequence', 'end turn', 'pause turn', 'eos', 'tool calls', 'tool use', 'function call', 'no error']
const LIMIT_WORDS = ['length', 'max tokens', 'output tokens', 'token limit', 'context window', 'context overflow']
const REFUSAL_WORDS = ['sensitive', 'filter', 'safety', 'refus', 'recitation', 'prohibited', 'blocked', 'blocklist', 'moderation', 'guardrail', 'spii', 'language']
const BREAKDOWN_WORDS = [
  'error', 'fail', 'abort', 'cancel', 'interrupt', 'incomplete', 'truncat', 'repetition', 'timeout', 'timed out',
  'malformed', 'unexpected tool', 'unexpected state', 'too many tool', 'missing thought', 'insufficient', 'overload', 'rate limit',
]

/**
 * Sorts a vendor's word for why a reply ended.
 * @param {string} reason
 * @returns {'whole' | 'limit' | 'refused' | 'broken' | 'unknown'}
 */
export function kindOfEnding(reason) {
  const words = normalized(reason)
  if (WHOLE_ENDINGS.includes(words)) return 'whole'
  if (mentions(words, LIMIT_WORDS)) return 'limit'
  if (mentions(words, REFUSAL_WORDS)) return 'refused'
  return mentions(words, BREAKDOWN_WORDS) ? 'broken' : 'unknown'
}
