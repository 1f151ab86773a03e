// The edits that the user has begun and DSH does not have yet. They outlive the dialog, the chat and a reload.
import { textOf } from '../../recall/text.js'
import { createStore } from '../store.js'
import { deleteFile, readFile, storeFile } from './draft-files.js'

/**
 * A message, or the marker of an edit that was not sent.
 * @typedef {{sessionId: string, seq: number}} Place
 *
 * An image of a draft. One that DSH has stored has an `attachment`, and one that was added has a `file`. In a draft from the
 * browser's storage, `file` is missing until `readFiles` has run, and null if the browser did not keep it.
 * @typedef {{key: string, name: string, attachment?: any, file?: File | null}} Picture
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
 * @typedef {{place: Place, draft: Draft}} Entry What is stored for a draft.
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

/** @param {Picture} picture */
export const isUnread = ({ attachment, file }) => !attachment && file === undefined

/**
 * Each draft has its own key in the browser's storage, and each tab follows what the others store there.
 * @param {import('../../compat.js').Context} ctx
 * @param {(place: Place) => boolean} isBeingEdited Whether this tab's dialog is open on a place.
 */
export function createDrafts(ctx, isBeingEdited) {
  const store = createStore(readStored())

  /** @param {Place} place */
  const get = (place) => store.get().get(keyOf(place))?.draft

  /** @type {(key: string, entry: Entry | undefined) => void} */
  function setInMemory(key, entry) {
    const entries = new Map(store.get())
    if (entry) entries.set(key, entry)
    else entries.delete(key)
    store.set(entries)
  }

  /** The pictures that were added to any draft, by their keys. A draft that moves to another place takes its pictures along. */
  function addedPictures() {
    const pictures = [...store.get().values()].flatMap(({ draft }) => draft.pictures)
    return new Map(pictures.filter(({ attachment }) => !attachment).map((picture) => [picture.key, picture]))
  }

  /** @type {(place: Place, draft: Draft | undefined) => void} */
  function put({ sessionId, seq }, draft) {
    const place = { sessionId, seq }
    const entry = draft && { place, draft }
    const before = addedPictures()
    setInMemory(keyOf(place), entry)
    writeStored(keyOf(place), entry)
    const after = addedPictures()
    for (const [key, { file }] of after) if (file && !before.has(key)) storeFile(key, file)
    for (const key of before.keys()) if (!after.has(key)) deleteFile(key)
  }

  /**
   * Gives a draft from the browser's storage the files that were added to it.
   * @param {Place} place
   */
  async function readFiles(place) {
    for (const { key } of get(place)?.pictures.filter(isUnread) ?? []) {
      const file = await readFile(key) ?? null
      const draft = get(place)
      if (!draft) return
      const pictures = draft.pictures.map((picture) => (picture.key === key ? { ...picture, file } : picture))
      setInMemory(keyOf(place), { place, draft: { ...draft, pictures } })
    }
  }

  /** @param {StorageEvent} event */
  function followOtherTab({ key, newValue }) {
    if (!key?.startsWith(KEY_PREFIX)) return
    const entry = parseEntry(key, newValue)
    const known = store.get().get(key)
    // A draft that the user is looking at here does not vanish because it was sent or discarded there.
    if (!entry && known && isBeingEdited(known.place)) return
    // The other tab's entry has no files, and the browser may not have kept those that this tab has.
    const added = addedPictures()
    if (entry) entry.draft.pictures = entry.draft.pictures.map((picture) => added.get(picture.key) ?? picture)
    setInMemory(key, entry)
  }
  ctx.effect(() => {
    addEventListener('storage', followOtherTab)
    return () => removeEventListener('storage', followOtherTab)
  })

  return {
    subscribe: store.subscribe,
    get,
    /** @type {(place: Place, draft: Draft) => void} */
    set: put,
    /** @param {Place} place */
    discard: (place) => put(place, undefined),
    readFiles,
    /** @param {string} sessionId */
    placesIn: (sessionId) => [...store.get().values()].map(({ place }) => place).filter((place) => place.sessionId === sessionId),
  }
}

/** @type {(key: string, entry: Entry | undefined) => void} */
function writeStored(key, entry) {
  try {
    if (entry) localStorage.setItem(key, JSON.stringify(entry, (name, value) => (name === 'file' ? undefined : value)))
    else localStorage.removeItem(key)
  } catch {
    // With the browser's storage full or blocked, the draft still lasts until the page is closed.
  }
}

/** @type {(key: string, json: string | null) => Entry | undefined} */
function parseEntry(key, json) {
  try {
    const entry = JSON.parse(String(json))
    const { text, pictures, attempts } = entry.draft
    const isWhole = keyOf(entry.place) === key && typeof text === 'string' && Array.isArray(pictures) && Array.isArray(attempts)
    return isWhole ? entry : undefined
  } catch {
    // One damaged draft must not cost the others.
    return undefined
  }
}

function readStored() {
  /** @type {Map<string, Entry>} */
  const entries = new Map()
  try {
    for (const key of Object.keys(localStorage).filter((name) => name.startsWith(KEY_PREFIX))) {
      const entry = parseEntry(key, localStorage.getItem(key))
      if (entry) entries.set(key, entry)
    }
  } catch {
    // A browser that blocks storage throws, and recalled turns must be hidden there too.
  }
  return entries
}
