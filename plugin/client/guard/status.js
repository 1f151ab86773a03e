// Holds the guard's state, as the host half last gave it.
import { whyCallFailed } from '../compat.js'
import { createStore } from '../store.js'

/** @import { GuardState } from '../../host/state.js' */

/**
 * Why the page has no state: DSH has not answered yet, does not run the Protection component, or does not answer.
 * @typedef {'waiting' | 'switched-off' | 'unreachable'} NoState
 */

/** @typedef {ReturnType<typeof followStatus>} Status */

const RETRY_MS = 2000

/**
 * Asks for the state now, at each `refresh`, and again and again while DSH does not answer, until `signal` aborts.
 * @param {(endpoint: string, payload: object) => Promise<GuardState>} call
 * @param {AbortSignal} signal
 */
export function followStatus(call, signal) {
  const store = createStore(/** @type {GuardState | NoState} */ ('waiting'))
  let lastAsked = 0
  let lastAnswered = 0

  /** @type {(payload: object) => Promise<GuardState | NoState>} */
  async function ask(payload) {
    try {
      const state = await call('status', payload)
      // After an update of the plugin, DSH serves the new page while it may still run the old host half.
      return state?.protection ? state : 'unreachable'
    } catch (error) {
      return whyCallFailed(error) === 'absent' ? 'switched-off' : 'unreachable'
    }
  }

  /** @param {{fresh?: boolean}} [payload] `fresh` has the background program look at Subscriptions again first. */
  async function refresh(payload = {}) {
    const turn = ++lastAsked
    const answer = await ask(payload)
    if (signal.aborted || turn < lastAnswered) return
    lastAnswered = turn
    store.set(answer)
    if (answer === 'unreachable') setTimeout(() => turn === lastAsked && refresh(), RETRY_MS)
  }

  refresh()
  return {
    get: store.get,
    subscribe: store.subscribe,
    refresh,
    /** @type {(endpoint: 'apply' | 'restore') => Promise<unknown>} Turns the guard on or off. The state is current once it settles. */
    act: (endpoint) => call(endpoint, {}).finally(() => refresh()),
    /** @param {string} sessionId */
    activityIn: async (sessionId) => (await call('status', { sessionId })).session,
  }
}
