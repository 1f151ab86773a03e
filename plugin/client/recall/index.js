// Recall and edit in the page: the buttons on a message, their dialogs, and the marker that hides recalled turns.
import { createElement as h } from 'react'
import { RECALLS } from '../../recall/placeholder.js'
import { OVERLAY, fillSlot } from '../compat.js'
import { fillDock } from '../dock.js'
import { DraftsWithoutMessage } from '../edit/offers.js'
import { reportMissing } from '../features.js'
import { Dialogs } from './dialogs.js'
import { hideRecalledRows } from './hidden-rows.js'
import { addMarker } from './marker.js'
import { addMessageButtons } from './message.js'
import { recallService } from './service.js'
import { useClosingOfPanels } from './side-panels.js'
import { filterTurnRail } from './turn-rail.js'

/** @import { Context } from '../../compat.js' */

const ID = 'channel-guard.recall'

/** @param {Context} ctx */
export function addRecall(ctx) {
  const recall = recallService(ctx)
  const report = (/** @type {string} */ need) => reportMissing('recall-marker', need)
  // The marker comes before the buttons. Without it the page would go on showing turns that the model does not see.
  addMarker(ctx, recall, report)
  hideRecalledRows(ctx, report)
  ctx.inject(['uiSession'], (/** @type {Context} */ child) => filterTurnRail(child, report))

  // The dock is there once for each session, whichever of its tabs is shown.
  fillDock(ctx, { id: ID }, function Dock(chat) {
    const isOpen = chat.useSession((/** @type {any} */ session) => session.openState === 'open')
    const view = chat.useProjection(RECALLS)
    useClosingOfPanels(ctx, chat.sessionId, isOpen ? view : undefined)
    return recall.useAvailable() && h(DraftsWithoutMessage, { key: chat.sessionId, recall, chat, isOpen, lastRecall: view?.recalls.at(-1)?.seq })
  })
  // Dialogs stand outside the chat, whose rows DSH takes down when it reconnects and when the user changes tabs.
  fillSlot(ctx, { name: OVERLAY, id: ID }, () => h(Dialogs, { recall }))
  // A context of its own, so that the marker stays even if DSH's renderer cannot be wrapped.
  ctx.inject([], (/** @type {Context} */ child) => addMessageButtons(child, recall))
}
