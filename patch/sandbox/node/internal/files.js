// The sandbox's disk. It starts with the package's files and a few empty folders, and what is written stays in memory.
import { isPackageFolder, readPackageFile } from 'sandbox:host'
import { Buffer } from '../buffer.js'
import { basename, dirname, resolve } from '../path.js'
import { fileURLToPath } from '../url.js'
import { nodeError, unsupported } from './errors.js'

const FOLDER = 'folder'

/** @typedef {string | URL} Location */
/** @typedef {string | null | {encoding?: string | null, flag?: string, recursive?: boolean, force?: boolean, withFileTypes?: boolean, throwIfNoEntry?: boolean}} Options */

/** @type {Map<string, Uint8Array | typeof FOLDER | null>} What is not as the package has it. Null is a file that was removed. */
const entries = new Map(['/', '/home', '/home/user', '/tmp'].map((path) => [path, FOLDER]))

/** @type {Record<string, [number, string]>} */
const ERRORS = { ENOENT: [-2, 'no such file or directory'], EEXIST: [-17, 'file already exists'], ENOTDIR: [-20, 'not a directory'], EISDIR: [-21, 'illegal operation on a directory'] }

/** @type {(code: string, syscall: string, path: string) => Error} */
function systemError(code, syscall, path) {
  const [errno, text] = ERRORS[code]
  return Object.assign(nodeError(Error, code, `${code}: ${text}, ${syscall} '${path}'`), { errno, syscall, path })
}

/** @param {Location} location */
const pathOf = (location) => resolve(typeof location === 'object' ? fileURLToPath(location) : location)

/** @param {Options} [options] */
const settings = (options) => (typeof options === 'string' ? { encoding: options } : options ?? {})

/** @param {string} path */
function entryAt(path) {
  if (entries.has(path)) return entries.get(path)
  if (isPackageFolder(path)) return FOLDER
  try {
    const bytes = readPackageFile(path)
    return bytes && new Uint8Array(bytes)
  } catch {
    // The proof can read the package's files, but cannot tell what else a path is.
    throw unsupported(`${path}, which is not a plain file`)
  }
}

/** @type {(path: string, syscall: string) => Uint8Array | typeof FOLDER} */
function existing(path, syscall) {
  const entry = entryAt(path)
  if (!entry) throw systemError('ENOENT', syscall, path)
  return entry
}

/** @type {(path: string, syscall: string) => Uint8Array} */
function existingFile(path, syscall) {
  const entry = existing(path, syscall)
  if (entry === FOLDER) throw systemError('EISDIR', syscall, path)
  return entry
}

/** @type {(path: string, entry: Uint8Array | typeof FOLDER, syscall: string) => void} */
function put(path, entry, syscall) {
  const parent = entryAt(dirname(path))
  if (parent !== FOLDER) throw systemError(parent ? 'ENOTDIR' : 'ENOENT', syscall, path)
  if (entryAt(path) === FOLDER) throw systemError('EISDIR', syscall, path)
  entries.set(path, entry)
}

/** @param {Uint8Array | typeof FOLDER} entry */
const kindOf = (entry) => ({ isFile: () => entry !== FOLDER, isDirectory: () => entry === FOLDER, isSymbolicLink: () => false })

/** @param {string} folder */
const pathsBelow = (folder) => [...entries.keys()].filter((path) => path.startsWith(`${folder}/`) && entries.get(path))

/** @param {Location} location */
export const exists = (location) => Boolean(location && entryAt(pathOf(location)))

