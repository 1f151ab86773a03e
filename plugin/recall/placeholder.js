// What a recall stores, shared with the web client. docs/plugin.md specifies it.

// The format number is part of the id because DSH allows no key of ours anywhere else.
const ID_PREFIX = 'channel-guard-recall-1-'

/** The session format that is known here. In another, an event of ours could make the log unloadable. */
export const SESSION_FORMAT = 4

/** How our messages are signed. A further key would make DSH refuse the log. */
export const SOURCE = { kind: 'plugin:dsh-channel-guard' }

/** The key under which DSH pushes projection.js's view of a session to the page. */
export const RECALLS = 'channelGuardRecalls'

/** Providers refuse an empty message, so a message with nothing to say has a zero-width space. */
export const NO_TEXT = [{ type: 'text', text: '\u200b' }]

/** @param {string} requestId The id of the request that made the recall. */
export const placeholderId = (requestId) => ID_PREFIX + requestId

/**
 * The message that stands in for recalled ones. It has no `seq` in it: DSH renumbers events when it migrates a log, and would
 * not know to renumber ours.
 * @param {string} requestId
 */
export const placeholder = (requestId) => ({ id: placeholderId(requestId), role: 'user', content: NO_TEXT, source: SOURCE })

/** @param {import('../compat.js').SessionEvent | undefined} event */
export function isPlaceholder(event) {
  return event?.type === 'user/message' && event.surfaceOp?.op === 'replace' && String(event.data.id).startsWith(ID_PREFIX)
}

const WITHDRAWAL_PREFIX = 'channel-guard-withdrawn-1-'

/**
 * A message that is put in a fork's inbox and taken out at once. It marks a log that has inherited a recalled prompt from the inbox.
 * @param {string} id
 */
export const withdrawal = (id) => ({ ...placeholder(id), id: WITHDRAWAL_PREFIX + id })

/** @param {import('../compat.js').SessionEvent} event */
export const isWithdrawal = ({ type, data }) => type === 'agent/inbox/spliced' && data.inserted[0]?.id.startsWith(WITHDRAWAL_PREFIX) === true
