// The parts that the card and the notice share: a problem in words, and the buttons that copy or act.
import { Button, writeClipboard } from '@deepseek-ai/dsh-client-ui-primitives'
import { Fragment, createElement as h, useEffect, useState } from 'react'

/**
 * @import { GuardState } from '../../host/state.js'
 * @import { Status } from './status.js'
 * @import { Translate } from '../../wording/strings.js'
 */

const COPIED_FOR_MS = 2000

/**
 * What follows a problem's title.
 * @param {{words: import('../../wording/problems.js').ProblemWords, t: Translate}} props
 */
export function Advice({ words: { sentences, wayBack }, t }) {
  return h('div', { className: 'dcg-advice' },
    h('p', null, sentences.join(t('sentenceSeparator'))),
    wayBack && h('code', { className: 'dcg-code' }, wayBack.command),
    wayBack && h('p', { className: 'dcg-in-desktop' }, wayBack.inDesktop))
}

/** @param {{label: string, text: string, hint?: string, t: Translate}} props */
export function CopyButton({ label, text, hint, t }) {
  const [result, setResult] = useState(/** @type {'copied' | 'refused' | null} */ (null))
  useEffect(() => {
    if (result !== 'copied') return undefined
    const timer = setTimeout(() => setResult(null), COPIED_FOR_MS)
    return () => clearTimeout(timer)
  }, [result])

  const copy = async () => setResult(await writeClipboard(text) ? 'copied' : 'refused')
  return h(Fragment, null,
    h(Button, { variant: 'outline', size: 'sm', title: hint, onClick: copy, 'aria-live': 'polite' }, result === 'copied' ? t('copied') : label),
    result === 'refused' && h('div', { className: 'dcg-by-hand' }, h('p', null, t('copyByHand')), h('code', { className: 'dcg-code' }, text)))
}

/**
 * Copies the whole state, which holds versions, codes and error messages but nothing of any conversation.
 * @param {{state: GuardState, failure?: string, t: Translate}} props `failure` is why the user's last action failed.
 */
export function ReportButton({ state, failure, t }) {
  const report = JSON.stringify({ ...state, failure, browser: navigator.userAgent }, null, 2)
  return h(CopyButton, { label: t('copyReport'), hint: t('reportHint'), text: `Channel Guard report\n\`\`\`json\n${report}\n\`\`\`\n`, t })
}

/**
 * A hook for turning the guard on or off. `failure` is the English reason why the last try failed.
 * @param {Status} status
 */
export function useSwitch(status) {
  const [{ pending, failure }, setProgress] = useState(/** @type {{pending?: boolean, failure?: string}} */ ({}))

  /** @param {'apply' | 'restore'} endpoint */
  async function run(endpoint) {
    if (pending) return
    setProgress({ pending: true })
    try {
      await status.request(endpoint, {})
      setProgress({})
    } catch (error) {
      setProgress({ failure: /** @type {Error} */ (error).message })
    }
  }
  return { pending, failure, run }
}

/**
 * It is never `disabled`, which would drop the keyboard's focus while it works.
 * @param {{label: string, pending?: boolean, primary: boolean, onClick: () => void, t: Translate}} props
 */
export function SwitchButton({ label, pending, primary, onClick, t }) {
  return h(Button, { variant: primary ? 'primary' : 'outline', size: 'sm', 'aria-disabled': pending, onClick }, pending ? t('working') : label)
}
