// Shows the answers that Subscriptions stored inside a thought, and the reverse. It writes nothing and asks the host nothing.
import { CHAT_ROWS, defineRow } from '../compat.js'
import { missingReporter } from '../features.js'
import { addStyles } from '../styles.js'
import { NOTE_KIND, Note, noteRow } from './note.js'
import { canCorrect, correctReplies, findReplyDefinition } from './replies.js'
import { NAMESPACE, en, zh } from './strings.js'
import css from './style.css'

/** @import { Context } from '../../compat.js' */

/** @param {Context} ctx */
export function addRecovered(ctx) {
  // This stands until the last step has been reached, so that a DSH on which any step throws is reported too.
  const reportMissing = missingReporter('recovered')
  reportMissing("a way to add a row to the chat (see the browser's console)")

  ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }))
  addStyles(ctx, css)

  const recoveries = new WeakMap()
  /** @param {object} definition One that cannot be corrected is left alone, and features.js reports it. */
  const correct = (definition) => (canCorrect(definition) ? correctReplies(definition, recoveries, reportMissing) : undefined)

  // Adding or removing a kind of row makes DSH build every open chat anew, so what is on show follows at once.
  defineRow(ctx, noteRow(recoveries), (chat, definitions) => {
    chat.slots.inject(CHAT_ROWS, () => chat.slots.register({ name: CHAT_ROWS, key: NOTE_KIND, locale: NAMESPACE }, Note))
    chat.effect(() => followReplyDefinition(definitions, correct))
    reportMissing(null)
  })
}

/**
 * Calls `use` for DSH's definition of replies, which may be registered after us or replaced while the page is open.
 * @param {any} definitions
 * @param {(definition: object) => (() => void) | undefined} use Returns how to undo itself.
 * @returns {() => void}
 */
function followReplyDefinition(definitions, use) {
  /** @type {object | undefined} */
  let current
  /** @type {(() => void) | undefined} */
  let undo
  function look() {
    const found = findReplyDefinition(definitions)
    if (found === current) return
    undo?.()
    current = found
    undo = found && use(found)
  }
  look()
  const unsubscribe = definitions.subscribe(look)
  return () => {
    unsubscribe()
    undo?.()
  }
}
