// What the host knows of a whole session and the page, which loads only its end, does not.
import { useSyncExternalStore } from 'react'
import { createStore } from '../store.js'

/** @typedef {{markers: import('../../recall/protocol.js').Marker[], summarized: Set<number>}} Overview */

/** @param {import('./service.js').Ask} ask */
export function createOverviews(ask) {
  const bySession = createStore(/** @type {Record<string, Overview | undefined>} */ ({}))
  /** @type {Map<string, object>} */
  const latestRequests = new Map()

  return {
    /**
     * Asks the host again. Calls that are made together, such as by all the markers of a chat, share one request.
     * @param {string} sessionId
     */
    async refresh(sessionId) {
      const request = { action: 'overview', sessionId }
      const isLatest = () => latestRequests.get(sessionId) === request
      latestRequests.set(sessionId, request)
      await Promise.resolve()
      if (!isLatest()) return
      const { problem, markers, summarized } = await ask(request)
      if (isLatest() && !problem) bySession.set({ ...bySession.get(), [sessionId]: { markers, summarized: new Set(summarized) } })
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
