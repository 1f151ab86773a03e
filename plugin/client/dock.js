import { memo } from 'react'
import { COMPOSER_DOCK, fillSlot } from './compat.js'

/**
 * Adds an entry above the composer. DSH gives those new props for every streamed token, and ours need only the
 * session, the language and DSH's hooks.
 * @type {(ctx: import('../compat.js').Context, entry: {id: string, order?: number}, Entry: import('react').FunctionComponent<any>) => void}
 */
export function fillDock(ctx, entry, Entry) {
  fillSlot(ctx, { name: COMPOSER_DOCK, ...entry }, memo(Entry, (before, after) => before.sessionId === after.sessionId && before.t === after.t))
}
