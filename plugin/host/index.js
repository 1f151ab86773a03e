// The guard's plugin row: it keeps the sidecar running, loads its patch, guards live streams, heals history and says how
// things stand. Only the first two are needed at boot, so the rest is loaded at first use.
import { serve, tellPages } from '../compat.js'
import { takePageReport } from '../features.js'
import { Guard } from './guard.js'
import { safely } from './log.js'

/** @import { Context } from '../compat.js' */
/** @import { Listener } from './live.js' */

export const name = 'channel-guard'

/** @param {Context} ctx */
export function apply(ctx) {
  const guard = new Guard(ctx)
  ctx.effect(() => {
    guard.start()
    return () => guard.stop()
  })
  // Subscriptions may have been installed, upgraded, or switched on or off.
  for (const event of ['llm/adapters-updated', 'plugin-manager/changed']) {
    ctx.on(event, () => safely(ctx, 'A change of Subscriptions was not noticed', () => {
      guard.noticeNewModules()
      tellPages(ctx)
    }), { global: true })
  }
  guardRequests(ctx, guard)
  answerUser(ctx, guard)
}

/**
 * Puts the live guard and healing in place before the first request goes out.
 * @type {(ctx: Context, guard: Guard) => void}
 */
function guardRequests(ctx, guard) {
  /** @type {Promise<void> | undefined} */
  let loading
  /** @type {Listener} Takes the first requests, and is replaced once the real listener is loaded. */
  let listener = async function* (request, next) {
    await (loading ??= load())
    yield* listener(request, next)
  }

  async function load() {
    /** @type {Listener} The guard may have been uninstalled since DSH started, which must not fail a request. */
    let loaded = (_request, next) => next()
    await safely(ctx, 'Replies are not guarded, and history is not healed, until DSH restarts', async () => {
      loaded = (await import('./live.js')).liveGuard(ctx, guard)
    })
    listener = loaded
  }

  ctx.on('llm/stream', /** @type {Listener} */ ((request, next) => listener(request, next)), { global: true })
}

/** @type {(ctx: Context, guard: Guard) => void} */
function answerUser(ctx, guard) {
  const answers = () => import('./answers.js')
  /** @type {(request: import('./answers.js').Request) => import('../compat.js').Handler} */
  const answerPage = (request) => async (payload) => (await answers()).answerPage(ctx, guard, request, payload)
  serve(ctx, {
    status: answerPage('status'),
    apply: answerPage('apply'),
    restore: answerPage('restore'),
    'missing-guard': (payload) => takePageReport(ctx, payload),
  })
  ctx.inject(['commands'], (/** @type {Context} */ scope) => void scope.commands.register({
    name,
    description: 'show whether Subscriptions is protected, or turn Channel Guard on or off',
    input: { hint: '[apply|restore]' },
    handler: async (/** @type {any} */ { rawInput, agent }) => (await answers()).answerCommand(ctx, guard, rawInput, agent?.session),
  }))
}
