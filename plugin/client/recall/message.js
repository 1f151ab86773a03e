// The buttons on a message that the user sent. DSH has no slot for them, so its renderer is wrapped.
import { Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h, useLayoutEffect, useMemo, useRef } from 'react'
import { createPortal } from 'react-dom'
import { RECALLS } from '../../recall/placeholder.js'
import { KeptDraft } from '../edit/offers.js'
import { isSupported, reportMissing } from '../features.js'
import { icon } from '../icon.js'
import { wrapRenderer } from '../wrap-renderer.js'
import { isSubagent } from './marker.js'

/**
 * @import { Context } from '../../compat.js'
 * @import { Recall } from './service.js'
 */

const ICONS = /** @type {const} */ ({ edit: 'Edit', recall: 'Recall', summarized: 'Info' })

/** @type {(ctx: Context, recall: Recall) => void} */
export function addMessageButtons(ctx, recall) {
  for (const key of ['user', 'steering']) {
    wrapRenderer(ctx, key, (Stock) => (row) => h(Message, { recall, row }, h(Stock, row)), (need) => reportMissing('recall', need))
  }
}

/** @param {{recall: Recall, row: any, children?: import('react').ReactNode}} props */
function Message({ recall, row, children }) {
  const { ctx, t, dialog } = recall
  const { sessionId } = row
  const { seq, content } = row.node.data
  const isSummarized = row.useProjection?.(RECALLS, (/** @type {{summarized: number[]} | undefined} */ view) => view?.summarized.includes(seq))

  const frame = useRef(/** @type {HTMLDivElement | null} */ (null))
  const isAvailable = recall.useAvailable()
  // The element that holds our buttons, in DSH's row of actions.
  const seat = useMemo(() => (isAvailable && canRecall(ctx, row) ? Object.assign(document.createElement('span'), { className: 'dcg-actions' }) : null), [isAvailable])
  useLayoutEffect(() => () => seat?.remove(), [seat])
  // The wrapped renderer may have drawn its own buttons anew, and ours have then gone with the old ones.
  useLayoutEffect(() => {
    if (seat && !seat.isConnected && frame.current) placeSeat(seat, frame.current)
  })

  /** @param {keyof typeof ICONS} kind */
  const opens = (kind) => () => dialog.set({ kind, sessionId, seq, messageId: row.node.id, content })
  /** @param {keyof typeof ICONS} kind */
  const button = (kind) => h(Tooltip, { key: kind, label: t(kind), side: 'bottom' },
    h('button', { type: 'button', className: 'dcg-button', 'aria-label': t(kind), onClick: opens(kind) }, icon(ICONS[kind])))

  return h('div', { className: 'dcg-message', ref: frame },
    seat && h(KeptDraft, { recall, row, onOpen: opens('edit') }),
    children,
    seat && createPortal(isSummarized ? button('summarized') : [isSupported(ctx, 'recall-edit') && button('edit'), button('recall')], seat))
}

/**
 * No buttons are offered where a recall would be refused whatever the user did, or where its turns could not be hidden.
 * @type {(ctx: Context, row: any) => boolean}
 */
function canRecall(ctx, row) {
  const { seq, content } = row.node.data
  const isKnownRow = typeof row.sessionId === 'string' && typeof seq === 'number' && Array.isArray(content) && row.useProjection
  if (!isKnownRow) reportMissing('recall', "a user row's sessionId, seq, content and useProjection")
  return Boolean(isKnownRow) && !isSubagent(ctx, row.sessionId) && isSupported(ctx, 'recall')
}

/**
 * Our buttons go before DSH's own, so that Copy does not move from under the pointer when they appear. DSH marks its row of
 * actions with `data-clock`. Another plugin's renderer may have none.
 * @type {(seat: HTMLElement, frame: HTMLElement) => void}
 */
function placeSeat(seat, frame) {
  const firstAction = frame.querySelector('[data-clock] > button')
  if (firstAction) firstAction.before(seat)
  else frame.append(seat)
}
