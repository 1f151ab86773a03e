// The dialog that says how many turns will go and asks before they do. Editing puts its fields inside it.
import { Button, Modal } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h, useEffect, useRef, useState } from 'react'

/**
 * @typedef {object} Props
 * @property {import('./service.js').Recall} recall
 * @property {any} row The host's props for the message.
 * @property {'recallTitle' | 'edit'} title
 * @property {'recall' | 'resend'} confirm
 * @property {() => Promise<object>} request What to ask of the host on confirmation.
 * @property {() => void} onClose
 * @property {() => void} [onFinish] Called after Cancel or success, but not after Escape.
 * @property {import('react').ReactNode} [children]
 */

/** @param {Props} props */
export function Dialog({ recall: { t, ask }, row, title, confirm, request, onClose, onFinish, children }) {
  const { sessionId, node: { data: { seq } } } = row
  const [{ turns, problem, pending }, setState] = useState(/** @type {{turns?: number, problem?: string, pending?: boolean}} */ ({}))
  useEffect(() => void ask({ action: 'preview', sessionId, seq }).then(setState), [ask, sessionId, seq])

  // Early hosts leave the focus to the dialog's owner.
  const body = useRef(/** @type {HTMLDivElement | null} */ (null))
  const controls = (/** @type {string} */ selector) => /** @type {HTMLElement[]} */ ([...body.current?.closest('[role=dialog]')?.querySelectorAll(selector) ?? []])
  const [opener] = useState(() => /** @type {HTMLElement | null} */ (document.activeElement))
  useEffect(() => () => opener?.focus(), [opener])
  useEffect(() => {
    // A control that is removed or disabled drops the focus, and with it pasting and the keys below.
    const { activeElement } = document
    if (activeElement === opener || activeElement?.matches('body, :disabled')) controls('[data-modal-autofocus]')[0]?.focus()
  })

  function finish() {
    onFinish?.()
    onClose()
  }

  const ready = turns !== undefined && !pending
  async function submit() {
    if (!ready) return
    setState({ turns, pending: true })
    const outcome = await request().then(
      (fields) => ask({ ...fields, sessionId, seq, turns }),
      (error) => ({ problem: t('failed', { detail: error.message }) }),
    )
    if (outcome.problem) setState({ turns, ...outcome })
    else finish()
  }

  /** @param {import('react').KeyboardEvent} event */
  function onKeyDown(event) {
    const { key, ctrlKey, metaKey, shiftKey, nativeEvent } = event
    // Escape then only closes the input method's list, but the host would close the dialog.
    if (nativeEvent.isComposing) return event.stopPropagation()
    if (key === 'Enter' && (ctrlKey || metaKey)) {
      event.preventDefault()
      submit()
    }
    if (key !== 'Tab' || event.defaultPrevented) return
    const stops = controls(':is(button, textarea):enabled')
    if (shiftKey) stops.reverse()
    if (event.target !== stops.at(-1)) return
    event.preventDefault()
    stops[0].focus()
  }

  /**
   * The second half of a double click on our button lands on the backdrop.
   * @param {import('react').MouseEvent} event
   */
  function onClickCapture(event) {
    if (event.detail > 1 && !(/** @type {Element} */ (event.target).closest('[role=dialog]'))) event.stopPropagation()
  }

  const extent = turns === undefined ? !problem && t('counting') : t(turns === 1 ? 'oneTurnGoes' : 'turnsGo', { count: turns })
  // React bubbles events out of the dialog's portal, so this element hears the dialog and its backdrop.
  return h('div', { hidden: true, onKeyDown, onClickCapture }, h(Modal, {
    open: true,
    title: t(title),
    closeLabel: t('close'),
    className: children ? 'dcg-dialog dcg-wide' : 'dcg-dialog',
    contentClassName: 'dcg-scroll',
    onClose: () => pending || onClose(),
    footer: [
      h(Button, { key: 'cancel', variant: 'outline', disabled: pending, onClick: finish, ...(!children && { 'data-modal-autofocus': '' }) }, t('cancel')),
      h(Button, { key: 'confirm', variant: 'primary', disabled: !ready, onClick: submit }, t(confirm)),
    ],
  }, h('div', { className: 'dcg-body', ref: body },
    children,
    h('div', null, h('p', { 'aria-live': 'polite' }, extent), h('p', { className: 'dcg-note' }, t('erasesNothing'))),
    problem && h('p', { className: 'dcg-problem', role: 'alert' }, problem))))
}
