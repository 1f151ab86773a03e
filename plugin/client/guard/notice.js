// The notice that tells Desktop users, who see no log, when the guard needs something of them.
// It takes up room of its own beside the composer, as DSH's to-do list does, so it covers nothing.
import { createElement as h, useLayoutEffect, useState, useSyncExternalStore } from 'react'
import { createPortal } from 'react-dom'
import { describeProblem } from '../../wording/problems.js'
import { NAMESPACE } from '../../wording/strings.js'
import { COMPOSER_DOCK, OVERLAY } from '../compat.js'
import { ignoringTokens } from '../dock.js'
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
  const shown = createStore(/** @type {{state: GuardState, problem: Problem} | null} */ (null))
  const docksInPage = createStore(0)

  function choose() {
    const state = status.get()
    if (typeof state === 'string') return shown.set(null)
    const problem = dismissals.firstToShow(state)
    shown.set(problem ? { state, problem } : null)
  }
  ctx.effect(() => status.subscribe(() => {
    const state = status.get()
    if (typeof state !== 'string') dismissals.forgetEnded(state)
    choose()
  }))
  ctx.effect(() => {
    const onOtherTab = (/** @type {StorageEvent} */ { key }) => key === STORAGE_KEY && choose()
    addEventListener('storage', onOtherTab)
    return () => removeEventListener('storage', onOtherTab)
  })

  /** @param {{t: Translate}} props */
  function ChosenNotice({ t }) {
    const chosen = useSyncExternalStore(shown.subscribe, shown.get)
    if (!chosen) return null
    const onDismiss = () => {
      dismissals.dismiss(chosen.state)
      choose()
    }
    return h(Notice, { key: chosen.problem.code, ...chosen, status, onDismiss, t })
  }

  /** @param {{t: Translate}} props */
  function InDock({ t }) {
    useLayoutEffect(() => {
      docksInPage.set(docksInPage.get() + 1)
      return () => docksInPage.set(docksInPage.get() - 1)
    }, [])
    return h(ChosenNotice, { t })
  }

  /**
   * Until a workspace is chosen there is no session and so no dock. The notice then goes under the composer.
   * @param {{t: Translate}} props
   */
  function UnderComposer({ t }) {
    const hasDock = useSyncExternalStore(docksInPage.subscribe, docksInPage.get) > 0
    // Each poll draws this again, so a composer that appears later is found too.
    const chosen = useSyncExternalStore(shown.subscribe, shown.get)
    const [seat, setSeat] = useState(/** @type {Element | null} */ (null))
    useLayoutEffect(() => setSeat(hasDock ? null : document.querySelector('[data-composer-seat]')), [hasDock, chosen])
    return seat && !hasDock ? createPortal(h(ChosenNotice, { t }), seat) : null
  }

  const Dock = ignoringTokens(InDock)
  whileSet(ctx, shown, COMPOSER_DOCK, () => ctx.slots.register({ name: COMPOSER_DOCK, id: ID, order: ABOVE_OTHER_DOCKS, locale: NAMESPACE }, Dock))
  whileSet(ctx, shown, OVERLAY, () => ctx.slots.register({ name: OVERLAY, id: ID, locale: NAMESPACE }, UnderComposer))
}

/**
 * Keeps an entry in a slot only while `store` has a value, so that a page with no notice runs nothing for it.
 * @param {Context} ctx
 * @param {{get: () => unknown, subscribe: (listener: () => void) => () => void}} store
 * @param {string} slot
 * @param {() => () => void} register
 */
function whileSet(ctx, store, slot, register) {
  ctx.slots.inject(slot, () => {
    /** @type {(() => void) | undefined} */
    let unregister
    function follow() {
      if (store.get()) {
        unregister ??= register()
      } else {
        unregister?.()
        unregister = undefined
      }
    }
    follow()
    const unsubscribe = store.subscribe(follow)
    return () => {
      unsubscribe()
      unregister?.()
    }
  })
}

/** @param {{state: GuardState, problem: Problem, status: Status, onDismiss: () => void, t: Translate}} props */
function Notice({ state, problem, status, onDismiss, t }) {
  const words = describeProblem(state, problem, t)
  const isOnlyNews = problem.code === 'building'
  return h('div', { className: 'dcg-notice', role: isOnlyNews ? 'status' : 'alert' },
    h('div', { className: 'dcg-notice-head' },
      icon(isOnlyNews ? 'clock' : 'warning'),
      h('p', { className: 'dcg-title' }, words.title),
      h('button', { type: 'button', className: 'dcg-button', 'aria-label': t('dismiss'), onClick: onDismiss }, icon('close'))),
    h(Advice, { words, t }),
    h(Buttons, { state, problems: [words], status, t }))
}
