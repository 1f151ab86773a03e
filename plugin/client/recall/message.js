// The two buttons on a message that the user sent.
import { Button, Modal, Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h, useLayoutEffect, useRef, useState } from 'react'
import { createPortal } from 'react-dom'
import { CHAT_ROWS } from '../compat.js'
import { Dialog } from './dialog.js'
import { Editor } from './editor.js'
import { icon } from '../icon.js'
import { NAMESPACE } from './strings.js'

/**
 * @import { Context } from '../../compat.js'
 * @import { Recall } from './service.js'
 */

// The lowest renders and a tie throws, so keep clear of the round numbers that other plugins take.
const PRIORITY = -7.31

/**
 * User messages have no slot for actions, so wrap whichever renderer would draw them otherwise.
 * @type {(ctx: Context, recall: Recall) => void}
 */
export function addMessageButtons(ctx, recall) {
  if (![Button, Modal, Tooltip, ctx.slots.entries, ctx.slots.subscribe].every(Boolean)) return
  for (const key of ['user', 'steering']) {
    ctx.slots.inject(CHAT_ROWS, () => {
      /** @type {any} */
      let inner
      /** @type {(() => void) | undefined} */
      let unwrap
      function wrap() {
        const next = ctx.slots.entries(CHAT_ROWS).find((/** @type {any} */ { options }) => options.key === key && (options.priority ?? 0) > PRIORITY)
        if (next === inner) return
        inner = next
        unwrap?.()
        unwrap = undefined
        // Only its own entry may render a renderer's child slots. Better no buttons than a broken message.
        if (!next || next.children) return
        const { component, locale = NAMESPACE, inject, store } = next
        const Wrapped = (/** @type {any} */ row) => h(Message, { recall, row }, h(component, row))
        unwrap = ctx.slots.register({ name: CHAT_ROWS, key, priority: PRIORITY, locale, inject, store }, Wrapped)
      }
      wrap()
      const unsubscribe = ctx.slots.subscribe(CHAT_ROWS, wrap)
      return () => {
        unsubscribe()
        unwrap?.()
      }
    })
  }
}

/** @param {{recall: Recall, row: any, children?: import('react').ReactNode}} props */
function Message({ recall, row, children }) {
  const enabled = recall.useEnabled()
  const [open, setOpen] = useState(/** @type {'edit' | 'recall' | null} */ (null))
  // Kept here so that a stray Escape or click outside the dialog does not lose it.
  const [draft, setDraft] = useState(/** @type {import('./editor.js').Draft | null} */ (null))

  // The buttons go before the host's last one, Copy, so that it does not move from under the pointer when they appear.
  const frame = useRef(/** @type {HTMLDivElement | null} */ (null))
  const [seat] = useState(() => Object.assign(document.createElement('span'), { className: 'dcg-actions' }))
  useLayoutEffect(() => {
    if (!enabled) return seat.remove()
    if (seat.isConnected) return
    const copy = [...frame.current?.querySelectorAll('button') ?? []].at(-1)
    if (copy) copy.before(seat)
    else frame.current?.append(seat)
  })

  const buttons = /** @type {const} */ (['edit', 'recall']).map((action) =>
    h(Tooltip, { key: action, label: recall.t(action), side: 'bottom' },
      h('button', { type: 'button', className: 'dcg-button', 'aria-label': recall.t(action), onClick: () => setOpen(action) }, icon(action))))

  const dialog = { recall, row, onClose: () => setOpen(null) }
  return h('div', { className: 'dcg-message', ref: frame },
    children,
    createPortal(buttons, seat),
    open === 'recall' && h(Dialog, { ...dialog, title: 'recallTitle', confirm: 'recall', request: async () => ({ action: 'recall' }) }),
    open === 'edit' && h(Editor, { ...dialog, draft, setDraft }))
}
