// Words the host's refusals, and the page's own problems, in the user's language.
import { en } from './strings.js'

/** @typedef {{code: string} & Record<string, any>} Problem A code, with the values that its sentence names. */

/**
 * The type makes it an error for one of the host's refusals to have no sentence.
 * @type {Record<`problem.${import('../../recall/refusal.js').RefusalCode}`, string>}
 */
const SENTENCES = en

const CALL_FAILURES = new Set(['failed', 'absent', 'unreachable'])
const LIMITS_IN_BYTES = new Set(['imagesTooLarge', 'imageTooLarge'])

/**
 * A refusal has written nothing. After any other problem it is not known whether the request took effect.
 * @param {Problem} problem
 */
export const isRefusal = ({ code }) => !CALL_FAILURES.has(code)

/** @type {(t: import('./strings.js').Translate, problem: Problem) => string} */
export function wordProblem(t, problem) {
  const { code, name, limit } = problem
  const key = /** @type {keyof typeof en} */ (`problem.${code}`)
  // The host half may be newer than a page that has stayed open.
  if (!(key in SENTENCES)) return t('problem.failed', { reason: code })
  return t(key, {
    ...problem,
    name: name || t('image'),
    limit: LIMITS_IN_BYTES.has(code) ? `${Number((limit / 2 ** 20).toFixed(1))} MiB` : limit?.toLocaleString('en'),
  })
}