/** The operations, each of which node:fs has in a blocking form, with a callback and with a promise. */
export const operations = {
  /** @type {(location: Location, options?: Options) => unknown} */
  readFile(location, options) {
    const contents = Buffer.from(existingFile(pathOf(location), 'open'))
    const { encoding } = settings(options)
    return encoding ? contents.toString(encoding) : contents
  },

  /** @type {(location: Location, data: unknown, options?: Options) => void} */
  writeFile(location, data, options) {
    const path = pathOf(location)
    const { encoding, flag = 'w' } = settings(options)
    if (flag.includes('x') && entryAt(path)) throw systemError('EEXIST', 'open', path)
    const kept = flag.includes('a') && entryAt(path) ? [existingFile(path, 'open')] : []
    put(path, Buffer.concat([...kept, Buffer.from(data, encoding)]), 'open')
  },

  /** @type {(location: Location, data: unknown, options?: Options) => void} */
  appendFile: (location, data, options) => operations.writeFile(location, data, { flag: 'a', ...settings(options) }),

  /** @type {(location: Location, options?: Options) => string | undefined} */
  mkdir(location, options) {
    const path = pathOf(location)
    const { recursive } = settings(options)
    if (recursive && entryAt(path) === FOLDER) return undefined
    if (entryAt(path)) throw systemError('EEXIST', 'mkdir', path)
    const firstMade = recursive ? operations.mkdir(dirname(path), options) ?? path : undefined
    put(path, FOLDER, 'mkdir')
    return firstMade
  },

  /** @param {string} prefix */
  mkdtemp(prefix) {
    const path = prefix + String(entries.size).padStart(6, '0')
    operations.mkdir(path)
    return path
  },

  /** @type {(location: Location, options?: Options) => unknown[]} */
  readdir(location, options) {
    const path = pathOf(location)
    if (existing(path, 'scandir') !== FOLDER) throw systemError('ENOTDIR', 'scandir', path)
    const { recursive, withFileTypes } = settings(options)
    if (path === '/' || isPackageFolder(path) || recursive) throw unsupported(`a listing of ${path}`)
    const children = pathsBelow(path).filter((child) => dirname(child) === path).sort()
    return children.map((child) => (withFileTypes ? { name: basename(child), parentPath: path, ...kindOf(existing(child, 'scandir')) } : basename(child)))
  },

  /** @type {(location: Location, options?: Options) => unknown} */
  stat(location, options) {
    if (settings(options).throwIfNoEntry === false && !exists(location)) return undefined
    const entry = existing(pathOf(location), 'stat')
    const mtime = new Date(performance.timeOrigin)
    return { ...kindOf(entry), size: entry === FOLDER ? 4096 : entry.length, mode: entry === FOLDER ? 0o40755 : 0o100644, mtime, mtimeMs: mtime.getTime() }
  },

  /** @type {(location: Location, options?: Options) => unknown} */
  lstat: (location, options) => operations.stat(location, options),

  access: (/** @type {Location} */ location) => void existing(pathOf(location), 'access'),

  chmod: (/** @type {Location} */ location) => void existing(pathOf(location), 'chmod'),

  /** @param {Location} location */
  realpath(location) {
    existing(pathOf(location), 'lstat')
    return pathOf(location)
  },

  /** @type {(from: Location, to: Location) => void} */
  copyFile: (from, to) => put(pathOf(to), existingFile(pathOf(from), 'copyfile'), 'copyfile'),

  /** @type {(from: Location, to: Location) => void} */
  rename(from, to) {
    const entry = existing(pathOf(from), 'rename')
    if (entry === FOLDER) throw unsupported('the renaming of a folder')
    put(pathOf(to), entry, 'rename')
    if (pathOf(from) !== pathOf(to)) entries.set(pathOf(from), null)
  },

  /** @param {Location} location */
  unlink(location) {
    existingFile(pathOf(location), 'unlink')
    entries.set(pathOf(location), null)
  },

  /** @type {(location: Location, options?: Options) => void} */
  rm(location, options) {
    const path = pathOf(location)
    const { force, recursive } = settings(options)
    if (force && !entryAt(path)) return
    if (existing(path, 'lstat') === FOLDER && !recursive) throw nodeError(Error, 'ERR_FS_EISDIR', `Path is a directory: ${path}`)
    for (const removed of [path, ...pathsBelow(path)]) entries.set(removed, null)
  },
}

export const constants = { F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4 }
