// Closes the side panels that show a plan or a diff of a recalled turn. DSH keeps them open, even through a reload.
import { useEffect } from 'react'
import { RECALLS } from '../../recall/placeholder.js'
import { COMPOSER_DOCK, fillSlot } from '../compat.js'
import { ignoringTokens } from '../dock.js'

/**
 * @import { Context } from '../../compat.js'
 * @import { View } from '../../recall/projection.js'
 */

/**
 * The slot above the composer is there once for each session, whichever of its tabs is shown. Nothing is drawn in it.
 * @param {Context} ctx
 */
export function watchSidePanels(ctx) {
  /** @param {any} props */
  function Watcher({ sessionId, useProjection, useSession }) {
    /** @type {View | undefined} */
    const view = useProjection(RECALLS)
    const lastRecall = view?.recalls.at(-1)?.seq
    const isOpen = useSession((/** @type {any} */ session) => session.openState === 'open')
    useEffect(() => {
      if (isOpen && view && lastRecall !== undefined) closeRecalledPanels(ctx.get('sidebarRight'), sessionId, view)
    }, [sessionId, isOpen, lastRecall])
    return null
  }
  fillSlot(ctx, { name: COMPOSER_DOCK, id: 'channel-guard.recall' }, ignoringTokens(Watcher))
}

/** @type {(sidebar: any, sessionId: string, view: View) => void} */
function closeRecalledPanels(sidebar, sessionId, { recalls, plans }) {
  for (const { id, contentId } of sidebar?.tabsIn?.(sessionId) ?? []) {
    const [, kind, owner, name] = /^dsh-resource:\/\/(plan|changes-review\/session)\/([^/]+)\/([^/]+)/.exec(contentId) ?? []
    if (owner !== encodeURIComponent(sessionId)) continue
    const shownSeq = kind === 'plan' ? plans[decodeURIComponent(name)] : Number(name)
    if (recalls.some(({ start, seq }) => shownSeq >= start && shownSeq < seq)) sidebar.closeIn(sessionId, id)
  }
}
