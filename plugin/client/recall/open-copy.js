// Opens a session's past as a new session: a copy from before a recall, or a branch from before a message that is in a summary.
import { Fragment, createElement as h, useEffect, useRef } from 'react'
import { nextCopyNumber, titleStem } from '../../recall/fork-titles.js'
import { randomId } from '../edit/drafts.js'
import { Dialog } from './dialog.js'
import { Status } from './status.js'
import { useTask } from './task.js'

/** @import { Recall } from './service.js' */

/**
 * The requests whose answer was lost, to be made again as they were. A row forgets its own state when DSH reconnects.
 * @type {Map<string, {requestId: string, title: string}>}
 */
const unanswered = new Map()

/**
 * A hook that gives the task, and a function that makes the new session and shows it.
 * @param {Recall} recall
 * @param {{action: 'openCopy' | 'branchBefore', sessionId: string, seq: number}} request
 * @param {() => void} [onDone]
 */
function useFork({ ctx, t, ask }, request, onDone) {
  const task = useTask()
  // A user who has gone to another session meanwhile is left there, and finds the new one in the list.
  const isShown = useRef(false)
  useEffect(() => {
    isShown.current = true
    return () => void (isShown.current = false)
  }, [])

  const start = () => task.run('copying', async (signal) => {
    const { list } = ctx.get('sessions')
    /** @type {Record<string, {title?: string}>} */
    const sessions = list.getSnapshot().byId
    const key = JSON.stringify(request)
    // An unanswered request keeps its number, by which its session is known.
    const number = nextCopyNumber([...Object.values(sessions), ...unanswered.values()].map(({ title = '' }) => title))
    const attempt = unanswered.get(key) ?? { requestId: randomId(), title: t('copyTitle', { number, title: titleStem(sessions[request.sessionId]?.title ?? '') }) }
    unanswered.set(key, attempt)

    // A DSH that was restarted has forgotten the request, but the session that it made has its number.
    const madeBefore = Object.keys(sessions).find((id) => sessions[id].title === attempt.title)
    const { problem, sessionId } = madeBefore ? { problem: undefined, sessionId: madeBefore } : await ask({ ...request, ...attempt }, signal)
    if (problem) return problem
    unanswered.delete(key)
    await listed(list, sessionId)
    if (!isShown.current) return
    ctx.get('uiWorkspace').openSession(sessionId)
    onDone?.()
  })
  return { task, start }
}

/** @param {{recall: Recall, sessionId: string, seq: number}} props */
export function OpenCopy({ recall, sessionId, seq }) {
  const { t } = recall
  const { task, start } = useFork(recall, { action: 'openCopy', sessionId, seq })
  return h(Fragment, null,
    h('button', { type: 'button', className: 'dcg-link', title: t('openCopyHint'), disabled: task.isBusy, onClick: start }, t('openCopy')),
    h(Status, { t, task }))
}

/** @param {import('./dialogs.js').DialogProps} props */
export function SummarizedDialog({ recall, open: { sessionId, seq }, onClose }) {
  const { t } = recall
  const { task, start } = useFork(recall, { action: 'branchBefore', sessionId, seq }, onClose)
  const confirm = { label: t('branchBefore'), disabled: task.isBusy || task.problem?.code === 'first', onPress: start }
  return h(Dialog, { t, title: t('summarizedTitle'), status: h(Status, { t, task }), cancel: { label: t('close'), onPress: onClose }, confirm, onClose },
    h('p', { role: 'alert' }, t('summarizedAdvice')))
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
