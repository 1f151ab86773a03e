// The notice that tells Desktop users, who see no log, when the guard needs something of them.
// It takes up room of its own beside the composer, as DSH's to-do list does, so it covers nothing.
import { createElement as h, useLayoutEffect, useSyncExternalStore } from 'react'
import { createPortal } from 'react-dom'
import { describeProblem } from '../../wording/problems.js'
import { OVERLAY, fillSlot, onWindowEvent } from '../compat.js'
import { fillDock } from '../dock.js'
import { icon } from '../icon.js'
import { createStore } from '../store.js'
import { Advice, Buttons } from './controls.js'
import { STORAGE_KEY, createDismissals } from './dismissals.js'

/**
 * @import { Context } from '../../compat.js'
 * @import { GuardState, Problem } from '../../host/state.js'
 * @import { Status } from './status.js'
 * @import { Translate } from '../../wording/strings.js'
 */

const ID = 'channel-guard.notice'

/** DSH's own docks have orders from 0 up, and the last of them is drawn joined to the composer. */
const ABOVE_OTHER_DOCKS = -10

/** @type {(ctx: Context, status: Status) => void} */
export function addNotice(ctx, status) {
  const dismissals = createDismissals(() => localStorage)
  ctx.effect(() => status.subscribe(() => {
    const state = status.get()
    if (typeof state !== 'string') dismissals.forgetEnded(state)
  }))
  onWindowEvent(ctx, 'storage', ({ key }) => key === STORAGE_KEY && dismissals.readAgain())
  const docksInPage = createStore(0)

  /** @param {Translate} t */
  function useNotice(t) {
    const state = useSyncExternalStore(status.subscribe, status.get)
    const problem = useSyncExternalStore(dismissals.subscribe, () => typeof state !== 'string' && dismissals.firstToShow(state))
    if (typeof state === 'string' || !problem) return null
    return h(Notice, { key: problem.code, state, problem, status, onDismiss: () => dismissals.dismiss(state), t })
  }

  fillDock(ctx, { id: ID, order: ABOVE_OTHER_DOCKS }, function InDock({ t }) {
    useLayoutEffect(() => {
      docksInPage.set(docksInPage.get() + 1)
      return () => docksInPage.set(docksInPage.get() - 1)
    }, [])
    return useNotice(t)
  })

  // Until a workspace is chosen there is no session and so no dock. The notice then goes under the composer.
  fillSlot(ctx, { name: OVERLAY, id: ID }, function WithoutDock(/** @type {{t: Translate}} */ { t }) {
    const hasDock = useSyncExternalStore(docksInPage.subscribe, docksInPage.get) > 0
    const notice = useNotice(t)
    return notice && !hasDock ? h(UnderComposer, null, notice) : null
  })
}

/** @param {() => void} onChange */
function watchPage(onChange) {
  const observer = new MutationObserver(onChange)
  observer.observe(document.body, { childList: true, subtree: true })
  return () => observer.disconnect()
}

/**
 * The composer comes and goes as the user moves between DSH's pages.
 * @param {{children?: import('react').ReactNode}} props
 */
function UnderComposer({ children }) {
  const seat = useSyncExternalStore(watchPage, () => document.querySelector('[data-composer-seat]'))
  return seat && createPortal(children, seat)
}

/** @param {{state: GuardState, problem: Problem, status: Status, onDismiss: () => void, t: Translate}} props */
function Notice({ state, problem, status, onDismiss, t }) {
  const words = describeProblem(state, problem, t)
  const isOnlyNews = problem.code === 'building'
  return h('div', { className: 'dcg-notice', role: isOnlyNews ? 'status' : 'alert' },
    h('div', { className: 'dcg-notice-head' },
      icon(isOnlyNews ? 'Clock' : 'Warning'),
      h('p', { className: 'dcg-title' }, words.title),
      h('button', { type: 'button', className: 'dcg-button', 'aria-label': t('dismiss'), onClick: onDismiss }, icon('Close'))),
    h(Advice, { words, t }),
    h(Buttons, { state, problems: [words], status, t }))
}
