// node:url, without its legacy parser.
import { nodeError } from './internal/errors.js'
import { resolve } from './path.js'
import { URL } from './web/url.js'

export { URL, URLSearchParams } from './web/url.js'

/** @param {string | {href: string}} location */
export function fileURLToPath(location) {
  const { protocol, pathname } = /** @type {any} */ (new URL(location))
  if (protocol !== 'file:') throw nodeError(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file')
  return decodeURIComponent(pathname)
}

/** @param {string} path */
export function pathToFileURL(path) {
  const absolute = resolve(path)
  const trailingSlash = path.endsWith('/') && absolute !== '/' ? '/' : ''
  return new URL(`file://${absolute.replace(/[%\\\n\r\t?#]/g, encodeURIComponent)}${trailingSlash}`)
}
