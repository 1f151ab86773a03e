// What DSH's Plugins page shows of the guard. DSH's own "Running" says only that the plugin was loaded.
import { Tag } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h, useEffect, useSyncExternalStore } from 'react'
import { PLUGIN_BADGE, PLUGIN_ENABLED, PLUGIN_SETTINGS, fillSlot } from '../compat.js'
import { Card, DOTS } from './card.js'

/** @import { Translate } from '../../wording/strings.js' */

const PACKAGE = 'dsh-channel-guard'

const TONES = /** @type {const} */ ({ done: 'success', warning: 'warning', idle: 'neutral', ongoing: 'neutral' })

/**
 * @param {import('../../compat.js').Context} ctx
 * @param {import('./status.js').Status} status
 */
export function addToPluginsPage(ctx, status) {
  /** @param {{subject: {kind: string, pkg?: {name: string}}, t: Translate}} props `subject` is the plugin whose page is open. */
  function Badge({ subject, t }) {
    const state = useSyncExternalStore(status.subscribe, status.get)
    if (subject.pkg?.name !== PACKAGE) return null
    const headline = typeof state === 'string' ? state : state.protection
    const hasProblem = typeof state !== 'string' && state.problems.length > 0
    // "Protected" in green would hide that the next restart or upgrade ends it.
    if (hasProblem && DOTS[headline] === 'done') return h(Tag, { tone: 'warning' }, t('needsAttention'))
    return h(Tag, { tone: TONES[DOTS[headline]] }, t(`protection.${headline}`))
  }

  /** @param {{t: Translate}} props */
  function Settings({ t }) {
    // With `fresh`, the background program looks at Subscriptions again first.
    useEffect(() => void status.refresh({ fresh: true }), [])
    return h(Card, { status, t })
  }

  fillSlot(ctx, { name: PLUGIN_BADGE, id: PACKAGE }, Badge)
  fillSlot(ctx, { name: PLUGIN_SETTINGS, key: PACKAGE }, Settings)
  fillSlot(ctx, { name: PLUGIN_ENABLED, key: PACKAGE }, OpenOurPage)
}

/**
 * The list of plugins has no place for a state, so whoever has just added or enabled the guard is taken to its card.
 * @param {{onOpenDetails: () => void}} props
 */
function OpenOurPage({ onOpenDetails }) {
  useEffect(() => onOpenDetails(), [onOpenDetails])
  return null
}
