// The edits that the user has begun and DSH does not have yet. They outlive the dialog, the chat and a reload.
import { textOf } from '../../recall/text.js'
import { onWindowEvent } from '../compat.js'
import { createStore } from '../store.js'
import { deleteFile, storeFile } from './draft-files.js'

/**
 * A message, or the marker of an edit that was not sent. Unlike its `seq`, its id stays when DSH migrates the log.
 * @typedef {{sessionId: string, messageId: string}} Place
 *
 * An image or other file of a draft. One that DSH has stored has an `attachment`. One that was added is in draft-files.js, under its `key`.
 * @typedef {{key: string, type: string, name: string, bytes: number, attachment?: any}} Item
 *
 * A save that may still take effect. `version` is what `versionOf` gave at the time.
 * @typedef {{requestId: string, version: string, isQueued?: boolean}} Attempt
 *
 * @typedef {object} Draft
 * @property {string} text
 * @property {Item[]} items
 * @property {string[]} removedMentions The full forms of the message's mentions that the user has taken off.
 * @property {Attempt} [attempt]
 * @property {'unsent' | 'laterChanges'} [origin] Why the draft was moved here from the message on which it was begun.
 *
 * @typedef {{place: Place, draft: Draft}} Entry What is stored for a draft.
 *
 * @typedef {ReturnType<typeof createDrafts>} Drafts
 */

// The number is that of the stored format. old-drafts.js migrates the one before.
const KEY_PREFIX = 'dsh-channel-guard.draft.2:'

/** @param {Place} place */
const keyOf = ({ sessionId, messageId }) => `${KEY_PREFIX}${messageId}:${sessionId}`

/** An id for a request or an item. `crypto.randomUUID` is missing from a page that is served over plain HTTP. */
export const randomId = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16).padStart(8, '0')).join('-')

/**
 * A draft that changes nothing in a message's content.
 * @param {import('../../recall/protocol.js').ContentBlock[]} content
 * @returns {Draft}
 */
export const draftOf = (content) => ({
  text: textOf(content),
  items: content.flatMap(({ type, attachment }, at) => (attachment ? { key: `kept-${at}`, type, name: attachment.name ?? '', bytes: attachment.bytes, attachment } : [])),
  removedMentions: [],
})

/**
 * Equal for two drafts that would send the same message.
 * @param {Draft} draft
 */
export const versionOf = ({ text, items, removedMentions }) => JSON.stringify([text.trim(), items.map(({ key }) => key), removedMentions])

/**
 * Each draft has its own key in the browser's storage, and each tab follows what the others store there.
 * @param {import('../../compat.js').Context} ctx
 * @param {(place: Place) => boolean} isBeingEdited Whether this tab's dialog is open on a place.
 */
export function createDrafts(ctx, isBeingEdited) {
  const store = createStore(new Map(storedUnder(KEY_PREFIX).filter(([key, entry]) => isWhole(key, entry))))
  /** @type {() => Entry[]} */
  const entries = () => [...store.get().values()]

  /** @type {(key: string, entry: Entry | undefined) => void} */
  function setInMemory(key, entry) {
    const next = new Map(store.get())
    if (entry) next.set(key, entry)
    else next.delete(key)
    store.set(next)
  }

  /** The keys of the files that were added to any draft. A draft that moves to another place takes its files along. */
  const addedKeys = () => entries().flatMap(({ draft }) => draft.items).flatMap(({ key, attachment }) => (attachment ? [] : key))

  /**
   * Returns whether the browser has stored the change. With its storage full or blocked, a draft lasts until the page is closed.
   * @type {(place: Place, draft: Draft | undefined) => boolean}
   */
  function set({ sessionId, messageId }, draft) {
    const place = { sessionId, messageId }
    const before = addedKeys()
    setInMemory(keyOf(place), draft && { place, draft })
    const after = new Set(addedKeys())
    for (const key of before) if (!after.has(key)) deleteFile(key)
    try {
      // A tab that has discarded the draft has deleted its files too.
      const isStored = localStorage.getItem(keyOf(place)) !== null
      for (const { key } of draft?.items ?? []) if (!isStored || !before.includes(key)) storeFile(key)
      if (draft) localStorage.setItem(keyOf(place), JSON.stringify({ place, draft }))
      else localStorage.removeItem(keyOf(place))
      return true
    } catch {
      return false
    }
  }

  /** @param {StorageEvent} event */
  function followOtherTab({ key, newValue }) {
    if (!key?.startsWith(KEY_PREFIX)) return
    const entry = parse(newValue)
    const known = store.get().get(key)
    if (isWhole(key, entry)) setInMemory(key, entry)
    // A draft that the user is looking at here does not vanish because it was sent or discarded there.
    else if (known && !isBeingEdited(known.place)) setInMemory(key, undefined)
  }
  onWindowEvent(ctx, 'storage', followOtherTab)

  return {
    subscribe: store.subscribe,
    /** @type {(place: Place) => Draft | undefined} */
    get: (place) => store.get().get(keyOf(place))?.draft,
    set,
    /** @param {Place} place */
    discard: (place) => set(place, undefined),
    /** @param {string} sessionId */
    entriesIn: (sessionId) => entries().filter(({ place }) => place.sessionId === sessionId),
  }
}

/**
 * One damaged draft must not cost the others.
 * @type {(key: string, entry: any) => boolean}
 */
function isWhole(key, entry) {
  const { text, items, removedMentions } = entry?.draft ?? {}
  return typeof text === 'string' && Array.isArray(items) && Array.isArray(removedMentions) && keyOf(entry.place ?? {}) === key
}

/** @param {string | null} json */
function parse(json) {
  try {
    return JSON.parse(String(json))
  } catch {
    return undefined
  }
}

/**
 * The keys in the browser's storage that start with `prefix`, each with its value.
 * @type {(prefix: string) => [string, any][]}
 */
export function storedUnder(prefix) {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix)).map((key) => [key, parse(localStorage.getItem(key))])
  } catch {
    // A browser that blocks storage throws, and recalled turns must be hidden there too.
    return []
  }
}
