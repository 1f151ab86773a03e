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
 * @param {string} words The error's type, code and message.
 * @param {number | undefined} status
 * @returns {{code: string, status: number} | undefined} The HTTP form of a rate limit, a quota or an overload.
 */
function busyForm(words, status) {
  if (status === 429) return { code: 'RATE_LIMIT', status }
  if (status === 402) return { code: 'QUOTA', status }
  if (status !== undefined && status > 501) return { code: 'SERVER', status: 503 }
  // Any other 4xx status blames the request, whatever words come with it.
  if (status !== undefined && status < 500) return undefined
  // GLM sends its own four-digit codes, and its messages may be in Chinese.
  if (/rate.?limit|too.many.requests|resource.exhausted|^130[23]\b|并发|频率|请求过多/i.test(words)) return { code: 'RATE_LIMIT', status: 429 }
  if (/quota|usage.?limit|insufficient.balance|^(1113|1308|1310)\b|余额不足/i.test(words)) return { code: 'QUOTA', status: 402 }
  if (/overload|UNAVAILABLE\b.*try|^UNAVAILABLE|service.unavailable|server.(is.)?busy|capacity|system_resource|^1305\b|访问量过大|繁忙/i.test(words)) return { code: 'SERVER', status: 503 }
  return undefined
}

/**
 * @param {any} error An error field or a whole error body: a sentence, or an object such as
 *   `{type: 'overloaded_error', message: '…'}`, `{code: 429, status: 'RESOURCE_EXHAUSTED'}` or `{code: '1302', msg: '…'}`.
 * @returns {Failure | undefined} Nothing if it is blank, or says that all is well.
 */
export function failureIn(error) {
  if (typeof error === 'string') return failureIn({ message: error })
  if (!error || !Object.values(error).some(Boolean)) return undefined

  const labels = [error.code, error.type, error.status, error.status_code].filter(Boolean).map(String)
  const sentence = [error.message, error.msg, error.detail, error.status_msg].find((text) => text && typeof text === 'string')
  const said = sentence ? [...labels, sentence] : labels
  const saysAllIsWell = said.length > 0 && said.every((text) => /^(0+|200|ok|success(ful)?|none|no.error|.{0,2}成功)\.?$/i.test(text))
  if (saysAllIsWell) return undefined

  const message = quoted(sentence ?? JSON.stringify(error))
  const status = labels.map(Number).find((label) => label >= 400 && label < 600)
  const busy = busyForm(said.join(' '), status)
  if (busy) return { ...busy, message, isBusy: true }
  const isServerFault = status === 500 || labels.some((label) => /^(api|server|internal(_server)?)_error$|^INTERNAL$/.test(label))
  return { code: isServerFault ? 'SERVER' : String(error.type || error.status || error.code || 'VENDOR'), message, status }
}

/**
 * Sorts a vendor's word for why a reply ended.
 * @param {string} reason
 * @returns {'whole' | 'limit' | 'refused' | 'broken' | 'unknown'}
 */
export function kindOfEnding(reason) {
  if (/^(stop|stop_sequence|end_turn|pause_turn|eos|tool_calls|tool_use|function_call)$/i.test(reason)) return 'whole'
  if (/length|max_?(\w+_)?tokens|token_limit|context_(window|overflow)/i.test(reason)) return 'limit'
  if (/sensitive|filter|safety|refus|recitation|prohibited|block(ed|list)|moderation|spii/i.test(reason)) return 'refused'
  if (/^(?!no_).*error|fail|abort|cancel|time_?out|malformed|unexpected|too_many|missing|insufficient|overload|rate_limit/i.test(reason)) return 'broken'
  return 'unknown'
}
