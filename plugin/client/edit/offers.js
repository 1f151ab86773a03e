// The lines that offer a draft back: on its message, or above the composer if it has none.
import { createElement as h, useEffect, useState, useSyncExternalStore } from 'react'
import { migrateDrafts } from './old-drafts.js'

/**
 * @import { DraftFacts } from '../../recall/drafts.js'
 * @import { Recall } from '../recall/service.js'
 * @typedef {{recall: Recall, chat: any, isOpen: boolean, lastRecall?: number}} DockProps `chat` has the props that DSH gives its dock.
 */

/** @param {{t: Recall['t'], className: string, text: string, onOpen: () => void}} props */
const Offer = ({ t, className, text, onOpen }) => h('p', { className }, text, h('button', { type: 'button', className: 'dcg-link', onClick: onOpen }, t('openDraft')))

/** @param {{recall: Recall, row: any, onOpen: () => void}} props */
export function KeptDraft({ recall: { t, drafts }, row, onOpen }) {
  const key = useSyncExternalStore(drafts.subscribe, () => {
    const draft = drafts.get({ sessionId: row.sessionId, messageId: row.node.id })
    return draft && (draft.attempt ? 'draftBeingSaved' : 'draftKept')
  })
  return key && h(Offer, { t, className: 'dcg-draft', text: t(key), onOpen })
}

/**
 * Offers an edit that removed its turns and then never became a message. It comes from this page's draft, or from the log when the
 * draft is in another browser. A draft whose message is gone is offered too, to copy from or discard.
 * @param {DockProps} props
 */
export function DraftsWithoutMessage(props) {
  const { t, drafts, dialog } = props.recall
  const { sessionId } = props.chat
  const { gone, unsent } = useDraftFacts(props)
  // A draft with an attempt has yet to learn where it belongs.
  const stranded = useSyncExternalStore(drafts.subscribe, () => gone.find((messageId) => {
    const draft = drafts.get({ sessionId, messageId })
    return draft && !draft.attempt
  }))

  /** @type {(text: string, open: Omit<import('../recall/open-dialog.js').OpenDialog, 'sessionId'>) => import('react').ReactNode} */
  const offer = (text, open) => h(Offer, { t, className: 'dcg-unsent', text, onOpen: () => dialog.set({ ...open, sessionId }) })
  if (unsent) return offer(t('unsent'), { kind: 'edit', ...unsent })
  return stranded && offer(t('draftOfRecalled'), { kind: 'stranded', messageId: stranded, seq: -1, content: [] })
}

/**
 * A hook that follows what becomes of a session's drafts, and settles their saves while no dialog does.
 * @type {(props: DockProps) => DraftFacts}
 */
function useDraftFacts({ recall, chat, isOpen, lastRecall }) {
  const { ask, drafts, saver } = recall
  const { sessionId } = chat
  const [facts, setFacts] = useState(/** @type {DraftFacts} */ ({ gone: [] }))
  const places = () => drafts.entriesIn(sessionId).map(({ place }) => place)

  useEffect(() => {
    if (isOpen) migrateDrafts(recall, sessionId)
  }, [isOpen])

  // Each of these may change the facts, as a recall does.
  const drafted = useSyncExternalStore(drafts.subscribe, () => places().map(({ messageId }) => messageId).join())
  const lastRow = chat.useChat((/** @type {any} */ { order }) => order.at(-1))
  const isRunning = chat.useSession((/** @type {any} */ session) => session.running)

  useEffect(() => {
    if (!isOpen || (!drafted && lastRecall === undefined)) return
    const stop = new AbortController()
    const { signal } = stop
    ask({ action: 'draftFacts', sessionId, messageIds: places().map(({ messageId }) => messageId) }, signal).then(({ problem, gone, unsent }) => {
      if (problem) return
      setFacts({ gone, unsent })
      // A save that has had no effect can have none once its message is gone.
      for (const place of places()) saver.settle(place, { withdraw: gone.includes(place.messageId), signal })
    })
    return () => stop.abort()
    // The rows that a running turn adds change nothing.
  }, [isOpen, drafted, lastRecall, isRunning || lastRow])
  return facts
}
