// The web client, with a folder for each feature. `npm run build:client` bundles it into ../client.js.
import { reportMissingFeatures } from './features.js'
import { addGuard } from './guard/index.js'
import { addRecall } from './recall/index.js'
import { addReplies } from './replies/index.js'
import css from './style.css'
import { addStyles } from './styles.js'

/** @import { Context } from '../compat.js' */

const SERVICES = ['slots', 'locale', 'connection']

/** @param {Context} root */
export function apply(root) {
  // DSH shows no page at all if a plugin throws or waits for a service. Each feature therefore runs in a child
  // context, where doing either costs only that feature.
  root.inject([], (/** @type {Context} */ ctx) => reportMissingFeatures(ctx))
  root.inject(SERVICES, (/** @type {Context} */ ctx) => addStyles(ctx, css))
  root.inject(SERVICES, (/** @type {Context} */ ctx) => addGuard(ctx))
  root.inject(SERVICES, (/** @type {Context} */ ctx) => addRecall(ctx))
  root.inject(SERVICES, (/** @type {Context} */ ctx) => addReplies(ctx))
}
