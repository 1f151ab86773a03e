// What the page shows of the guard's state: the notice, and the row of `/channel-guard`.
import { addStyles } from '../styles.js'
import { addCommandRow } from './command.js'
import { addNotice } from './notice.js'
import { NAMESPACE, en, zh } from './strings.js'
import css from './style.css'

/** @param {import('../../compat.js').Context} ctx */
export function addGuard(ctx) {
  ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }))
  addStyles(ctx, css)
  addNotice(ctx)
  addCommandRow(ctx)
}
