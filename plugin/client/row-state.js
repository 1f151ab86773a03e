// Holds what one of the plugin's two rows in the host last said of itself.
import { whyCallFailed } from './compat.js'
import { createStore } from './store.js'

/**
 * @import { Context } from '../compat.js'
 * @typedef {'waiting' | 'switched-off' | 'unreachable'} NoState DSH has not answered yet, does not run the row, or does not answer.
 */

const RETRY_MS = 2000

/**
 * Asks now, at each `refresh` or change, and again and again while DSH does not answer, until `ctx` is disposed.
 * @template State
 * @param {Context} ctx
 * @param {(payload: object) => Promise<State | NoState>} ask It rejects as `call` does.
 */
export function followRow(ctx, ask) {
  const store = createStore(/** @type {State | NoState} */ ('waiting'))
  let lastAsked = 0
  let lastAnswered = 0
  let isDisposed = false
  ctx.effect(() => () => (isDisposed = true))

  async function refresh(payload = {}) {
    const turn = ++lastAsked
    const answer = await ask(payload).catch((error) => /** @type {NoState} */ (whyCallFailed(error) === 'absent' ? 'switched-off' : 'unreachable'))
    if (isDisposed || turn < lastAnswered) return
    lastAnswered = turn
    store.set(answer)
    if (answer === 'unreachable') setTimeout(() => turn === lastAsked && refresh(), RETRY_MS)
  }

  ctx.inject(['remote'], (/** @type {Context} */ scope) => {
    // DSH passes on only a fixed list of events, so a row says that DSH's commands have changed whenever it starts, stops or changes.
    scope.effect(() => scope.remote.$on('commands/change', () => refresh()))
    // The connection has been lost or made again.
    scope.effect(() => scope.connection.generation.subscribe(() => refresh()))
  })
  refresh()
  return { get: store.get, subscribe: store.subscribe, refresh }
}
