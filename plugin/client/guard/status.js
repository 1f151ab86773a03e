// The guard's state, as the host half last gave it.
import { call } from '../compat.js'
import { followRow } from '../row-state.js'

/** @typedef {ReturnType<typeof followStatus>} Status */

/** @param {import('../../compat.js').Context} ctx */
export function followStatus(ctx) {
  const row = followRow(ctx, async (payload) => {
    /** @type {import('../../host/state.js').GuardState} */
    const state = await call(ctx, 'status', payload)
    // After an update of the plugin, DSH serves the new page while it may still run the old host half.
    return state?.protection ? state : 'unreachable'
  })
  return {
    ...row,
    /** @type {(endpoint: 'apply' | 'restore') => Promise<unknown>} Turns the guard on or off. The state is current once it settles. */
    act: (endpoint) => call(ctx, endpoint, {}).finally(() => row.refresh()),
    /** @param {string} sessionId */
    activityIn: async (sessionId) => (await call(ctx, 'status', { sessionId })).session,
  }
}
