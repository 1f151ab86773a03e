// The dialog that says how many turns will go and asks before they do. Editing puts its fields inside it.
import { Button, Modal } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h, useEffect, useRef, useState } from 'react'

/**
 * @typedef {object} Props
 * @property {import('./recall.js').Recall} recall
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
  const [opener] = useState(() => /** @type {HTMLElement | null} */ (document.activeElement))
  useEffect(() => {
    const first = body.current?.closest('[role=dialog]')?.querySelector('[data-modal-autofocus]')
    if (first instanceof HTMLElement) first.focus()
    return () => opener?.focus()
  }, [opener])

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
  function onKeyDown({ key, ctrlKey, metaKey, nativeEvent }) {
    if (key === 'Enter' && (ctrlKey || metaKey) && !nativeEvent.isComposing) submit()
  }

  const extent = turns === undefined ? !problem && t('counting') : t(turns === 1 ? 'oneTurnGoes' : 'turnsGo', { count: turns })
  return h(Modal, {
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
  }, h('div', { className: 'dcg-body', ref: body, onKeyDown },
    children,
    h('div', null, h('p', { 'aria-live': 'polite' }, extent), h('p', { className: 'dcg-note' }, t('erasesNothing'))),
    problem && h('p', { className: 'dcg-problem', role: 'alert' }, problem)))
}
