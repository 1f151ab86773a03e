// The module 'sandbox:package', through which a driver reaches the package.
import { importFile } from 'sandbox:host'

/**
 * Imports a file of the package. If that fails, the error names the file and line at fault.
 * @param {string} file
 * @returns {Promise<any>}
 */
export function load(file) {
  return new Promise((resolve, reject) => {
    importFile(file, resolve, (/** @type {any} */ cause, /** @type {string} */ explanation) => {
      reject(Object.assign(new Error(explanation, { cause }), { code: cause?.code }))
    })
  })
}
