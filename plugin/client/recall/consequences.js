// What a recall would do, which both dialogs show before the user confirms.
import { createElement as h } from 'react'
import { en } from './strings.js'

/**
 * @import { Preview } from '../../recall/protocol.js'
 * @import { Translate } from './strings.js'
 */

/** @param {{t: Translate, preview: Preview | undefined}} props */
export function Consequences({ t, preview }) {
  /** @type {(heading: string, lines: string[], className?: string) => import('react').ReactNode} */
  const list = (heading, lines, className) => lines.length > 0 && h('div', { className },
    h('p', null, heading),
    h('ul', null, lines.map((line, at) => h('li', { key: at }, line))))

  return h('div', { className: 'dcg-consequences', 'aria-live': 'polite' },
    h('div', null,
      preview && h('p', null, wordExtent(t, preview.turns)),
      h('p', { className: 'dcg-note' }, t('erasesNothing'))),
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
function wordRevert(t, { kind, active, count, objective }) {
  switch (kind) {
    case 'planMode':
      return t(active ? 'reverts.planModeOn' : 'reverts.planModeOff')
    case 'todos':
      return t(count === 0 ? 'reverts.noTodos' : 'reverts.todos', { count })
    case 'goal':
      return objective === null ? t('reverts.noGoal') : t('reverts.goal', { objective: shorten(objective) })
    case 'title':
      return t('reverts.title')
    default:
      return kind
  }
}
