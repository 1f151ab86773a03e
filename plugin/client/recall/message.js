// The buttons on a message that the user sent. DSH has no slot for them, so its renderer is wrapped.
import { Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h, useLayoutEffect, useRef, useState } from 'react'
import { createPortal } from 'react-dom'
import { RECALLS } from '../../recall/placeholder.js'
import { KeptDraft } from '../edit/offers.js'
import { isSupported, missingReporter } from '../features.js'
import { icon } from '../icon.js'
import { wrapRenderer } from '../wrap-renderer.js'
import { isSubagent } from './marker.js'

/**
 * @import { Context } from '../../compat.js'
 * @import { Recall } from './service.js'
 */

const reportRow = missingReporter('recall')

/** @type {(ctx: Context, recall: Recall) => void} */
export function addMessageButtons(ctx, recall) {
  for (const key of ['user', 'steering']) {
    wrapRenderer(ctx, { key, wrap: (Stock) => (row) => h(Message, { recall, row }, h(Stock, row)), onProblem: missingReporter('recall') })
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
  const [seat, setSeat] = useState(/** @type {HTMLElement | null} */ (null))
  useLayoutEffect(() => {
    if (!isAvailable || !frame.current || !canRecall(ctx, row)) return
    const element = Object.assign(document.createElement('span'), { className: 'dcg-actions' })
    setSeat(element)
    return () => {
      element.remove()
      setSeat(null)
    }
  }, [isAvailable])
  // The wrapped renderer may have drawn its own buttons anew, and ours have then gone with the old ones.
  useLayoutEffect(() => {
    if (isAvailable && seat && !seat.isConnected && frame.current) placeSeat(seat, frame.current)
  })

  /** @type {(kind: 'edit' | 'recall' | 'summarized') => (event: import('react').MouseEvent<HTMLElement>) => void} */
  const opens = (kind) => (event) => dialog.set({ kind, sessionId, seq, messageId: row.node.id, content, opener: event.currentTarget })
  /** @param {'edit' | 'recall' | 'summarized'} kind */
  const button = (kind) => h(Tooltip, { key: kind, label: t(kind), side: 'bottom' },
    h('button', { type: 'button', className: 'dcg-button', 'aria-label': t(kind), onClick: opens(kind) }, icon(kind === 'summarized' ? 'info' : kind)))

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
  if (!isKnownRow) reportRow("a user row's sessionId, seq, content and useProjection")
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
