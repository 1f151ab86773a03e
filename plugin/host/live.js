// The live guard: it stands between DSH and every provider, for whatever the patch does not cover or not yet.
import { channelRouter } from '../../patch/js/channels.js'
import { withoutFatalCalls } from './fatal-calls.js'

/** @import { Chunk } from '../../patch/js/channels.js' */
/** @import { Guard } from './guard.js' */

/** @typedef {{provider?: string, model?: string, sessionId?: string, signal?: AbortSignal}} Request */

/**
 * A listener to DSH's `llm/stream`.
 * @type {(guard: Guard, request: Request, next: () => AsyncIterable<Chunk>) => AsyncIterable<Chunk>}
 */
export function guardStream(guard, request, next) {
  const patchArrived = guard.patchOnItsWay(request.provider)
  return guard.isOff && !patchArrived ? next() : guardedReply(guard, request, next, patchArrived)
}

/**
 * Until two kinds of content share an index, this passes on the very same chunks.
 * @param {Guard} guard
 * @param {Request} request
 * @param {() => AsyncIterable<Chunk>} next Makes the request.
 * @param {Promise<void>} [patchArrived]
 */
async function* guardedReply(guard, request, next, patchArrived) {
  // DSH itself ends a request that was cancelled meanwhile.
  if (patchArrived) await unlessAborted(patchArrived, request.signal)
  if (guard.isOff) return yield* next()

  const route = channelRouter()
  let wasParted = false
  for await (const chunk of withoutFatalCalls(next(), guard, request)) {
    for (const routed of route(chunk)) {
      if (routed !== chunk && !wasParted) {
        wasParted = true
        guard.activityIn(request.sessionId).repliesParted++
      }
      yield routed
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
