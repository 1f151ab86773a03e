// Follows the guard's status. A browser allows six connections to a host, so all tabs share one long poll.

/** @typedef {{kind: 'restart' | 'unsupported' | 'failed' | 'sidecar' | 'rival', reason: string}} Notice */

const SHARED_NAME = 'dsh-channel-guard:status'
const LONGEST_PAUSE_MS = 20_000

/**
 * Calls `show` with the current notice, or null, until `signal` aborts.
 * @param {(payload: {after?: string}) => Promise<{revision: string, notice: Notice | null}>} ask
 * @param {(notice: Notice | null) => void} show
 * @param {AbortSignal} signal
 * @param {LockManager | undefined} locks Absent on a page served over plain HTTP from another machine.
 */
export async function followStatus(ask, show, signal, locks) {
  const tabs = new BroadcastChannel(SHARED_NAME)
  tabs.onmessage = ({ data }) => show(data)
  signal.addEventListener('abort', () => tabs.close())

  /** @param {string} [after] */
  async function refresh(after) {
    // With DSH stopped or the guard's row disabled, there is nothing to say.
    const { revision, notice } = await ask({ after }).catch(() => ({ revision: undefined, notice: null }))
    if (signal.aborted) return
    show(notice)
    tabs.postMessage(notice)
    return revision
  }

  /** @param {number} ms */
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms))

  async function lead() {
    for (let after, failures = 0; !signal.aborted;) {
      after = await refresh(after)
      if (after === undefined) await pause(Math.min(500 * 2 ** failures++, LONGEST_PAUSE_MS))
      else failures = 0
    }
  }

  await refresh()
  await locks?.request(SHARED_NAME, { signal }, lead).catch(() => {})
  // No tab can be elected, so none may hold a connection.
  while (!signal.aborted) await pause(LONGEST_PAUSE_MS).then(() => refresh())
}
