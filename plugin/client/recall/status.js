// The line that says what a request is waiting for, or what went wrong.
import { StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h } from 'react'
import { en } from './strings.js'

/**
 * @import { Problem } from './service.js'
 * @import { Translate } from './strings.js'
 */

/**
 * The type makes it an error for one of the host's refusals to have no sentence.
 * @type {Record<`failure.${import('../../recall/refusal.js').RefusalCode}`, string>}
 */
const SENTENCES = en

const LIMITS_IN_BYTES = new Set(['imagesTooLarge', 'imageTooLarge'])

/** @param {{t: Translate, task: import('./task.js').Task, problem?: Problem}} props `problem` is shown when the task has nothing to say. */
export function Status({ t, task, problem: other }) {
  if (task.activity) {
    const doing = task.upload ? t('uploading', task.upload) : t(task.activity)
    return h('p', { className: 'dcg-status dcg-progress', role: 'status' }, h(StateDot, { state: 'ongoing' }), task.isSlow ? t('slow') : doing)
  }
  const problem = task.problem ?? other
  return problem && h('p', { className: 'dcg-status dcg-problem', role: 'alert' }, wordProblem(t, problem))
}

/** @type {(t: Translate, problem: Problem) => string} */
function wordProblem(t, problem) {
  const { code, name, limit } = problem
  const key = /** @type {keyof typeof en} */ (`failure.${code}`)
  // The host half may be newer than a page that has stayed open.
  if (!(key in SENTENCES)) return t('failure.failed', { reason: code })
  return t(key, {
    ...problem,
    name: name || t('image'),
    limit: LIMITS_IN_BYTES.has(code) ? `${Number((limit / 2 ** 20).toFixed(1))} MiB` : limit?.toLocaleString('en'),
  })
}
