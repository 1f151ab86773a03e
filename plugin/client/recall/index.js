// Recall and edit in the page: the buttons on a message, their dialogs, and the marker that hides recalled turns.
import { defineRow } from '../compat.js'
import { addStyles } from '../styles.js'
import { addMarker, markerRow } from './marker.js'
import { addMessageButtons } from './message.js'
import { recallService } from './service.js'
import { NAMESPACE, en, zh } from './strings.js'
import css from './style.css'

/** @param {import('../../compat.js').Context} ctx */
export function addRecall(ctx) {
  ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }))
  addStyles(ctx, css)
  // No buttons without the marker, or the page would go on showing what the model no longer sees.
  defineRow(ctx, markerRow, (chat) => {
    const recall = recallService(chat)
    addMarker(chat, recall)
    addMessageButtons(chat, recall)
  })
}
