import * as primitives from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h } from 'react'

/** DSH has no arrow that turns back. */
const RecallIcon = (/** @type {{className?: string}} */ props) => h('svg', { ...props, viewBox: '0 0 16 16', 'aria-hidden': true, fill: 'none', stroke: 'currentColor' },
  h('path', { d: 'M5.2 2.3L1.9 5.6l3.3 3.3M2.2 5.6h7.9a4 4 0 0 1 0 8H6' }))

/**
 * DSH has renamed its icons before. One that is gone costs only its picture.
 * @param {'Recall' | 'Edit' | 'Plus' | 'Close' | 'Shield' | 'Clock' | 'Info' | 'Warning'} name
 */
export const icon = (name) => h(name === 'Recall' ? RecallIcon : primitives[`Icon${name}OutlineRegular`] ?? 'span', { className: 'dcg-icon' })
