import { memo } from 'react'

/**
 * Wraps an entry of the composer's dock. DSH gives those new props for every streamed token, and ours need only the
 * session, the language and DSH's hooks.
 * @param {import('react').FunctionComponent<any>} Entry
 */
export const ignoringTokens = (Entry) => memo(Entry, (before, after) => before.sessionId === after.sessionId && before.t === after.t)
