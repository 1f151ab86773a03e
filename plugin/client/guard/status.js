// Follows the guard's state by asking now and then. A browser allows six connections to a host and DSH holds one for
// each tab, so even one long poll shared by all of them would freeze the page at five tabs.
import { createStore } from '../store.js'

/** @import { GuardState } from '../../host/state.js' */

/** @typedef {ReturnType<typeof followStatus>} Status */

const PAUSE_MS = 2000
const LONGEST_PAUSE_MS = 30_000

/**
 * Keeps the state current until `signal` aborts. A tab that is out of sight asks nothing.
 * @param {(endpoint: string, payload: object) => Promise<GuardState>} call
 * @param {AbortSignal} signal
 * @param {{hidden: boolean}} page
 */
export function followStatus(call, signal, page) {
  /** Undefined before the first answer, and null while DSH is stopped or the guard's row is disabled. */
  const store = createStore(/** @type {GuardState | null | undefined} */ (undefined))
  let directAnswers = 0

  /** @type {typeof call} */
  async function ask(endpoint, payload) {
    const state = await call(endpoint, payload)
    // After an update of the plugin, DSH serves the new page while it may still run the old host half.
    if (!state?.protection) throw new Error('DSH is running another version of Channel Guard. Restart DSH.')
    return state
  }

  /**
   * Calls an endpoint that returns the state, for something that the user did.
   * @param {'status' | 'apply' | 'restore'} endpoint
   * @param {object} payload
   */
  async function request(endpoint, payload) {
    const state = await ask(endpoint, payload)
    directAnswers++
    store.set(state)
    return state
  }

  async function poll() {
    let pause = PAUSE_MS
    while (!signal.aborted) {
      if (!page.hidden) {
        const directAnswersBefore = directAnswers
        const state = await ask('status', {}).catch(() => null)
        // An answer that was overtaken by the result of a button may describe the time before it.
        const wasOvertaken = directAnswers !== directAnswersBefore
        if (!wasOvertaken && !signal.aborted) store.set(state)
        pause = state ? PAUSE_MS : Math.min(pause * 1.5, LONGEST_PAUSE_MS)
      }
      await new Promise((resolve) => setTimeout(resolve, pause))
    }
  }

  poll()
  return { get: store.get, subscribe: store.subscribe, request }
}
