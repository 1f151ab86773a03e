// node:timers/promises.
import { abortError } from '../internal/errors.js'
import * as timers from '../timers.js'

/** @typedef {{signal?: AbortSignal}} Options */

/** @type {(start: (callback: () => void) => unknown, value: unknown, options?: Options) => Promise<unknown>} */
function wait(start, value, { signal } = {}) {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw abortError(signal.reason)
    const onAbort = () => {
      timers.clearTimeout(timer)
      reject(abortError(signal?.reason))
    }
    const timer = start(() => {
      signal?.removeEventListener('abort', onAbort)
      resolve(value)
    })
    signal?.addEventListener('abort', onAbort)
  })
}

/** @type {(delay?: number, value?: unknown, options?: Options) => Promise<unknown>} */
export const setTimeout = (delay, value, options) => wait((callback) => timers.setTimeout(callback, delay), value, options)

/** @type {(value?: unknown, options?: Options) => Promise<unknown>} */
export const setImmediate = (value, options) => wait(timers.setImmediate, value, options)

/**
 * @param {number} [delay]
 * @param {unknown} [value]
 * @param {Options} [options]
 */
export async function* setInterval(delay, value, options) {
  for (;;) yield await setTimeout(delay, value, options)
}

export const scheduler = {
  wait: (/** @type {number} */ delay, /** @type {Options} */ options) => setTimeout(delay, undefined, options),
  yield: () => setImmediate(),
}
