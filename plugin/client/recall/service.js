// The page's side of the recall endpoint, and the state that the buttons, the dialogs and the markers share.
import { useEffect, useSyncExternalStore } from 'react'
import { call, onHostEvent, onWindowEvent, whyCallFailed } from '../compat.js'
import { createStore } from '../store.js'
import { createDrafts } from '../edit/drafts.js'
import { createSaver } from '../edit/saving.js'
import { NAMESPACE } from './strings.js'

/**
 * @import { Context } from '../../compat.js'
 * @import { Problem } from './problems.js'
 * @typedef {ReturnType<typeof recallService>} Recall
 * @typedef {(request: object, signal?: AbortSignal) => Promise<{problem?: Problem} & Record<string, any>>} Ask
 */

/** How long to wait before each further ping. While DSH starts, it serves the page before our row is running. */
const PING_PAUSES_MS = [1000, 2000, 4000, 8000, 16_000]

/** @param {Context} ctx */
export function recallService(ctx) {
  const availability = followAvailability(ctx)

  /**
   * Gives the action's result, or a `problem`: the host's refusal, or why the call failed. It never throws.
   * @type {Ask}
   */
  async function ask(request, signal) {
    try {
      const { refused, ...result } = await call(ctx, 'recall', request, signal)
      return refused ? { problem: refused } : result
    } catch (error) {
      const code = whyCallFailed(error)
      if (code === 'absent') availability.check()
      return { problem: { code, reason: /** @type {Error} */ (error).message } }
    }
  }

  const dialog = createStore(/** @type {import('./dialogs.js').OpenDialog | null} */ (null))
  /** @param {import('../edit/drafts.js').Place} place */
  function isBeingEdited({ sessionId, messageId }) {
    const open = dialog.get()
    return open?.kind === 'edit' && open.sessionId === sessionId && open.messageId === messageId
  }
  const drafts = createDrafts(ctx, isBeingEdited)
  return {
    ctx,
    /** @type {import('./strings.js').Translate} */
    t: ctx.locale.bind(NAMESPACE),
    ask,
    dialog,
    drafts,
    saver: createSaver({ ctx, ask, drafts, dialog, isBeingEdited }),
    /** A hook: whether the plugin's recall row is running, and can work on this DSH. */
    useAvailable() {
      useEffect(availability.checkOnce, [])
      return useSyncExternalStore(availability.subscribe, availability.get)
    },
  }
}

/**
 * Only DSH's own answer changes what is known. A request that gets no answer says nothing about the row.
 * @param {Context} ctx
 */
function followAvailability(ctx) {
  const { get, set, subscribe } = createStore(false)
  let wasChecked = false
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let nextPing
  let disposed = false

  async function ping(retries = 0) {
    wasChecked = true
    clearTimeout(nextPing)
    try {
      const { refused } = await call(ctx, 'recall', { action: 'ping' })
      set(!refused)
    } catch (error) {
      if (whyCallFailed(error) !== 'unreachable') set(false)
      clearTimeout(nextPing)
      if (!disposed && retries < PING_PAUSES_MS.length) nextPing = setTimeout(ping, PING_PAUSES_MS[retries], retries + 1)
    }
  }
  const check = () => void ping()

  onHostEvent(ctx, 'plugin-manager/changed', check)
  // Nothing announces a row that was switched in the profile's file, so ask whenever the user may have been away doing that.
  ctx.on('connection/reset', check)
  onWindowEvent(ctx, 'focus', check)
  ctx.effect(() => () => {
    disposed = true
    clearTimeout(nextPing)
  })

  function checkOnce() {
    if (!wasChecked) check()
  }
  return { get, subscribe, check, checkOnce }
}
