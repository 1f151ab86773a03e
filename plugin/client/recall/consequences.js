// What a recall would do, which both dialogs show before the user confirms.
import { Checkbox } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h } from 'react'
import { en } from './strings.js'

/**
 * @import { Preview } from '../../recall/protocol.js'
 * @import { Translate } from './strings.js'
 */

/**
 * @param {object} props
 * @param {Translate} props.t
 * @param {Preview | undefined} props.preview
 * @param {boolean} props.isBehind The session has turns that this page does not show.
 * @param {boolean} props.keepRunning
 * @param {(keepRunning: boolean) => void} props.setKeepRunning
 */
export function Consequences({ t, preview, isBehind, keepRunning, setKeepRunning }) {
  /** @type {(heading: import('react').ReactNode, lines: string[], className?: string) => import('react').ReactNode} */
  const list = (heading, lines, className) => lines.length > 0 && h('div', { className },
    h('p', null, heading),
    h('ul', null, lines.map((line, at) => h('li', { key: at }, line))))
  const stopRunning = h(Checkbox, { label: t('stopRunning'), checked: !keepRunning, onChange: (checked) => setKeepRunning(!checked) })

  return h('div', { className: 'dcg-consequences', 'aria-live': 'polite' },
    isBehind && h('p', { className: 'dcg-callout' }, t('behind', { text: shorten(preview?.last?.text ?? '') })),
    h('div', null,
      preview && h('p', null, wordExtent(t, preview.turns)),
      h('p', { className: 'dcg-note' }, t('erasesNothing'))),
    preview && list(stopRunning, preview.running.map((it) => wordOutlasting(t, it))),
    keepRunning && h('p', { className: 'dcg-callout' }, t('keepsRunning')),
    preview && list(t('outlasts'), preview.outlasts.map((it) => wordOutlasting(t, it)), 'dcg-outlasts'),
    preview && list(t('reverts'), preview.reverts.map((it) => wordRevert(t, it))))
}

/** @type {(t: Translate, turns: number) => string} */
function wordExtent(t, turns) {
  if (turns === 0) return t('noTurnGoes')
  return turns === 1 ? t('oneTurnGoes') : t('turnsGo', { count: turns })
}

/** Enough of a command or a goal to know it by. */
const LONGEST_LABEL = 80

/** @param {string} label */
function shorten(label) {
  const characters = [...label]
  return characters.length > LONGEST_LABEL ? `${characters.slice(0, LONGEST_LABEL).join('')}…` : label
}

/** @type {(t: Translate, outlasting: {kind: string, label: string}) => string} */
function wordOutlasting(t, { kind, label }) {
  const key = /** @type {keyof typeof en} */ (`outlasts.${kind}`)
  const what = t(key in en ? key : 'outlasts.other')
  return label ? t('labelled', { what, label: shorten(label) }) : what
}

/** @type {(t: Translate, revert: {kind: string} & Record<string, any>) => string} */
function wordRevert(t, { kind, active, count, objective, path }) {
  switch (kind) {
    case 'planMode':
      return t(active ? 'reverts.planModeOn' : 'reverts.planModeOff')
    case 'todos':
      return t(count === 0 ? 'reverts.noTodos' : 'reverts.todos', { count })
    case 'goal':
      return objective === null ? t('reverts.noGoal') : t('reverts.goal', { objective: shorten(objective) })
    case 'workingDirectory':
      return t('reverts.workingDirectory', { path })
    case 'title':
      return t('reverts.title')
    default:
      return kind
  }
}
