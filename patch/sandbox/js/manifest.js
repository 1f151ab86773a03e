// Subscriptions reads its own version as it loads, for a header that no probe meets. Each step of that gives a token which
// only the next step takes, and any use of the version ends the run. So no verdict of the sandbox depends on the version.
/* global $host */
import { only } from './lacks.js'

/** Each patch block asks for its module's URL. */
export const MODULE_URL = 'file:///package/module.js'

export const manifest = {
  url: only('the URL of package.json', {}),
  text: only('the text of package.json', {}),
  content: only('package.json', { version: only("the package's version", {}) }),
}

/** @type {(address: unknown, base: unknown) => boolean} */
export const leadsToManifest = (address, base) => base === MODULE_URL && /^(\.\.?\/)+package\.json$/.test(`${address}`)

/** @type {(file: unknown, encoding: unknown) => object} */
export function readFileSync(file, encoding) {
  const readsManifest = file === manifest.url && (encoding === 'utf8' || encoding === 'utf-8')
  return readsManifest ? manifest.text : $host.refuse('this use of readFileSync')
}
