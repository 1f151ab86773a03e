// Follows the guard's status by asking now and then. A browser allows six connections to a host and DSH holds one for
// each tab, so even one long poll shared by all of them would freeze the page at five tabs.

/** @typedef {import('../../host/status.js').Notice} Notice */

const PAUSE_MS = 2000
const LONGEST_PAUSE_MS = 30_000

/**
 * Calls `show` whenever the notice changes, until `signal` aborts. A tab that is out of sight asks nothing.
 * @param {() => Promise<{notice: Notice | null}>} ask
 * @param {(notice: Notice | null) => void} show
 * @param {AbortSignal} signal
 * @param {{hidden: boolean}} page
 */
export async function followStatus(ask, show, signal, page) {
  for (let pause = PAUSE_MS, last = 'null'; !signal.aborted; await new Promise((resolve) => setTimeout(resolve, pause))) {
    if (page.hidden) continue
    // With DSH stopped or the guard's row disabled, there is nothing to say.
    const status = await ask().catch(() => null)
    pause = status ? PAUSE_MS : Math.min(pause * 1.5, LONGEST_PAUSE_MS)
    const notice = status?.notice ?? null
    // Only a change is shown, so a dismissed notice stays away.
    if (JSON.stringify(notice) !== last) show(notice)
    last = JSON.stringify(notice)
  }
}
