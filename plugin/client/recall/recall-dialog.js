// The dialog that asks before a message and all after it are recalled.
import { createElement as h, useState } from 'react'
import { useConfirmation } from './confirmation.js'
import { Consequences } from './consequences.js'
import { Dialog } from './dialog.js'
import { randomId } from '../edit/drafts.js'
import { Status } from './status.js'

/** @param {import('./dialogs.js').DialogProps} props */
export function RecallDialog({ recall, open, onClose }) {
  const { t, ask, dialog } = recall
  // The host acts only once on an id, so trying again after a lost answer cannot recall more.
  const [requestId] = useState(randomId)

  const { task, consequences, confirm, mayTakeEffect } = useConfirmation(recall, open, {
    label: t('recall'),
    activity: 'recalling',
    async send(terms, signal) {
      const { problem, repeated } = await ask({ action: 'recall', sessionId: open.sessionId, seq: open.seq, requestId, ...terms }, signal)
      if (problem || dialog.get() !== open) return problem
      if (repeated) dialog.set({ ...open, news: 'recallWorked' })
      else dialog.close({ isDone: true })
    },
  })

  const cancel = { label: t(mayTakeEffect ? 'close' : 'cancel'), onPress: onClose }
  return h(Dialog, { t, title: t('recallTitle'), status: h(Status, { t, task }), cancel, confirm, onClose }, h(Consequences, consequences))
}
