// The buttons on a message that the user sent. DSH has no slot for them, so its renderer is wrapped.
import { Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h, useLayoutEffect, useMemo, useRef, useState } from 'react'
import { createPortal } from 'react-dom'
import { canUseChat } from '../compat.js'
import { KeptDraft } from '../edit/offers.js'
import { isSupported, missingReporter } from '../features.js'
import { icon } from '../icon.js'
import { wrapRenderer } from '../wrap-renderer.js'
import { isBehindMarker } from './marker.js'

/**
 * @import { Context } from '../../compat.js'
 * @import { Recall } from './service.js'
 */

const reportRow = missingReporter('recall')

/** @type {(ctx: Context, recall: Recall) => void} */
export function addMessageButtons(ctx, recall) {
  for (const key of ['user', 'steering']) {
    wrapRenderer(ctx, { key, wrap: (Stock) => (row) => h(UnlessRecalled, { row }, h(Message, { recall, row }, h(Stock, row))), onProblem: missingReporter('recall') })
  }
}

/**
 * A message that is loaded after its marker will never be seen, and there may be thousands, so it is not drawn at all.
 * @param {{row: any, children?: import('react').ReactNode}} props
 */
function UnlessRecalled({ row, children }) {
  const { sessionId, node: { data: { seq } } } = row
  const isRecalled = useMemo(() => isBehindMarker(sessionId, seq), [sessionId, seq])
  return isRecalled ? null : children
}

/** @param {{recall: Recall, row: any, children?: import('react').ReactNode}} props */
function Message({ recall, row, children }) {
  const { ctx, t, dialog, overviews } = recall
  const { sessionId } = row
  const { seq, content } = row.node.data
  const isSummarized = overviews.use(sessionId, ({ summarized }) => summarized.has(seq))

  const frame = useRef(/** @type {HTMLDivElement | null} */ (null))
  const isAvailable = recall.useAvailable()
  const [seat, setSeat] = useState(/** @type {HTMLElement | null} */ (null))
  useLayoutEffect(() => {
    if (!isAvailable || !frame.current || !canRecall(ctx, row, frame.current)) return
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
  const opens = (kind) => (event) => dialog.set({ kind, sessionId, seq, content, row, opener: event.currentTarget })
  /** @param {'edit' | 'recall' | 'summarized'} kind */
  const button = (kind) => h(Tooltip, { key: kind, label: t(kind), side: 'bottom' },
    h('button', { type: 'button', className: 'dcg-button', 'aria-label': t(kind), onClick: opens(kind) }, icon(kind === 'summarized' ? 'info' : kind)))

  return h('div', { className: 'dcg-message', ref: frame },
    seat && h(KeptDraft, { recall, row, onOpen: opens('edit') }),
    children,
    seat && createPortal(isSummarized ? button('summarized') : [button('edit'), button('recall')], seat))
}

/**
 * No buttons are offered where a recall would be refused whatever the user did, or where its turns could not be hidden.
 * @type {(ctx: Context, row: any, frame: HTMLElement) => boolean}
 */
function canRecall(ctx, row, frame) {
  const isSubagent = Boolean(ctx.get('sessions')?.binding?.(row.sessionId)?.session.getSnapshot?.().subagent)
  const lack = whatRowLacks(row, frame)
  if (lack) reportRow(lack)
  return !isSubagent && !lack && isSupported(ctx, 'recall')
}

/** @type {(row: any, frame: HTMLElement) => string | undefined} */
function whatRowLacks(row, frame) {
  const { seq, content } = row.node.data
  if (typeof row.sessionId !== 'string' || typeof seq !== 'number' || !Array.isArray(content)) return "a user row's sessionId, seq and content"
  if (!canUseChat(row)) return 'useChat'
  if (!frame.closest('[data-chat-flow] [data-chat-flow-key]')) return 'the attributes data-chat-flow and data-chat-flow-key'
}

/**
 * Our buttons go before DSH's own, so that Copy does not move from under the pointer when they appear. Current hosts mark
 * the row of actions with `data-clock`. On early ones Copy is the message's last button.
 * @type {(seat: HTMLElement, frame: HTMLElement) => void}
 */
function placeSeat(seat, frame) {
  const firstAction = frame.querySelector('[data-clock] > button') ?? [...frame.querySelectorAll('button:not(.dcg-link)')].at(-1)
  if (firstAction) firstAction.before(seat)
  else frame.append(seat)
}
