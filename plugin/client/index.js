// The web client, for both rows: the guard's notice, and recall. `npm run build:client` bundles it into ../client.js.
import { addCommandRow } from './command.js'
import { defineRow } from './compat.js'
import { addMarker, markerRow } from './marker.js'
import { addMessageButtons } from './message.js'
import { addNotice } from './notice.js'
import { recallService } from './recall.js'
import { NAMESPACE, en, zh } from './strings.js'
import css from './style.css'

/** @import { Context } from '../compat.js' */

/** @param {Context} root */
export function apply(root) {
  // DSH shows no page at all if a plugin throws or waits for a service. Children that do so only lose their feature.
  root.inject(['slots', 'locale', 'connection'], (/** @type {Context} */ ctx) => {
    ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }))
    ctx.effect(() => {
      const style = Object.assign(document.createElement('style'), { textContent: css })
      document.head.append(style)
      return () => style.remove()
    })
    addNotice(ctx)
    addCommandRow(ctx)
    // No buttons without the marker, or the page would go on showing what the model no longer sees.
    defineRow(ctx, markerRow, (chat) => {
      const recall = recallService(chat)
      addMarker(chat, recall)
      addMessageButtons(chat, recall)
    })
  })
}
