import * as primitives from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h } from 'react'

/** DSH has no arrow that turns back. */
const RecallIcon = (/** @type {{className?: string}} */ props) => h('svg', { ...props, viewBox: '0 0 16 16', 'aria-hidden': true, fill: 'none', stroke: 'currentColor' },
  h('path', { d: 'M5.2 2.3L1.9 5.6l3.3 3.3M2.2 5.6h7.9a4 4 0 0 1 0 8H6' }))

const ICONS = {
  recall: RecallIcon,
  edit: primitives.IconEditOutlineRegular,
  add: primitives.IconPlusOutlineRegular,
  close: primitives.IconCloseOutlineRegular,
  shield: primitives.IconShieldOutlineRegular,
  clock: primitives.IconClockOutlineRegular,
  info: primitives.IconInfoOutlineRegular,
  warning: primitives.IconWarningOutlineRegular,
}

/**
 * DSH has renamed its icons before. One that is gone costs only its picture.
 * @param {keyof typeof ICONS} name
 */
export const icon = (name) => h(ICONS[name] ?? 'span', { className: 'dcg-icon' })
