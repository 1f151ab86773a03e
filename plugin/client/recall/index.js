// Recall and edit in the page: the buttons on a message, their dialogs, and the marker that hides recalled turns.
import { defineRow } from '../compat.js'
import { addOffers } from '../edit/offers.js'
import editCss from '../edit/style.css'
import { missingReporter } from '../features.js'
import { addStyles } from '../styles.js'
import { addDialogs } from './dialogs.js'
import { hideRecalledRows } from './hidden-rows.js'
import { addMarker, markerRow } from './marker.js'
import { addMessageButtons } from './message.js'
import { recallService } from './service.js'
import { watchSidePanels } from './side-panels.js'
import { NAMESPACE, en, zh } from './strings.js'
import css from './style.css'
import { filterTurnRail } from './turn-rail.js'

/** @param {import('../../compat.js').Context} ctx */
export function addRecall(ctx) {
  // This stands until the last step has been reached, so that a DSH on which any step throws is reported too.
  const reportSetUp = missingReporter('recall')
  reportSetUp("a way to add the marker, or the dialogs (see the browser's console)")

  ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }))
  addStyles(ctx, css + editCss)
  // The buttons wait for the marker. Without it the page would go on showing turns that the model does not see.
  defineRow(ctx, markerRow, (chat) => {
    const recall = recallService(chat)
    hideRecalledRows(chat, missingReporter('recall-marker'))
    chat.inject(['uiSession'], (/** @type {import('../../compat.js').Context} */ child) => filterTurnRail(child, missingReporter('recall-marker')))
    addMarker(chat, recall)
    watchSidePanels(chat)
    addOffers(chat, recall)
    addDialogs(chat, recall)
    // A context of its own, so that the marker stays even if DSH's renderer cannot be wrapped.
    chat.inject([], (/** @type {import('../../compat.js').Context} */ child) => addMessageButtons(child, recall))
    reportSetUp(null)
  })
}
