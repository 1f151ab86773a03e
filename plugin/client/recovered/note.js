// The small row under a damaged reply: a mark that it was recovered, and a note for each tool call that never ran or for a missing answer.
import { createElement as h } from 'react'
import { icon } from '../icon.js'

/**
 * @import { SessionEvent } from '../../compat.js'
 * @import { Recovery } from '../../recovered/reply.js'
 */

export const NOTE_KIND = 'channel-guard-recovered'

/** Rows are ordered by `seq`, and DSH puts its own that follow a reply at 0.05 or more after it. */
const JUST_AFTER_REPLY = 0.01

/**
 * @param {WeakMap<SessionEvent, Recovery | undefined>} recoveries DSH builds the data of every step before any row, so this is filled in time.
 * @returns {import('../compat.js').RowKind}
 */
export function noteRow(recoveries) {
  return {
    kind: NOTE_KIND,
    on: 'assistant/message',
    id: (reply) => reply.surfaceOp === 'append' && String(reply.seq),
    view(reply, location) {
      const recovery = recoveries.get(reply)
      if (!recovery) return undefined
      const { recovered, lostCalls, hasNoAnswer } = recovery
      // DSH 0.2.x folds away the steps that lead up to a turn's answer, and the mark of such a step should go with it.
      const turnGoesOn = reply.data.message.content.some((/** @type {{type: string}} */ block) => block.type === 'tool-call')
      const foldsWithReply = turnGoesOn && lostCalls.length === 0
      return { anchorSeq: reply.seq + JUST_AFTER_REPLY, data: { recovered, lostCalls, hasNoAnswer }, ...(foldsWithReply && { location }) }
    },
  }
}

/** @param {{node: {data: Recovery}, t: import('./strings.js').Translate}} props */
export function Note({ node, t }) {
  const { recovered, lostCalls, hasNoAnswer } = node.data
  return h('div', { className: 'dcg-recovered' },
    recovered && h('p', { title: t('why') }, icon('shield'), t(`recovered.${recovered}`)),
    hasNoAnswer && h('p', null, icon('info'), t('noAnswer')),
    lostCalls.map((name, at) =>
      h('p', { key: at, className: 'dcg-lost-call' }, icon('warning'), name ? t('lostCall', { name }) : t('lostUnnamedCall'))))
}
