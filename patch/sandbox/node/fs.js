// node:fs, without descriptors, streams and watchers.
import { operations } from './internal/files.js'
import * as promises from './fs/promises.js'
import { callbackify } from './util.js'

export { constants, exists as existsSync } from './internal/files.js'
export * as promises from './fs/promises.js'

export const {
  access: accessSync,
  appendFile: appendFileSync,
  chmod: chmodSync,
  copyFile: copyFileSync,
  lstat: lstatSync,
  mkdir: mkdirSync,
  mkdtemp: mkdtempSync,
  readdir: readdirSync,
  readFile: readFileSync,
  realpath: realpathSync,
  rename: renameSync,
  rm: rmSync,
  stat: statSync,
  unlink: unlinkSync,
  writeFile: writeFileSync,
} = operations

/** @type {(name: keyof typeof operations, args: unknown[]) => void} */
const withCallback = (name, args) => callbackify(promises[name])(...args)

export const access = (/** @type {unknown[]} */ ...args) => withCallback('access', args)
export const appendFile = (/** @type {unknown[]} */ ...args) => withCallback('appendFile', args)
export const chmod = (/** @type {unknown[]} */ ...args) => withCallback('chmod', args)
export const copyFile = (/** @type {unknown[]} */ ...args) => withCallback('copyFile', args)
export const lstat = (/** @type {unknown[]} */ ...args) => withCallback('lstat', args)
export const mkdir = (/** @type {unknown[]} */ ...args) => withCallback('mkdir', args)
export const mkdtemp = (/** @type {unknown[]} */ ...args) => withCallback('mkdtemp', args)
export const readdir = (/** @type {unknown[]} */ ...args) => withCallback('readdir', args)
export const readFile = (/** @type {unknown[]} */ ...args) => withCallback('readFile', args)
export const realpath = (/** @type {unknown[]} */ ...args) => withCallback('realpath', args)
export const rename = (/** @type {unknown[]} */ ...args) => withCallback('rename', args)
export const rm = (/** @type {unknown[]} */ ...args) => withCallback('rm', args)
export const stat = (/** @type {unknown[]} */ ...args) => withCallback('stat', args)
export const unlink = (/** @type {unknown[]} */ ...args) => withCallback('unlink', args)
export const writeFile = (/** @type {unknown[]} */ ...args) => withCallback('writeFile', args)
