// The lines in the chat that offer a draft back: on its message, or on the marker of a recall.
import { createElement as h, useSyncExternalStore } from 'react'

/** @import { Recall } from '../recall/service.js' */

/** @param {{recall: Recall, row: any, onOpen: (event: import('react').MouseEvent<HTMLElement>) => void}} props */
export function KeptDraft({ recall: { t, drafts }, row, onOpen }) {
  const hasDraft = useSyncExternalStore(drafts.subscribe, () => drafts.get({ sessionId: row.sessionId, seq: row.node.data.seq }) !== undefined)
  return hasDraft && h('p', { className: 'dcg-draft' },
    t('draftKept'),
    h('button', { type: 'button', className: 'dcg-link', onClick: onOpen }, t('openDraft')))
}

/**
 * Offers back an edit that removed its turns and then never became a message. It comes from this page's draft, or from
 * the log when the draft is in another browser. A draft whose message was recalled is offered too, to copy from or discard.
 * @param {{recall: Recall, row: any, from: number}} props `from` is the first event that the marker stands for.
 */
export function UnsentEdit({ recall: { t, drafts, dialog, overviews }, row, from }) {
  const { sessionId } = row
  const { to } = row.node.data
  const content = overviews.use(sessionId, ({ markers }) => markers.find(({ seq }) => seq === to)?.unsent?.content)
  /**
   * A draft with an attempt is being saved, and has yet to learn where it belongs.
   * @param {import('./drafts.js').Place} place
   */
  const isStranded = (place) => place.seq >= from && place.seq < to && drafts.get(place)?.attempts.length === 0
  const seq = useSyncExternalStore(drafts.subscribe, () => {
    const isOwn = content !== undefined || drafts.get({ sessionId, seq: to }) !== undefined
    return isOwn ? to : drafts.placesIn(sessionId).find(isStranded)?.seq
  })
  if (seq === undefined) return null

  /** @param {import('react').MouseEvent<HTMLElement>} event */
  const onClick = (event) => dialog.set({ kind: 'edit', sessionId, seq, content: content ?? [], row, opener: event.currentTarget })
  return h('p', { className: 'dcg-callout dcg-unsent' },
    t(seq === to ? 'unsent' : 'draftOfRecalled'),
    h('button', { type: 'button', className: 'dcg-link', onClick }, t('openDraft')))
}
