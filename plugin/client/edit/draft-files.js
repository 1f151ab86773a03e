// Keeps the image files of drafts in IndexedDB, each under the key of its picture. They are too large for `localStorage`.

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

/** @type {(key: string, file: File) => Promise<unknown>} */
export const storeFile = (key, file) => withFiles('readwrite', (files) => files.put(file, key))

/** @type {(key: string) => Promise<File | undefined>} */
export const readFile = (key) => withFiles('readonly', (files) => files.get(key))

/** @type {(key: string) => Promise<unknown>} */
export const deleteFile = (key) => withFiles('readwrite', (files) => files.delete(key))
