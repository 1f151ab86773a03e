// The guard's plugin row: it keeps the sidecar running, loads its patch, guards live streams, heals history and says how things stand.
import { serve } from '../compat.js'
import { offerTrueBlocks } from '../heal/index.js'
import { Guard } from './guard.js'
import { guardStreams } from './live.js'

/** @typedef {import('../compat.js').Context} Context */

export const name = 'channel-guard'

/** What answers the user is loaded at first use, to stay out of DSH's boot. */
const answers = () => import('./answers.js')

/** @param {Context} ctx */
export function apply(ctx) {
  const guard = new Guard(ctx)

  guardStreams(ctx, guard)
  offerTrueBlocks(ctx)
  // A newly loaded Subscriptions registers its providers.
  ctx.on('llm/adapters-updated', () => guard.noticeNewModules(), { global: true })

  for (const endpoint of /** @type {const} */ (['status', 'apply', 'restore'])) {
    serve(ctx, endpoint, async (payload) => (await answers()).answerPage(ctx, guard, endpoint, payload))
  }
  ctx.inject(['commands'], (/** @type {Context} */ scope) => void scope.commands.register({
    name,
    description: 'show whether Subscriptions is protected, or turn Channel Guard on or off',
    input: { hint: '[apply|restore]' },
    handler: async (/** @type {any} */ { rawInput, agent }) => (await answers()).answerCommand(ctx, guard, rawInput, agent?.session),
  }))

  ctx.effect(() => {
    guard.start()
    return () => guard.stop()
  })
}
