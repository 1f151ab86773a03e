// DSH renames its icons between versions, so these few are our own.
import { createElement as h } from 'react'

const paths = {
  edit: 'M2.2 13.8l.7-3.2 8-8a1.4 1.4 0 0 1 2 0l.5.5a1.4 1.4 0 0 1 0 2l-8 8zM9.7 3.8l2.5 2.5',
  recall: 'M5.2 2.3L1.9 5.6l3.3 3.3M2.2 5.6h7.9a4 4 0 0 1 0 8H6',
  add: 'M8 2.5v11M2.5 8h11',
  close: 'M4 4l8 8M12 4l-8 8',
  check: 'M3.2 8.4l3.2 3.2 6.4-7',
  dash: 'M4 8h8',
  shield: 'M8 1.6l5.3 1.9v4.2c0 3-2.1 5.4-5.3 6.7-3.2-1.3-5.3-3.7-5.3-6.7V3.5zM5.7 7.9l1.7 1.7 3-3.3',
  shieldOff: 'M8 1.6l5.3 1.9v4.2c0 3-2.1 5.4-5.3 6.7-3.2-1.3-5.3-3.7-5.3-6.7V3.5zM5.8 7.7h4.4',
  clock: 'M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM8 4.6V8l2.3 1.5',
  info: 'M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM8 7.4v3.8M8 4.8v.1',
  warning: 'M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM8 4.8v3.8M8 11.1v.1',
}

/** @param {keyof typeof paths} name */
export function icon(name) {
  return h('svg', { className: 'dcg-icon', viewBox: '0 0 16 16', 'aria-hidden': true }, h('path', { d: paths[name] }))
}
