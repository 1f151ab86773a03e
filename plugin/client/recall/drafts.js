// The edits that the user has begun and DSH does not have yet. They outlive the dialog, the chat and a reload.
import { textOf } from '../../recall/text.js'
import { createStore } from '../store.js'

/**
 * A message, or the marker of an edit that was not sent.
 * @typedef {{sessionId: string, seq: number}} Place
 *
 * An image of a draft. One that DSH has stored has an `attachment`, and one that was added has a `file`. A file does not
 * outlive a reload, which leaves its picture with neither.
 * @typedef {{key: string, name: string, attachment?: any, file?: File}} Picture
 *
 * A request to save the draft, whose outcome is not known yet. `version` is what `versionOf` gave at the time.
 * @typedef {{requestId: string, version: string}} Attempt
 *
 * @typedef {object} Draft
 * @property {string} text
 * @property {Picture[]} pictures
 * @property {Attempt[]} attempts
 * @property {'unsent' | 'laterChanges'} [origin] Why the draft was moved here from the message on which it was begun.
 *
 * @typedef {ReturnType<typeof createDrafts>} Drafts
 */

// The number is that of the stored format.
const KEY_PREFIX = 'dsh-channel-guard.draft.1:'

/** @param {Place} place */
const keyOf = ({ sessionId, seq }) => `${KEY_PREFIX}${seq}:${sessionId}`

/** An id for a request or a picture. `crypto.randomUUID` is missing from a page that is served over plain HTTP. */
export const randomId = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16).padStart(8, '0')).join('-')

/**
 * A draft that changes nothing in a message's content.
 * @param {{type: string, text?: string, attachment?: any}[]} content
 * @returns {Draft}
 */
export const draftOf = (content) => ({
  text: textOf(content),
  pictures: content.filter(({ type }) => type === 'image').map(({ attachment }, at) => ({ key: String(at), name: attachment.name ?? '', attachment })),
  attempts: [],
})

/**
 * Equal for two drafts that would send the same message.
 * @param {Draft} draft
 */
export const versionOf = ({ text, pictures }) => JSON.stringify([text.trim(), pictures.map(({ key }) => key)])

/** Each draft has its own key in the browser's storage, so that two tabs do not overwrite each other's. */
export function createDrafts() {
  const store = createStore(readStored())

  /** @type {(place: Place, draft: Draft | undefined) => void} */
  function put(place, draft) {
    const entries = new Map(store.get())
    const key = keyOf(place)
    const entry = draft && { place: { sessionId: place.sessionId, seq: place.seq }, draft }
    if (entry) entries.set(key, entry)
    else entries.delete(key)
    store.set(entries)
    try {
      if (entry) localStorage.setItem(key, JSON.stringify(entry, (name, value) => (name === 'file' ? undefined : value)))
      else localStorage.removeItem(key)
    } catch {
      // With the browser's storage full or blocked, the draft still lasts until the page is closed.
    }
  }

  return {
    subscribe: store.subscribe,
    /** @param {Place} place */
    get: (place) => store.get().get(keyOf(place))?.draft,
    /** @type {(place: Place, draft: Draft) => void} */
    set: put,
    /** @param {Place} place */
    discard: (place) => put(place, undefined),
    /** @param {string} sessionId */
    placesIn: (sessionId) => [...store.get().values()].map(({ place }) => place).filter((place) => place.sessionId === sessionId),
  }
}

function readStored() {
  /** @type {Map<string, {place: Place, draft: Draft}>} */
  const entries = new Map()
  for (const key of storedKeys()) {
    try {
      const entry = JSON.parse(String(localStorage.getItem(key)))
      if (keyOf(entry.place) === key && typeof entry.draft.text === 'string') entries.set(key, entry)
    } catch {
      // One damaged draft must not cost the others.
    }
  }
  return entries
}

function storedKeys() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(KEY_PREFIX))
  } catch {
    // A browser that blocks storage throws, and recalled turns must be hidden there too.
    return []
  }
}
