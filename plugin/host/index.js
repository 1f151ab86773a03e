// The guard's plugin row: it guards live streams, heals history, keeps the sidecar running and tells the user how things stand.
import { serve } from '../compat.js'
import { offerTrueBlocks } from '../heal/index.js'
import { answer } from './command.js'
import { guardStreams } from './live.js'
import { profileDir } from './paths.js'
import { Sidecar } from './sidecar.js'
import { Status } from './status.js'

/** @typedef {import('../compat.js').Context} Context */

export const name = 'channel-guard'

/** @param {Context} ctx */
export function apply(ctx) {
  const status = new Status(ctx.logger)
  const sidecar = new Sidecar(status)

  guardStreams(ctx, status)
  offerTrueBlocks(ctx)
  serve(ctx, 'status', () => ({ notice: status.notice() }))
  ctx.inject(['commands'], (/** @type {Context} */ scope) => void scope.commands.register({
    name,
    description: 'show whether Subscriptions is patched, or apply or undo the patch',
    input: { hint: '[apply|restore]' },
    handler: (/** @type {{rawInput: string}} */ { rawInput }) => answer(rawInput.trim(), status, sidecar),
  }))

  ctx.effect(() => {
    const watch = async () => sidecar.watch(profileDir(ctx))
    watch().catch((error) => status.fail(error.message))
    return () => sidecar.stop()
  })
}
