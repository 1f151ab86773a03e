// The requests that the web client sends to the recall endpoint, and what it gets back.
// docs/recall-internals.md says which action takes which fields.

/**
 * One part of a message: text, an image, a file, or a kind that a later DSH adds.
 * @typedef {{type: string, text?: string, attachment?: any}} ContentBlock
 */

/**
 * A new image, with its bytes in base64.
 * @typedef {{data: string, mediaType: string, name?: string}} Upload
 */

/**
 * @typedef {object} Request
 * @property {string} sessionId
 * @property {number} seq The event of the user's message, or of a marker.
 * @property {string} revision From the preview that the user confirmed.
 * @property {string} requestId Made by the page, so that a retry is known as one.
 * @property {boolean} [keepRunning] Leaves the subagents and jobs of the recalled turns running.
 * @property {string} text The edited text.
 * @property {string[]} keep The attachment ids of the message's images that stay.
 * @property {Upload[]} uploads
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
 * @property {Leftover[]} running The subagents and jobs that these turns started, and that the recall stops.
 * @property {{seq: number, text: string}} [last] The last thing said in these turns, and their last prompt. A page without it is behind.
 * @property {import('./image-limits.js').ImageLimits} imageLimits
 */

/**
 * What became of a recall or an edit, as the log on disk has it.
 * @typedef {object} Outcome
 * @property {'none' | 'recalled' | 'queued' | 'sent' | 'unsent'} state Only `sent` means that an edit is in the conversation.
 * @property {number} [seq] The marker's event.
 * @property {number} [messageSeq] The event of an edit that was sent.
 * @property {boolean} [repeated] The request had been made before, and did nothing this time.
 */

/**
 * @typedef {object} Marker
 * @property {number} seq
 * @property {{content: ContentBlock[]}} [unsent] An edit that never became a message.
 */

/** @typedef {{markers: Marker[]}} Overview */

/** @param {unknown} value */
const isText = (value) => typeof value === 'string'

/** @param {any} upload */
const isUpload = (upload) => isText(upload?.data) && isText(upload.mediaType) && isText(upload.name ?? '')

/** @type {Record<keyof Request, {expected: string, accepts: (value: any) => boolean}>} */
const FIELDS = {
  sessionId: { expected: 'a session id', accepts: (value) => isText(value) && value !== '' },
  seq: { expected: 'the number of an event', accepts: (value) => Number.isSafeInteger(value) && value >= 0 },
  revision: { expected: 'the revision that a preview gave', accepts: isText },
  requestId: { expected: '8 to 64 letters, digits and hyphens', accepts: (value) => isText(value) && /^[A-Za-z\d-]{8,64}$/.test(value) },
  keepRunning: { expected: 'true or false, if given', accepts: (value) => typeof (value ?? false) === 'boolean' },
  text: { expected: 'text', accepts: isText },
  keep: { expected: 'a list of attachment ids', accepts: (value) => Array.isArray(value) && value.every(isText) },
  uploads: { expected: 'a list of {data, mediaType, name}', accepts: (value) => Array.isArray(value) && value.every(isUpload) },
  title: { expected: 'text, if given', accepts: (value) => isText(value ?? '') },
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
