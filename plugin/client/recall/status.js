// The line that says what a request is waiting for, or what went wrong.
import { StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h } from 'react'
import { wordProblem } from './problems.js'

/**
 * @param {object} props
 * @param {import('./strings.js').Translate} props.t
 * @param {import('./task.js').Task} props.task
 * @param {import('./problems.js').Problem} [props.problem] Is shown when the task has nothing to say.
 */
export function Status({ t, task, problem: other }) {
  if (task.activity) {
    const doing = task.upload ? t('uploading', task.upload) : t(task.activity)
    return h('p', { className: 'dcg-status dcg-progress', role: 'status' }, h(StateDot, { state: 'ongoing' }), task.isSlow ? t('slow') : doing)
  }
  const problem = task.problem ?? other
  return problem && h('p', { className: 'dcg-status dcg-problem', role: 'alert' }, wordProblem(t, problem))
}
