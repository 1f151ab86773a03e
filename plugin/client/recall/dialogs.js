// Shows whichever of recall's dialogs is open. It stands outside the chat, whose rows DSH takes down when it
// reconnects and when the user changes tabs.
import { createElement as h, useEffect, useSyncExternalStore } from 'react'
import { OVERLAY, composerField } from '../compat.js'
import { missingReporter } from '../features.js'
import { Dialog } from './dialog.js'
import { EditDialog } from '../edit/edit-dialog.js'
import { SummarizedDialog } from './open-copy.js'
import { RecallDialog } from './recall-dialog.js'
import { NAMESPACE } from './strings.js'

/**
 * @import { Recall } from './service.js'
 *
 * @typedef {object} OpenDialog
 * @property {'recall' | 'edit' | 'summarized' | keyof typeof NOTICE_TITLES | 'done' | 'dismissed'} kind The last two close the dialog.
 * @property {string} sessionId
 * @property {number} seq The message, or the marker of an edit that was not sent.
 * @property {any[]} content The message's content blocks.
 * @property {any} row DSH's props for the row on which the dialog was opened.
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
      returnFocus(open)
      dialog.set(null)
    }, [open, isClosed])
    if (!open || open.kind === 'done' || open.kind === 'dismissed') return null

    const followsSuccess = open.kind === 'recallWorked' || open.kind === 'editWorked'
    const onClose = () => dialog.set({ ...open, kind: followsSuccess ? 'done' : 'dismissed' })
    // An edit that moves to another message starts afresh there.
    const props = { key: `${open.sessionId}:${open.seq}`, recall, open, onClose }
    if (open.kind === 'recall') return h(RecallDialog, props)
    if (open.kind === 'edit') return h(EditDialog, props)
    if (open.kind === 'summarized') return h(SummarizedDialog, props)
    return h(Dialog, { t, title: t(NOTICE_TITLES[open.kind]), cancel: { label: t('ok'), onPress: onClose }, onClose },
      h('p', { role: 'alert' }, t(open.kind)))
  }

  ctx.slots.inject(OVERLAY, () => ctx.slots.register({ name: OVERLAY, id: 'channel-guard.recall', locale: NAMESPACE }, Dialogs))
}

/**
 * The focus goes back to the button if nothing was done. Otherwise, or if the button has gone, it goes to the composer.
 * @param {OpenDialog} closed
 */
function returnFocus({ kind, opener }) {
  if (kind === 'dismissed') {
    opener.focus()
    if (document.activeElement === opener) return
  }
  // A page can show two chats, each with its composer.
  const field = composerField(opener.closest('[data-conversation-scroll]') ?? document)
  field?.focus({ preventScroll: true })
  reportComposer(document.querySelector('[data-composer-card]') ? null : 'the attribute data-composer-card')
}
