// The live guard: it stands between DSH and every provider, for whatever the patch does not cover or not yet.
import { callNamer, channelRouter } from '../../patch/js/channels.js'
import { offerTrueBlocks } from '../heal/index.js'
import { callStopper } from './fatal-calls.js'
import { safely } from './log.js'

/** @import { Chunk } from '../../patch/js/channels.js' */
/** @import { Guard } from './guard.js' */

/** @typedef {{provider?: string, model?: string, sessionId?: string, messages?: readonly {role: string}[], signal?: AbortSignal}} Request */
/** @typedef {(request: Request, next: () => AsyncIterable<Chunk>) => AsyncIterable<Chunk>} Listener `next` makes the request. */

/**
 * Makes the listener to DSH's `llm/stream`. It passes on the very same chunks until one of them needs mending.
 * @type {(ctx: import('../compat.js').Context, guard: Guard) => Listener}
 */
export function liveGuard(ctx, guard) {
  const readLogFor = offerTrueBlocks(ctx)

  /** @param {Request} request */
  async function prepare(request) {
    const patchArrived = guard.patchOnItsWay(request.provider)
    // DSH itself ends a request that was cancelled meanwhile.
    if (patchArrived) await unlessAborted(patchArrived, request.signal)
    if (guard.isOff) return undefined
    if (!guard.isOutsideSubscriptions(request.provider)) await safely(ctx, 'History is not healed', () => readLogFor(request))
    return callStopper(guard, request)
  }

  return async function* (request, next) {
    /** @type {ReturnType<typeof callStopper> | undefined} */
    let withoutFatalCalls
    await safely(ctx, 'A reply is not guarded', async () => (withoutFatalCalls = await prepare(request)))
    if (!withoutFatalCalls) return yield* next()

    const route = channelRouter()
    const withOwnId = callNamer()
    let wasParted = false
    for await (const chunk of withoutFatalCalls(next())) {
      for (const routed of route(chunk)) {
        if (routed !== chunk && !wasParted) {
          wasParted = true
          guard.activityIn(request.sessionId).repliesParted++
        }
        yield withOwnId(routed)
      }
    }
  }
}

/** @type {(work: Promise<void>, signal?: AbortSignal) => Promise<void>} */
function unlessAborted(work, signal) {
  return new Promise((resolve) => {
    const finish = () => {
      signal?.removeEventListener('abort', finish)
      resolve()
    }
    signal?.addEventListener('abort', finish)
    if (signal?.aborted) finish()
    work.then(finish)
  })
}
