// Shows whichever of recall's dialogs is open. It stands outside the chat, whose rows DSH takes down when it
// reconnects and when the user changes tabs.
import { createElement as h, useEffect, useSyncExternalStore } from 'react'
import { OVERLAY, fillSlot } from '../compat.js'
import { missingReporter } from '../features.js'
import { Dialog } from './dialog.js'
import { EditDialog, StrandedDialog } from '../edit/edit-dialog.js'
import { SummarizedDialog } from './open-copy.js'
import { RecallDialog } from './recall-dialog.js'
import { NAMESPACE } from './strings.js'

/**
 * @import { Recall } from './service.js'
 *
 * @typedef {object} OpenDialog
 * @property {'recall' | 'edit' | 'stranded' | 'summarized' | keyof typeof NOTICE_TITLES | 'done' | 'dismissed'} kind The last two close the dialog.
 * @property {string} sessionId
 * @property {number} seq The message, or the marker of an edit that was not sent.
 * @property {string} messageId Its id.
 * @property {any[]} content The message's content blocks.
 * @property {HTMLElement} opener The button that was pressed.
 *
 * @typedef {{recall: Recall, open: OpenDialog, onClose: () => void}} DialogProps
 */

/** The dialogs that only say something. */
const NOTICE_TITLES = /** @type {const} */ ({ recallWorked: 'recall', editWorked: 'edit' })

const reportComposer = missingReporter('recall-focus')

/** @type {(ctx: import('../../compat.js').Context, recall: Recall) => void} */
export function addDialogs(ctx, recall) {
  const { t, dialog } = recall

  function Dialogs() {
    const open = useSyncExternalStore(dialog.subscribe, dialog.get)
    const isClosed = open?.kind === 'done' || open?.kind === 'dismissed'
    useEffect(() => {
      if (!isClosed) return
      returnFocus(ctx, open)
      dialog.set(null)
    }, [open, isClosed])
    if (!open || open.kind === 'done' || open.kind === 'dismissed') return null

    const followsSuccess = open.kind === 'recallWorked' || open.kind === 'editWorked'
    const onClose = () => dialog.set({ ...open, kind: followsSuccess ? 'done' : 'dismissed' })
    // An edit that moves to another message starts afresh there.
    const props = { key: `${open.sessionId}:${open.seq}`, recall, open, onClose }
    if (open.kind === 'recall') return h(RecallDialog, props)
    if (open.kind === 'edit') return h(EditDialog, props)
    if (open.kind === 'stranded') return h(StrandedDialog, props)
    if (open.kind === 'summarized') return h(SummarizedDialog, props)
    return h(Dialog, { t, title: t(NOTICE_TITLES[open.kind]), cancel: { label: t('ok'), onPress: onClose }, onClose },
      h('p', { role: 'alert' }, t(open.kind)))
  }

  fillSlot(ctx, { name: OVERLAY, id: 'channel-guard.recall', locale: NAMESPACE }, Dialogs)
}

/**
 * The focus goes back to the button if nothing was done. Otherwise, or if the button has gone, it goes to the composer.
 * @type {(ctx: import('../../compat.js').Context, closed: OpenDialog) => void}
 */
function returnFocus(ctx, { kind, sessionId, opener }) {
  if (kind === 'dismissed') {
    opener.focus()
    if (document.activeElement === opener) return
  }
  const scope = ctx.get('sessions')?.binding?.(sessionId)?.ctx
  const input = scope && ctx.get('conversation')?.input?.for?.(scope)
  input?.focus?.()
  // The composer forgets its caret while a dialog has the selection, and puts it, in a microtask, before what was typed there.
  queueMicrotask(() => {
    if (!document.activeElement?.matches('[contenteditable=true]')) return
    getSelection()?.selectAllChildren(document.activeElement)
    getSelection()?.collapseToEnd()
  })
  if (scope) reportComposer(input?.focus ? null : 'conversation.input')
}
