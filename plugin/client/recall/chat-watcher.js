// The one component of ours that each chat has whichever of its rows are drawn. It shows nothing itself.
import { createElement as h, memo, useEffect, useSyncExternalStore } from 'react'
import { COMPOSER_DOCK, canUseChat, useChat } from '../compat.js'
import { Curtain, useRows } from './curtain.js'
import { isCompaction } from './hidden-rows.js'
import { MARKER, drawnMarkers } from './marker.js'

/**
 * @import { Context } from '../../compat.js'
 * @import { Recall } from './service.js'
 */

/** @type {(ctx: Context, recall: Recall) => void} */
export function addChatWatcher(ctx, recall) {
  // Early hosts pass the whole session as a prop, which changes with each streamed token.
  const Entry = memo(
    (/** @type {any} */ chat) => canUseChat(chat) && h(ChatWatcher, { key: chat.sessionId, recall, chat }),
    (before, after) => before.sessionId === after.sessionId && before.useSession === after.useSession,
  )
  ctx.slots.inject(COMPOSER_DOCK, () => ctx.slots.register({ name: COMPOSER_DOCK, id: 'channel-guard.recall' }, Entry))
}

/** @param {{recall: Recall, chat: any}} props */
function ChatWatcher({ recall, chat }) {
  const { sessionId } = chat
  const rows = useRows(chat)
  const markers = rows.filter(({ kind }) => kind === MARKER)
  const isAvailable = recall.useAvailable()
  const isRunning = chat.useSession((/** @type {any} */ session) => session.running)
  const isOpen = chat.useSession((/** @type {any} */ session) => session.openState === 'open')

  // The row of a /compact is there from its start, and moves to the summary's place when that is written.
  const compactionKey = rows.findLast(isCompaction)?.key
  const compactionSeq = useChat(chat, ({ nodes }) => compactionKey && nodes.get(compactionKey)?.anchorSeq)
  const latestMessageKey = rows.findLast(({ kind }) => kind === 'user')?.key

  // Each of these may change which messages are summarized, and whether an edit is sent.
  const needsOverview = markers.length > 0 || compactionKey !== undefined
  useEffect(() => {
    if (!isAvailable || !isOpen) return
    if (needsOverview) recall.overviews.refresh(sessionId)
    recall.saver.settleSession(sessionId)
  }, [isAvailable, isOpen, isRunning, markers.length, compactionSeq, latestMessageKey])

  // A host that draws only the rows near the reader may draw recalled ones without their marker.
  const drawn = useSyncExternalStore(drawnMarkers.subscribe, drawnMarkers.get)
  const undrawn = markers.filter(({ data }) => !drawn.some((it) => it.sessionId === sessionId && it.to === data.to))
  return undrawn.map(({ key, data }) => h(Curtain, { key, rows, range: data }))
}
