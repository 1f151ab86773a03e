// The edit that a session's log holds and that never became a message.
import { useSyncExternalStore } from 'react'
import { createStore } from '../store.js'

/** @typedef {import('../../recall/protocol.js').Overview} Overview */

/** @param {import('./service.js').Ask} ask */
export function createOverviews(ask) {
  const bySession = createStore(/** @type {Record<string, Overview | undefined>} */ ({}))
  /** @type {Map<string, object>} */
  const latestRequests = new Map()

  return {
    /**
     * Asks the host again. Calls that are made together share one request.
     * @param {string} sessionId
     */
    async refresh(sessionId) {
      const request = { action: 'overview', sessionId }
      const isLatest = () => latestRequests.get(sessionId) === request
      latestRequests.set(sessionId, request)
      await Promise.resolve()
      if (!isLatest()) return
      const { problem, markers } = await ask(request)
      if (isLatest() && !problem) bySession.set({ ...bySession.get(), [sessionId]: { markers } })
    },

    /**
     * A hook that selects from a session's overview, and gives undefined until there is one.
     * @template T
     * @param {string} sessionId
     * @param {(overview: Overview) => T} select
     */
    use: (sessionId, select) => useSyncExternalStore(bySession.subscribe, () => {
      const overview = bySession.get()[sessionId]
      return overview && select(overview)
    }),
  }
}
