// The notes under a turn. They stand in DSH's own footer of the turn, which is never folded away.
import { MarkdownText, StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h, useMemo } from 'react'
import { CopyButton } from '../copy-button.js'
import { icon } from '../icon.js'
import { en } from './strings.js'

/**
 * @import { Ending, findingsIn } from './findings.js'
 * @import { Translate } from './strings.js'
 */

/** @param {ReturnType<typeof findingsIn> & {t: Translate}} props */
export function Notes({ recovered, lostCalls, hasNoAnswer, endings, bestAttempt, t }) {
  const notes = [
    bestAttempt && h(BestAttempt, { ...bestAttempt, t }),
    recovered && h('p', { className: 'dcg-mark', title: t('why') }, icon('Shield'), t(`recovered.${recovered}`)),
    hasNoAnswer && h('p', { className: 'dcg-mark' }, icon('Info'), t('noAnswer')),
    ...lostCalls.map((name) => h('p', null, h(StateDot, { state: 'warning' }), name ? t('lostCall', { name }) : t('lostUnnamedCall'))),
    ...endings.map((ending) => h(EndingNote, { ...ending, t })),
  ]
  return notes.some(Boolean) ? h('div', { className: 'dcg-notes' }, ...notes) : null
}

/** @param {Ending & {t: Translate}} props */
function EndingNote({ cause, detail, isKept, t }) {
  // A later release may have stored a cause that this one does not know.
  const known = /** @type {'other'} */ (Object.hasOwn(en, `ending.${cause}`) ? cause : 'other')
  return h('p', { role: 'status', 'data-kept': isKept },
    h(StateDot, { state: isKept ? 'warning' : 'error' }),
    h('span', null,
      h('strong', null, t(isKept ? 'stoppedEarly' : 'failed')),
      t(`ending.${known}`),
      detail && h('span', { className: 'dcg-detail' }, t(cause === 'loop' ? 'repeated' : 'detail', { detail }))))
}

/**
 * A mere thought starts folded, as DSH's own do.
 * @param {{answer: string, thought: string, t: Translate}} props
 */
function BestAttempt({ answer, thought, t }) {
  const labels = useMemo(() => markdownLabels(t), [t])
  const text = answer || thought
  return h('details', { className: 'dcg-attempt', open: Boolean(answer) },
    h('summary', null, t(answer ? 'attempt.answer' : 'attempt.thought')),
    h(MarkdownText, { text, labels }),
    h('div', { className: 'dcg-buttons' }, h(CopyButton, { label: t('copyAttempt'), text, t })))
}

/** @param {(key: any) => string} t It falls back on DSH's common strings, which these are. */
const markdownLabels = (t) => ({
  code: {
    copyLabel: t('copy'),
    copiedLabel: t('copied'),
    toolbarLabels: { codeLabel: t('codeBlock.title'), wrapLabel: t('codeBlock.wrap'), unwrapLabel: t('codeBlock.unwrap') },
  },
  footnotes: t('markdown.footnotes'),
})
