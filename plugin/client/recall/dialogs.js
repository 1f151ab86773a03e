// Shows whichever of recall's dialogs is open.
import { createElement as h, useSyncExternalStore } from 'react'
import { EditDialog, StrandedDialog } from '../edit/edit-dialog.js'
import { Dialog } from './dialog.js'
import { SummarizedDialog } from './open-copy.js'
import { RecallDialog } from './recall-dialog.js'

/** @typedef {{recall: import('./service.js').Recall, open: import('./open-dialog.js').OpenDialog, onClose: () => void}} DialogProps */

const DIALOGS = { recall: RecallDialog, edit: EditDialog, stranded: StrandedDialog, summarized: SummarizedDialog }

/** @param {Pick<DialogProps, 'recall'>} props */
export function Dialogs({ recall }) {
  const { t, dialog } = recall
  const open = useSyncExternalStore(dialog.subscribe, dialog.get)
  if (!open) return null
  const { kind, news } = open
  const onClose = () => dialog.close({ isDone: news !== undefined })
  if (news) return h(Dialog, { t, title: t(kind), cancel: { label: t('ok'), onPress: onClose }, onClose }, h('p', { role: 'alert' }, t(news)))
  // An edit that moves to another message starts afresh there.
  return h(DIALOGS[kind], { key: `${open.sessionId}:${open.seq}`, recall, open, onClose })
}
