// node:fs/promises.
import { operations } from '../internal/files.js'
import { setImmediate } from '../timers/promises.js'

export { constants } from '../internal/files.js'

/**
 * Does an operation in a later turn of the event loop, as Node does.
 * @param {keyof typeof operations} name
 */
function later(name) {
  return async (/** @type {unknown[]} */ ...args) => {
    await setImmediate()
    return Reflect.apply(operations[name], undefined, args)
  }
}

export const access = later('access')
export const appendFile = later('appendFile')
export const chmod = later('chmod')
export const copyFile = later('copyFile')
export const lstat = later('lstat')
export const mkdir = later('mkdir')
export const mkdtemp = later('mkdtemp')
export const readdir = later('readdir')
export const readFile = later('readFile')
export const realpath = later('realpath')
export const rename = later('rename')
export const rm = later('rm')
export const stat = later('stat')
export const unlink = later('unlink')
export const writeFile = later('writeFile')
