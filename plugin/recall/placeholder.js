// The one event that a recall stores, shared with the web client. docs/recall.md specifies it.

// The format number rides in the id because the host allows no key of ours anywhere else.
const ID_PREFIX = 'channel-guard-recall-1-'

/**
 * The message that stands in for recalled ones. Providers refuse an empty message, so it holds a zero-width space.
 * It holds no `seq`: the host renumbers events when it migrates a log, and would not know to renumber ours.
 * @param {object} source
 */
export function placeholder(source) {
  return { id: ID_PREFIX + crypto.randomUUID(), role: 'user', content: [{ type: 'text', text: '\u200b' }], source }
}

/** @param {import('../compat.js').SessionEvent | undefined} event */
export function isPlaceholder(event) {
  return event?.type === 'user/message' && event.surfaceOp?.op === 'replace' && String(event.data.id).startsWith(ID_PREFIX)
}
