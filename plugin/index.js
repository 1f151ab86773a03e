// The package's entry, for both of its rows. DSH serves a web client only while a row bears the package's bare name,
// so the rows share that name and differ in their config: either can then be disabled without the other losing its page.
import * as guard from './host/index.js'
import * as recall from './recall/index.js'

export const { name } = guard

/** @type {(ctx: import('./compat.js').Context, config?: any) => unknown} */
export function apply(ctx, config) {
  /** @type {{apply: typeof apply}} */
  const part = config?.part === 'recall' ? recall : guard
  return part.apply(ctx, config)
}
