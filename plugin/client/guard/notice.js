// The notice that tells Desktop users, who see no log, when the guard needs something of them.
import { createElement as h, useSyncExternalStore } from 'react'
import { call } from '../compat.js'
import { icon } from '../icon.js'
import { followStatus } from './status.js'
import { createStore } from '../store.js'
import { NAMESPACE } from './strings.js'

/** @param {import('../../compat.js').Context} ctx */
export function addNotice(ctx) {
  const shown = createStore(/** @type {import('./status.js').Notice | null} */ (null))

  ctx.effect(() => {
    const stop = new AbortController()
    followStatus(() => call(ctx, 'status', {}), shown.set, stop.signal, document)
    return () => stop.abort()
  })

  /** @param {{t: import('./strings.js').Translate}} props */
  function Notice({ t }) {
    const notice = useSyncExternalStore(shown.subscribe, shown.get)
    if (!notice) return null
    // The reason is in English, and for these kinds only repeats the headline.
    const reason = notice.kind !== 'restart' && notice.kind !== 'rival' && h('p', { className: 'dcg-reason' }, notice.reason)
    return h('div', { className: 'dcg-notice', role: 'alert' },
      icon('warning'),
      h('div', null, h('p', null, t(`notice.${notice.kind}`)), reason),
      h('button', { type: 'button', className: 'dcg-button', 'aria-label': t('dismiss'), onClick: () => shown.set(null) }, icon('close')))
  }

  const name = 'shell.overlay'
  ctx.slots.inject(name, () => ctx.slots.register({ name, id: 'channel-guard.notice', locale: NAMESPACE }, Notice))
}
