// The parts of loading modules that need promises or JavaScript objects. The Go side calls these functions.
import { importDriver, locate, requireFrom } from 'sandbox:host'

/**
 * Calls an export of driver.js. It rejects with a string, so that Go need not run code to describe the error.
 * @param {string} name
 * @param {string} argument
 */
export async function callDriver(name, argument) {
  try {
    const driver = await new Promise(importDriver)
    if (typeof driver[name] !== 'function') throw new TypeError(`driver.js does not export a function ${name}`)
    return String(await driver[name](argument))
  } catch (error) {
    throw String(error)
  }
}

/**
 * Go's callbacks are wrapped, because goja would run the remaining promise jobs inside one that it called directly.
 * @type {(promise: Promise<unknown>, fulfilled: () => void, rejected: (error: unknown) => void) => unknown}
 */
export const whenSettled = (promise, fulfilled, rejected) => promise.then(() => fulfilled(), (error) => rejected(error))

/**
 * Makes the `import()` of one module.
 * @param {(specifier: string, asJSON: boolean, loaded: Function, failed: Function) => void} startImport
 */
export function dynamicImport(startImport) {
  return async (/** @type {unknown} */ specifier, /** @type {ImportCallOptions} */ options) => {
    // The importer goes on first.
    await undefined
    return new Promise((resolve, reject) => startImport(String(specifier), options?.with?.type === 'json', resolve, reject))
  }
}

/**
 * @param {string} url
 * @param {string} filename
 */
export function importMeta(url, filename) {
  const dirname = filename.slice(0, filename.lastIndexOf('/'))
  return { __proto__: null, dirname, filename, main: false, resolve: (/** @type {string} */ specifier) => locate(filename, specifier, 'import'), url }
}

/** @param {string} filename */
export function requireFor(filename) {
  const require = (/** @type {string} */ specifier) => requireFrom(filename, specifier)
  require.resolve = (/** @type {string} */ specifier) => {
    const url = locate(filename, specifier, 'require')
    return url.startsWith('node:') ? specifier : decodeURIComponent(url.slice('file://'.length))
  }
  return require
}

/** @typedef {{id: string, filename: string, path: string, exports: unknown, loaded: boolean, require: Function}} ModuleRecord */

/** @type {(filename: string, path: string) => ModuleRecord} */
export const moduleRecord = (filename, path) => ({ id: filename, filename, path, exports: {}, loaded: false, require: requireFor(filename) })

/**
 * @param {ModuleRecord} record
 * @param {Function} body
 */
export function runCommonJS(record, body) {
  body.call(record.exports, record.exports, record.require, record, record.filename, record.path)
  record.loaded = true
}

/**
 * @param {ModuleRecord} record
 * @param {string} text
 */
export function runJSON(record, text) {
  record.exports = JSON.parse(text)
}
