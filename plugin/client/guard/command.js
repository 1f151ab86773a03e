// A row for `/channel-guard`. DSH leaves a new session on its welcome page while it holds only command rows, which would hide the answer.
import { createElement as h } from 'react'
import { CHAT_ROWS, defineRow } from '../compat.js'
import { NAMESPACE } from './strings.js'

/** @import { Context, SessionEvent } from '../../compat.js' */

const KIND = 'channel-guard-command'

/** @param {Context} ctx */
export function addCommandRow(ctx) {
  const row = {
    kind: KIND,
    on: 'command/run',
    id: (/** @type {SessionEvent} */ { data }) => data.name === 'channel-guard' && data.commandId,
    // Just above the host's row with the answer.
    view: (/** @type {SessionEvent} */ { seq, data }) => ({ anchorSeq: seq - 0.1, data: { line: `/${data.name}${data.args ?? ''}` } }),
  }
  const Line = (/** @type {any} */ { node }) => h('div', { className: 'dcg-marker' }, h('span', null, node.data.line))
  defineRow(ctx, row, (chat) => chat.slots.inject(CHAT_ROWS, () => chat.slots.register({ name: CHAT_ROWS, key: KIND, locale: NAMESPACE }, Line)))
}
