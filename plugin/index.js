// The package's entry, for each of the rows in cordis.patch.yml. They differ in their config.
import { checkFeatures } from './features.js'
import * as guard from './host/index.js'
import { safely } from './host/log.js'
import * as recall from './recall/index.js'

export const { name } = guard

/**
 * @param {import('./compat.js').Context} ctx
 * @param {{part?: string}} [config]
 */
export function apply(ctx, config) {
  if (config?.part === 'page') return recall.tellPage(ctx)
  const row = config?.part === 'recall' ? 'recall' : 'guard'
  // Not awaited: the check waits for every row to start, this one included.
  safely(ctx, "DSH's features could not be checked", () => checkFeatures(ctx, row))
  if (row === 'recall') recall.apply(ctx)
  else guard.apply(ctx)
}
