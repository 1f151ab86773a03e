// Keeps the files that were added to drafts in IndexedDB, each under the key of its item. They are too large for `localStorage`.

const DATABASE = 'dsh-channel-guard.draft-files'
const FILES = 'files'

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const resultOf = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result)
  request.onerror = () => reject(request.error)
})

/** @type {Promise<IDBDatabase> | undefined} */
let database

function openDatabase() {
  const request = indexedDB.open(DATABASE, 1)
  request.onupgradeneeded = () => request.result.createObjectStore(FILES)
  return resultOf(request)
}

/**
 * Requests take effect in the order in which they are made.
 * @param {IDBTransactionMode} mode
 * @param {(files: IDBObjectStore) => IDBRequest} makeRequest
 */
async function withFiles(mode, makeRequest) {
  try {
    database ??= openDatabase()
    return await resultOf(makeRequest((await database).transaction(FILES, mode).objectStore(FILES)))
  } catch {
    // With the browser's storage full or blocked, a file lasts until the page is closed, and the dialog then names it.
    return undefined
  }
}

/**
 * The files that this page has added or read.
 * @type {Map<string, Promise<File | undefined>>}
 */
const known = new Map()

/**
 * A file that the user picks only points at the disk, where it may be changed or deleted. So its bytes are copied.
 * @type {(key: string, picked: File) => void}
 */
export function copyFile(key, picked) {
  known.set(key, new Response(picked.stream()).blob().then((bytes) => new File([bytes], picked.name, { type: picked.type }), () => undefined))
}

/** @param {string} key That of a file which this page has copied or read. */
export const storeFile = (key) => known.get(key)?.then((file) => file && known.has(key) && withFiles('readwrite', (files) => files.put(file, key)))

/**
 * Gives nothing for a file that could not be read, or that the browser did not keep.
 * @type {(key: string) => Promise<File | undefined>}
 */
export async function readFile(key) {
  if (known.has(key)) return known.get(key)
  const file = await withFiles('readonly', (files) => files.get(key))
  if (file) known.set(key, Promise.resolve(file))
  return file
}

/** @param {string} key */
export function deleteFile(key) {
  known.delete(key)
  withFiles('readwrite', (files) => files.delete(key))
}
