// The requests that the web client sends to the recall endpoint, and what it gets back.
// actions.js says which action takes which fields.

/**
 * One part of a message: text, an image, a file, or a kind that a later DSH adds.
 * @typedef {{type: string, text?: string, attachment?: any}} ContentBlock
 */

/**
 * An image or file of an edit. One that is kept has its `attachment`, a new image its bytes in base64, and a new file DSH's receipt for its upload.
 * @typedef {{type: string, attachment?: any, name?: string, data?: string, mediaType?: string, receiptId?: string}} Part
 */

/**
 * @typedef {object} Request
 * @property {string} sessionId
 * @property {number} seq The event of the user's message, or of a marker.
 * @property {string} revision From the preview that the user confirmed.
 * @property {string} requestId Made by the page, so that a retry is known as one.
 * @property {boolean} [keepRunning] Leaves the subagents and jobs of the recalled turns running.
 * @property {boolean} [withdraw] An edit with this id that has not arrived yet is to be refused.
 * @property {string} text The edited text, with its mentions in full.
 * @property {Part[]} attachments
 * @property {string} [timeZone] The browser's.
 * @property {string[]} messageIds The messages that have drafts.
 * @property {number[]} seqs The same, for drafts in format 1.
 * @property {string} [title] The title of a copy, in the user's language.
 */

/**
 * Something that a recall puts back, with what it will be afterwards.
 * @typedef {{kind: 'planMode', active: boolean} | {kind: 'todos', count: number} | {kind: 'goal', objective: string | null}
 *   | {kind: 'workingDirectory', path: string} | {kind: 'title'}} Revert
 */

/**
 * Something that a recall does not undo. The page's strings list the kinds, and DSH may add others.
 * @typedef {{kind: string, label: string}} Leftover
 */

/**
 * @typedef {object} Preview
 * @property {number} turns How many turns would go.
 * @property {string} revision Changes whenever the user should confirm again.
 * @property {Revert[]} reverts
 * @property {Leftover[]} outlasts
 * @property {Leftover[]} running The subagents and jobs that these turns started or wrote to, and that the recall stops.
 * @property {{seq: number, text: string}} [last] The last thing said in these turns, and their last prompt. A page without it is behind.
 * @property {import('./image-limits.js').ImageLimits} imageLimits
 * @property {import('./mentions.js').Wording} wording The message's text and mentions, for an edit.
 */

/**
 * What became of a recall or an edit, as the log on disk has it.
 * @typedef {object} Outcome
 * @property {'none' | 'recalled' | 'queued' | 'sent' | 'unsent'} state Only `sent` means that an edit is in the conversation.
 * @property {number} [seq] The marker's event.
 * @property {string} [markerId] The id of the marker of an edit that was not sent.
 * @property {number} [messageSeq] The event of an edit that was sent.
 * @property {string} [messageId] Its id.
 * @property {boolean} [repeated] The request had been made before, and did nothing this time.
 */

/** @param {unknown} value */
const isText = (value) => typeof value === 'string'

/** @param {any} value */
const isSeq = (value) => Number.isSafeInteger(value) && value >= 0

/** @param {any} part */
function isPart(part) {
  const isNewImage = part?.type === 'image' && isText(part.data) && isText(part.mediaType) && !part.attachment
  const isStored = part?.data === undefined && isText(part?.attachment?.attachmentId ?? part?.receiptId)
  return (isNewImage || isStored) && isText(part.name ?? '')
}

/** @type {(isItem: (item: any) => boolean) => (value: unknown) => boolean} */
const listOf = (isItem) => (value) => Array.isArray(value) && value.every(isItem)

const OPTIONAL_FLAG = { expected: 'true or false, if given', accepts: (/** @type {unknown} */ value) => typeof (value ?? false) === 'boolean' }
const OPTIONAL_TEXT = { expected: 'text, if given', accepts: (/** @type {unknown} */ value) => isText(value ?? '') }

/** @type {Record<keyof Request, {expected: string, accepts: (value: any) => boolean}>} */
const FIELDS = {
  sessionId: { expected: 'a session id', accepts: (value) => isText(value) && value !== '' },
  seq: { expected: 'the number of an event', accepts: isSeq },
  revision: { expected: 'the revision that a preview gave', accepts: isText },
  requestId: { expected: '8 to 64 letters, digits and hyphens', accepts: (value) => isText(value) && /^[A-Za-z\d-]{8,64}$/.test(value) },
  keepRunning: OPTIONAL_FLAG,
  withdraw: OPTIONAL_FLAG,
  text: { expected: 'text', accepts: isText },
  attachments: { expected: 'a list of kept blocks, new images and uploaded files', accepts: listOf(isPart) },
  timeZone: OPTIONAL_TEXT,
  messageIds: { expected: 'a list of message ids', accepts: listOf(isText) },
  seqs: { expected: 'a list of numbers of events', accepts: listOf(isSeq) },
  title: OPTIONAL_TEXT,
}

/**
 * Throws an error that names the first of these fields that is missing or malformed.
 * @param {any} request
 * @param {(keyof Request)[]} names
 */
export function checkFields(request, names) {
  for (const name of names) {
    const { expected, accepts } = FIELDS[name]
    if (!accepts(request[name])) throw new Error(`\`${name}\` must be ${expected}`)
  }
}
