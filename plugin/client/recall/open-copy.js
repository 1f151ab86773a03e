// The marker's button that opens a copy of the session as it was before the recall.
import { Fragment, createElement as h, useEffect, useRef } from 'react'
import { showSession } from '../compat.js'
import { Status } from './status.js'
import { useTask } from './task.js'

/** @param {{recall: import('./service.js').Recall, sessionId: string, seq: number, when: string}} props */
export function OpenCopy({ recall: { ctx, t, ask }, sessionId, seq, when }) {
  const task = useTask()

  // A user who has gone to another session meanwhile is left there, and finds the copy in the list.
  const isShown = useRef(false)
  useEffect(() => {
    isShown.current = true
    return () => void (isShown.current = false)
  }, [])

  const openCopy = () => task.run('copying', async (signal) => {
    const { list } = ctx.get('sessions')
    const { title } = list.getSnapshot().byId[sessionId] ?? {}
    const copy = await ask({ action: 'openCopy', sessionId, seq, title: t(title ? 'copyTitle' : 'untitledCopy', { when, title }) }, signal)
    if (copy.problem) return copy.problem
    await listed(list, copy.sessionId)
    if (isShown.current) showSession(ctx, copy.sessionId)
  })

  return h(Fragment, null,
    h('button', { type: 'button', className: 'dcg-link', title: t('openCopyHint'), disabled: task.isBusy, onClick: openCopy }, t('openCopy')),
    h(Status, { t, task }))
}

/**
 * Resolves once the page's list has a session. The page hears of it over its socket, which may be later than our answer.
 * @type {(list: any, sessionId: string) => Promise<void>}
 */
function listed(list, sessionId) {
  return new Promise((resolve) => {
    const check = () => {
      if (!list.getSnapshot().byId[sessionId]) return
      unsubscribe()
      resolve()
    }
    const unsubscribe = list.subscribe(check)
    check()
  })
}
