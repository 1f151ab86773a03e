// Which problems the user has dismissed from the notice. It is kept in the browser, so it lasts across tabs and reloads.
import { kimiCallsStop } from '../../wording/problems.js'
import { createStore } from '../store.js'

/** @import { GuardState, Problem } from '../../host/state.js' */

export const STORAGE_KEY = 'dsh-channel-guard.dismissed'

/**
 * Lines that stay the same for as long as the problem does. Another version or another cause is another problem, and so
 * is each missing feature. One that has begun to stop Kimi's tool calls has a line more.
 * @type {(state: GuardState, problem: Problem) => string[]}
 */
function identify(state, { code, cause }) {
  const { versions, missingFeatures, families } = state
  if (code === 'missing-features') return missingFeatures.map(({ feature }) => JSON.stringify([code, versions.guard, versions.dsh, feature]))
  const affected = code === 'left-out' ? families.filter(({ reasons }) => reasons.length > 0).map(({ family }) => family) : []
  const line = JSON.stringify([code, versions.guard, versions.subscriptions, cause, affected])
  return state.protection !== 'checking' && kimiCallsStop(state) ? [line, `${line} stops Kimi`] : [line]
}

/** @param {GuardState} state */
const identifyAll = (state) => state.problems.flatMap((problem) => identify(state, problem))

/** @param {string} line */
const isAboutFeatures = (line) => line.startsWith('["missing-features"')

/** @param {() => Pick<Storage, 'getItem' | 'setItem'>} getStorage It throws in a browser that is set to store nothing. */
export function createDismissals(getStorage) {
  const dismissed = createStore(read())

  function read() {
    try {
      return getStorage().getItem(STORAGE_KEY)?.split('\n').filter(Boolean) ?? []
    } catch {
      return []
    }
  }

  /** @param {string[]} lines */
  function write(lines) {
    dismissed.set(lines)
    try {
      getStorage().setItem(STORAGE_KEY, lines.join('\n'))
    } catch {
      // They then last for as long as this page is open.
    }
  }

  return {
    subscribe: dismissed.subscribe,
    /** For when another tab has written. */
    readAgain: () => dismissed.set(read()),

    /**
     * The gravest problem that has not been dismissed.
     * @param {GuardState} state
     */
    firstToShow: (state) => state.problems.find((problem) => identify(state, problem).some((line) => !dismissed.get().includes(line))),

    /**
     * Dismisses every problem of the state, so that the next does not take the place of the first.
     * @param {GuardState} state
     */
    dismiss: (state) => write([...new Set([...dismissed.get(), ...identifyAll(state)])]),

    /**
     * Forgets the problems that have ended, so that one that comes back is shown again.
     * @param {GuardState} state
     */
    forgetEnded(state) {
      // A DSH that has just started has not found its problems yet. Missing features turn up later still, as they are used.
      const hasLooked = state.watcher.state === 'running' && state.protection !== 'checking'
      if (!hasLooked) return
      const present = identifyAll(state)
      const kept = dismissed.get().filter((line) => present.includes(line) || isAboutFeatures(line))
      if (kept.length !== dismissed.get().length) write(kept)
    },
  }
}
