// Puts the guard's problems into words, for both the notice and the card: what is wrong, what it costs, and what to do.
import { keyFor } from './strings.js'

/**
 * @import { GuardState, Problem } from '../host/state.js'
 * @import { Translate } from './strings.js'
 */

/**
 * @typedef {object} ProblemWords
 * @property {string} title
 * @property {string[]} sentences What it costs the user, and then the next step.
 * @property {{command: string, inDesktop: string}} [wayBack] How to return to the last Subscriptions that was patched.
 * @property {boolean} [asksForReport] The step speaks of the report, so there must be a button for it.
 * @property {boolean} [asksToTryAgain]
 */

/** @typedef {Omit<ProblemWords, 'title'>} Advice */

const SUBSCRIPTIONS = '@goodandready/dsh-subscriptions'

/** @type {(state: GuardState, problem: Problem, t: Translate) => ProblemWords} */
export function describeProblem(state, problem, t) {
  const { subscriptions, dsh } = state.versions
  const title = t(keyFor('problem', problem.code) ?? 'problem.other', {
    subscriptions: subscriptions ? `Subscriptions ${subscriptions}` : 'Subscriptions',
    dsh: dsh ? `DSH ${dsh}` : t('thisDsh'),
  })
  return { title, ...advise(state, problem, t) }
}

/** @type {(state: GuardState, problem: Problem, t: Translate) => Advice} */
function advise(state, { code, cause }, t) {
  const stepForCause = keyFor(code, cause)
  const kimiEffect = kimiCallsStop(state) ? [t('effect.kimiCallsStop')] : []
  switch (code) {
    case 'watcher-failed': {
      const effect = kimiEffect[0] ?? t(state.patchLoaded ? 'effect.upgradesUnpatched' : 'effect.notChecked')
      // Trying again finds and starts the program anew.
      return { sentences: [effect, t(stepForCause ?? 'step.report')], asksToTryAgain: true, asksForReport: true }
    }
    case 'unsupported':
      return adviseOtherVersion(state, kimiEffect[0] ?? t(cause === 'after-restart' ? 'effect.afterRestart' : 'effect.thoughtsReplayed'), t)
    case 'kimi-left-out':
      return adviseOtherVersion(state, kimiEffect[0] ?? t(cause === 'after-restart' ? 'effect.afterRestart' : 'effect.kimiCallsAtRisk'), t)
    case 'patch-failed':
      return { sentences: [...kimiEffect, t(stepForCause ?? 'step.tryAgain')], asksToTryAgain: true, asksForReport: true }
    case 'restart':
      return { sentences: [...(stepForCause ? [t(stepForCause)] : []), ...kimiEffect] }
    case 'left-out':
      return adviseOnLeftOut(state, kimiEffect, t)
    case 'rival':
      return { sentences: [t('step.removeRival')] }
    case 'building':
      return { sentences: [t('step.wait'), ...(kimiCallsStop(state) ? [t('effect.kimiCallsWait')] : [])] }
    case 'missing-features': {
      const names = new Set(state.missingFeatures.map(({ feature }) => featureName(feature, t)))
      return { sentences: [t('effect.features', { names: [...names].join(t('listSeparator')) }), t('step.update')], asksForReport: true }
    }
    default:
      return { sentences: [t('step.report')], asksForReport: true }
  }
}

/**
 * Someone who has turned the guard off, or runs no Subscriptions, has no turns stopped by it.
 * @param {GuardState} state
 */
export const kimiCallsStop = ({ kimiCallsWork, protection }) => !kimiCallsWork && !['off', 'no-subscriptions', 'subscriptions-off'].includes(protection)

/** @type {(feature: string, t: Translate) => string} */
export function featureName(feature, t) {
  const key = keyFor('feature', feature)
  return key ? t(key) : feature
}

/** @type {(state: GuardState, kimiEffect: string[], t: Translate) => Advice} */
function adviseOnLeftOut(state, kimiEffect, t) {
  const affected = state.families.filter((it) => it.state === 'partial' || it.state === 'unprotected')
  const names = affected.map(({ family }) => t(`family.${family}`)).join(t('listSeparator'))
  const effects = [...(names ? [t('effect.families', { names })] : []), ...kimiEffect]

  const leftOut = state.fixes.filter(({ reason }) => reason)
  const mayPassLater = leftOut.some(({ reason }) => reason === 'timed-out')
    && leftOut.every(({ reason }) => reason === 'timed-out' || reason === 'needs-other-fix')
  return { sentences: [...effects, ...nodeStep(state, t), t(mayPassLater ? 'step.retriesItself' : 'step.update')], asksForReport: !mayPassLater }
}

/**
 * What helps when this Subscriptions and this guard do not fit: an older one of the first, or a newer one of the second.
 * @type {(state: GuardState, effect: string, t: Translate) => Advice}
 */
function adviseOtherVersion(state, effect, t) {
  const { goBack, versions: { lastPatched } } = state
  const first = [effect, ...nodeStep(state, t)]
  if (!goBack) return { sentences: [...first, t('step.update')], asksForReport: true }
  return {
    sentences: [...first, t('step.goBack', { version: lastPatched })],
    wayBack: { command: goBack, inDesktop: t('step.goBackInDesktop', { spec: `${SUBSCRIPTIONS}@${lastPatched}` }) },
    asksForReport: true,
  }
}

/** @type {(state: GuardState, t: Translate) => string[]} A fix that only the sandbox has refused may yet pass in a real Node. */
const nodeStep = ({ fixes }, t) => (fixes.some(({ sandboxOnly }) => sandboxOnly) ? [t('step.installNode')] : [])
