// The frame of recall's dialogs: their layout, their keys and their focus.
import { Button, Modal } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h, useEffect, useRef } from 'react'

/**
 * @typedef {object} Props
 * @property {import('./strings.js').Translate} t
 * @property {string} title
 * @property {boolean} [hasFields] The dialog is wide, and one of its fields takes the focus in place of Cancel.
 * @property {import('react').ReactNode} [status] Stands above the buttons, where it cannot scroll out of sight.
 * @property {{label: string, onPress: () => void}} cancel
 * @property {{label: string, onPress: () => void, disabled: boolean}} [confirm]
 * @property {() => void} onClose Called for Escape, the cross and a click outside.
 * @property {import('react').ReactNode} [children]
 */

/**
 * A hook that hears an event before DSH does, wherever the focus is. A click on a dialog's text leaves it on the body.
 * @template {keyof WindowEventMap} Type
 * @param {Type} type
 * @param {(event: WindowEventMap[Type]) => void} listener
 */
export function useWindowEvent(type, listener) {
  useEffect(() => {
    addEventListener(type, listener, true)
    return () => removeEventListener(type, listener, true)
  })
}

/** @param {Props} props */
export function Dialog({ t, title, hasFields, status, cancel, confirm, onClose, children }) {
  const body = useRef(/** @type {HTMLDivElement | null} */ (null))
  const frame = () => body.current?.closest('[role=dialog]')

  // DSH moves the focus into a dialog when it opens, but a control that is removed or disabled drops it.
  useEffect(() => {
    const hasFocus = document.activeElement?.matches('[role=dialog], [role=dialog] :not(:disabled)')
    if (!hasFocus) /** @type {HTMLElement | null | undefined} */ (frame()?.querySelector('[data-modal-autofocus]'))?.focus()
  })

  useWindowEvent('keydown', (event) => {
    // Safari sends the key that ends a composition after its end, with this code.
    const belongsToInputMethod = event.isComposing || event.keyCode === 229
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey) || belongsToInputMethod) return
    event.preventDefault()
    event.stopPropagation()
    if (confirm && !confirm.disabled) confirm.onPress()
  })

  // The second half of a double click on the button that opens the dialog lands on the backdrop, which would close it.
  useWindowEvent('click', (event) => {
    const isOutside = !frame()?.contains(/** @type {Node} */ (event.target))
    if (event.detail > 1 && isOutside) event.stopPropagation()
  })

  const autofocus = hasFields ? {} : { 'data-modal-autofocus': '' }
  return h(Modal, {
    open: true,
    title,
    closeLabel: t('close'),
    className: hasFields ? 'dcg-dialog dcg-wide' : 'dcg-dialog',
    contentClassName: 'dcg-scroll',
    onClose,
    footer: h('div', { className: 'dcg-footer' },
      status,
      h(Button, { variant: 'outline', onClick: cancel.onPress, ...autofocus }, cancel.label),
      confirm && h(Button, { variant: 'primary', disabled: confirm.disabled, onClick: confirm.onPress }, confirm.label)),
  }, h('div', { className: 'dcg-body', ref: body }, children))
}
