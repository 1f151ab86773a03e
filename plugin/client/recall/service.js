// The page's side of the recall endpoint, shared by the buttons, the dialogs and the marker.
import { useEffect, useSyncExternalStore } from 'react'
import { call } from '../compat.js'
import { createStore } from '../store.js'
import { NAMESPACE } from './strings.js'

/** @typedef {ReturnType<typeof recallService>} Recall */

/** @param {import('../../compat.js').Context} ctx */
export function recallService(ctx) {
  /** @type {import('./strings.js').Translate} */
  const t = ctx.locale.bind(NAMESPACE)
  const enabled = createStore(false)

  /** @type {Promise<unknown> | undefined} */
  let probing
  function probe() {
    probing ??= call(ctx, 'recall', { action: 'ping' }).then(() => true, () => false).then((answered) => {
      probing = undefined
      enabled.set(answered)
    })
  }
  // Nothing announces that a row was switched on or off, so ask whenever the user may have been away doing that.
  ctx.on('connection/reset', probe)
  ctx.effect(() => {
    addEventListener('focus', probe)
    return () => removeEventListener('focus', probe)
  })

  return {
    ctx,
    t,
    /** A hook: whether the recall row is running. */
    useEnabled() {
      useEffect(probe, [])
      return useSyncExternalStore(enabled.subscribe, enabled.get)
    },
    /**
     * Gives the action's result, or a `problem` worded for the user.
     * @param {object} request
     * @returns {Promise<{problem?: string, turns?: number, sessionId?: string}>}
     */
    async ask(request) {
      try {
        const { refused, ...result } = await call(ctx, 'recall', request)
        if (!refused) return result
        const code = /** @type {import('../../recall/refusal.js').RefusalCode} */ (refused.code)
        return { problem: t(`refused.${code}`, refused), ...(code === 'changed' && { turns: Number(refused.detail) }) }
      } catch (error) {
        probe()
        return { problem: t('failed', { detail: /** @type {Error} */ (error).message }) }
      }
    },
  }
}
