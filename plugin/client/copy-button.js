import { Button, writeClipboard } from '@deepseek-ai/dsh-client-ui-primitives'
import { Fragment, createElement as h, useEffect, useState } from 'react'

const COPIED_FOR_MS = 2000

/**
 * Copies `text`, or shows it to be copied by hand where the browser refuses. It belongs in a `.dcg-buttons`.
 * @param {{label: string, text: string, hint?: string, t: (key: 'copied' | 'copyByHand') => string}} props
 */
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
