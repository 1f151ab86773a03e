// Puts the guard's state into words. The page draws them as a card, and text.js joins them into lines.
import { describeProblem } from './problems.js'
import { keyFor } from './strings.js'

/**
 * @import { GuardState, SessionActivity } from '../host/state.js'
 * @import { Translate } from './strings.js'
 */

const COUNTS = /** @type {const} */ (['answersRecovered', 'callsLost', 'repliesParted', 'callsStopped'])

/**
 * @param {GuardState} state
 * @param {Translate} t
 */
export function wordState(state, t) {
  const { families } = state
  // A reason that is true of every family is given once.
  const shared = families[0]?.reasons.filter((reason) => families.every(({ reasons }) => reasons.includes(reason))) ?? []
  return {
    headline: t(`protection.${state.protection}`),
    versions: versionsOf(state, t),
    summary: t(summaryOf(state)),
    problems: state.problems.map((problem) => describeProblem(state, problem, t)),
    families: families.map(({ family, state, reasons }) => ({
      name: t(`family.${family}`),
      state,
      label: t(state === 'not-needed' ? 'noFixNeeded' : `protection.${state}`),
      why: explain(reasons.filter((reason) => !shared.includes(reason)), t),
    })),
    whyForAll: explain(shared, t),
  }
}

/** @type {(activity: SessionActivity, t: Translate) => {name: string, count: number}[]} What the guard has done in a session. */
export const wordActivity = (activity, t) => COUNTS.filter((name) => activity[name] > 0).map((name) => ({ name: t(`session.${name}`), count: activity[name] }))

/** @type {(reasons: string[], t: Translate) => string} */
function explain(reasons, t) {
  const sentences = new Set(reasons.map((reason) => t(keyFor('reason', reason) ?? 'reason.other')))
  return [...sentences].join(t('sentenceSeparator'))
}

/** @type {(state: GuardState) => Parameters<Translate>[0]} */
function summaryOf({ watcher, protection, patchLoaded }) {
  const watcherNews = keyFor('watcher', watcher.state)
  if (watcherNews) return watcherNews
  return protection === 'unknown' && patchLoaded ? 'unknownButPatched' : `summary.${protection}`
}

/** @type {(state: GuardState, t: Translate) => string[]} */
function versionsOf({ versions: { guard, subscriptions: installed, running = installed } }, t) {
  const guardVersion = `Channel Guard ${guard}`
  if (!running) return [guardVersion]
  return [installed && installed !== running ? t('versionRunning', { running, installed }) : `Subscriptions ${running}`, guardVersion]
}
