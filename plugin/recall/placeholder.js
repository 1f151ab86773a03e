// The one event that a recall stores, shared with the web client. docs/recall-internals.md specifies it.

// The format number is part of the id because DSH allows no key of ours anywhere else.
const ID_PREFIX = 'channel-guard-recall-1-'

/** Providers refuse an empty message, so a message with nothing to say has a zero-width space. */
export const NO_TEXT = [{ type: 'text', text: '\u200b' }]

/** @param {string} requestId The id of the request that made the recall. */
export const placeholderId = (requestId) => ID_PREFIX + requestId

/**
 * The message that stands in for recalled ones. It has no `seq` in it: DSH renumbers events when it migrates a log, and would
 * not know to renumber ours.
 * @param {string} requestId
 * @param {object} source
 */
export function placeholder(requestId, source) {
  return { id: placeholderId(requestId), role: 'user', content: NO_TEXT, source }
}

/** @param {import('../compat.js').SessionEvent | undefined} event */
export function isPlaceholder(event) {
  return event?.type === 'user/message' && event.surfaceOp?.op === 'replace' && String(event.data.id).startsWith(ID_PREFIX)
}
