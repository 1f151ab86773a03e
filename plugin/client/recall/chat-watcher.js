// The one component of ours that each session has, whichever of its tabs and rows are drawn. It shows nothing itself.
import { createElement as h, useEffect } from 'react'
import { RECALLS } from '../../recall/placeholder.js'
import { COMPOSER_DOCK, fillSlot } from '../compat.js'

/**
 * @import { Context } from '../../compat.js'
 * @import { View } from '../../recall/projection.js'
 * @import { Recall } from './service.js'
 */

/** @type {(ctx: Context, recall: Recall) => void} */
export function addChatWatcher(ctx, recall) {
  const Entry = (/** @type {any} */ chat) => h(ChatWatcher, { key: chat.sessionId, recall, chat })
  fillSlot(ctx, { name: COMPOSER_DOCK, id: 'channel-guard.recall' }, Entry)
}

/** @param {{recall: Recall, chat: any}} props */
function ChatWatcher({ recall, chat }) {
  const { sessionId } = chat
  /** @type {View | undefined} */
  const view = chat.useProjection(RECALLS)
  const lastRecall = view?.recalls.at(-1)?.seq
  const isOpen = chat.useSession((/** @type {any} */ session) => session.openState === 'open')

  useEffect(() => {
    if (isOpen && view && lastRecall !== undefined) closeRecalledPanels(recall.ctx.get('sidebarRight'), sessionId, view)
  }, [isOpen, lastRecall])
  return null
}

/**
 * Closes the side panels that show a plan or a diff of a recalled turn. DSH keeps them open, even through a reload.
 * @type {(sidebar: any, sessionId: string, view: View) => void}
 */
function closeRecalledPanels(sidebar, sessionId, { recalls, plans }) {
  for (const { id, contentId } of sidebar?.tabsIn?.(sessionId) ?? []) {
    const [, kind, owner, name] = /^dsh-resource:\/\/(plan|changes-review\/session)\/([^/]+)\/([^/]+)/.exec(contentId) ?? []
    if (owner !== encodeURIComponent(sessionId)) continue
    const shownSeq = kind === 'plan' ? plans[decodeURIComponent(name)] : Number(name)
    if (recalls.some(({ start, seq }) => shownSeq >= start && shownSeq < seq)) sidebar.closeIn(sessionId, id)
  }
}
