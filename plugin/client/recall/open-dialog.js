// Which of recall's dialogs is open, and where the focus goes when it closes.
import { reportMissing } from '../features.js'
import { createStore } from '../store.js'

/**
 * @import { Context } from '../../compat.js'
 *
 * @typedef {object} OpenDialog
 * @property {'recall' | 'edit' | 'stranded' | 'summarized'} kind
 * @property {string} sessionId
 * @property {number} seq The message, or the marker of an edit that was not sent.
 * @property {string} messageId Its id.
 * @property {any[]} content The message's content blocks.
 * @property {'recallWorked' | 'editWorked'} [news] All that is left to say, when only DSH's answer was lost.
 *
 * @typedef {ReturnType<typeof createDialogStore>} DialogStore
 */

/** @param {Context} ctx */
export function createDialogStore(ctx) {
  const store = createStore(/** @type {OpenDialog | null} */ (null))
  return {
    ...store,
    /** @param {import('../edit/drafts.js').Place} place */
    isEditing({ sessionId, messageId }) {
      const open = store.get()
      return open?.kind === 'edit' && !open.news && open.sessionId === sessionId && open.messageId === messageId
    },
    /**
     * DSH gives the focus back to the button that was pressed. If something was done, or the button has gone, it goes to the composer.
     * @param {{isDone: boolean}} how
     */
    close({ isDone }) {
      const sessionId = store.get()?.sessionId
      store.set(null)
      // React takes the dialog down in a microtask, which comes before this one.
      queueMicrotask(() => sessionId && (isDone || document.activeElement === document.body) && focusComposer(ctx, sessionId))
    },
  }
}

/** @type {(ctx: Context, sessionId: string) => void} */
function focusComposer(ctx, sessionId) {
  const scope = ctx.get('sessions')?.binding?.(sessionId)?.ctx
  const input = scope && ctx.get('conversation')?.input?.for?.(scope)
  if (scope && !input?.focus) reportMissing('recall-focus', 'conversation.input')
  input?.focus?.()
  // The composer forgets its caret while a dialog has the selection, and puts it, in a microtask, before what was typed there.
  queueMicrotask(() => {
    if (!document.activeElement?.matches('[contenteditable=true]')) return
    getSelection()?.selectAllChildren(document.activeElement)
    getSelection()?.collapseToEnd()
  })
}
