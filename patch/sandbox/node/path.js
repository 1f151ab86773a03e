// node:path, for POSIX.
import { invalidType } from './internal/errors.js'
import { homedir } from './os.js'

export * as posix from './path.js'

export const sep = '/'
export const delimiter = ':'

/** @param {unknown} path */
function checked(path) {
  if (typeof path !== 'string') throw invalidType('path', 'of type string')
  return path
}

/**
 * The names in a path, with "." and as much as possible of ".." resolved.
 * @param {string} path
 */
function namesIn(path) {
  /** @type {string[]} */
  const names = []
  for (const name of path.split('/')) {
    if (name === '' || name === '.') continue
    if (name !== '..') names.push(name)
    else if (names.length > 0 && names.at(-1) !== '..') names.pop()
    else if (!isAbsolute(path)) names.push(name)
  }
  return names
}

/** @param {string} path */
function withoutTrailingSlashes(path) {
  let end = checked(path).length
  while (path[end - 1] === '/') end--
  return path.slice(0, end)
}

/** @param {string} path */
export const isAbsolute = (path) => checked(path).startsWith('/')

/** @param {string} path */
export function normalize(path) {
  const normal = (isAbsolute(path) ? '/' : '') + namesIn(path).join('/') || '.'
  return path.endsWith('/') && normal !== '/' ? `${normal}/` : normal
}

/** @param {string[]} paths */
export const join = (...paths) => normalize(paths.filter(checked).join('/'))

/** @param {string[]} paths */
export function resolve(...paths) {
  const whole = paths.reduce((base, path) => (isAbsolute(path) ? path : `${base}/${path}`), homedir())
  return `/${namesIn(whole).join('/')}`
}

/** @type {(from: string, to: string) => string} */
export function relative(from, to) {
  const [start, target] = [namesIn(resolve(from)), namesIn(resolve(to))]
  let shared = 0
  while (shared < start.length && start[shared] === target[shared]) shared++
  return [...start.slice(shared).map(() => '..'), ...target.slice(shared)].join('/')
}

/** @param {string} path */
export function dirname(path) {
  const lastSlash = withoutTrailingSlashes(path).lastIndexOf('/')
  if (lastSlash <= 0) return isAbsolute(path) ? '/' : '.'
  return lastSlash === 1 && isAbsolute(path) ? '//' : path.slice(0, lastSlash)
}

/** @type {(path: string, suffix?: string) => string} */
export function basename(path, suffix) {
  if (path === suffix) return ''
  const trimmed = withoutTrailingSlashes(path)
  const base = trimmed.slice(trimmed.lastIndexOf('/') + 1)
  return suffix && base !== suffix && base.endsWith(suffix) ? base.slice(0, -suffix.length) : base
}

/** @param {string} path */
export function extname(path) {
  const base = basename(path)
  const dot = base.lastIndexOf('.')
  return dot > 0 && base !== '..' ? base.slice(dot) : ''
}

/** @param {string} path */
export function parse(path) {
  const [root, base, ext] = [isAbsolute(path) ? '/' : '', basename(path), extname(path)]
  const lastSlash = withoutTrailingSlashes(path).lastIndexOf('/')
  return { root, dir: lastSlash > 0 ? path.slice(0, lastSlash) : root, base, ext, name: base.slice(0, base.length - ext.length) }
}

/** @param {{root?: string, dir?: string, base?: string, name?: string, ext?: string}} parts */
export function format({ root = '', dir, base, name = '', ext = '' }) {
  const file = base || name + (ext && !ext.startsWith('.') ? `.${ext}` : ext)
  return !dir || dir === root ? root + file : `${dir}/${file}`
}

/** @param {string} path */
export const toNamespacedPath = (path) => path
