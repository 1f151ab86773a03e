// The page's side of the recall endpoint, and the state that the buttons, the dialogs and the markers share.
import { useSyncExternalStore } from 'react'
import { NAMESPACE, call, whyCallFailed } from '../compat.js'
import { createDrafts } from '../edit/drafts.js'
import { createSaver } from '../edit/saving.js'
import { followRow } from '../row-state.js'
import { createStore } from '../store.js'
import { createDialogStore } from './open-dialog.js'

/**
 * A code, with the values that its sentence names. A refusal has written nothing, but a call that failed may have taken effect.
 * @typedef {{code: string, callFailed?: boolean} & Record<string, any>} Problem
 *
 * @typedef {ReturnType<typeof recallService>} Recall
 * @typedef {(request: object, signal?: AbortSignal) => Promise<{problem?: Problem} & Record<string, any>>} Ask
 */

/** @param {import('../../compat.js').Context} ctx */
export function recallService(ctx) {
  const row = followRow(ctx, async () => !(await call(ctx, 'recall', { action: 'ping' })).refused)
  const isAvailable = createStore(false)
  // A request that gets no answer says nothing about the row.
  row.subscribe(() => row.get() !== 'unreachable' && isAvailable.set(row.get() === true))

  /**
   * Gives the action's result, or a `problem`: the host's refusal, or why the call failed. It never throws.
   * @type {Ask}
   */
  async function ask(request, signal) {
    try {
      const { refused, ...result } = await call(ctx, 'recall', request, signal)
      return refused ? { problem: refused } : result
    } catch (error) {
      return { problem: { code: whyCallFailed(error), callFailed: true, reason: /** @type {Error} */ (error).message } }
    }
  }

  const dialog = createDialogStore(ctx)
  const drafts = createDrafts(ctx, dialog.isEditing)
  return {
    ctx,
    /** @type {import('./strings.js').Translate} */
    t: ctx.locale.bind(NAMESPACE),
    ask,
    dialog,
    drafts,
    saver: createSaver({ ctx, ask, drafts, dialog }),
    /** A hook: whether the plugin's recall row is running, and can work on this DSH. */
    useAvailable: () => useSyncExternalStore(isAvailable.subscribe, isAvailable.get),
  }
}
