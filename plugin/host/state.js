// The guard's state, as codes and values. ../wording puts it into words.
import manifest from '../../manifest.json' with { type: 'json' }

/** @import { MissingFeature } from '../features.js' */
/** @import { Guard } from './guard.js' */
/** @import { Finding, Report } from './sidecar.js' */

/**
 * @typedef {object} GuardState
 * @property {Protection} protection How the code that DSH is running stands. This is the headline.
 * @property {Problem[]} problems What needs the user's attention, the gravest first. Empty when all is well.
 * @property {'turn-on' | 'turn-off'} [action] The switch that can be used now: the endpoint `apply` or `restore`.
 * @property {Versions} versions
 * @property {string} [goBack] A command that installs `versions.lastPatched`.
 * @property {Report['state']} disk The watcher's word on the files, for a bug report. It is `unknown` unless a healthy watcher has reported.
 * @property {boolean} patchLoaded Whether any patch block is in force in this process.
 * @property {boolean} kimiCallsWork False while a tool call that follows Kimi's thinking may have to be stopped.
 * @property {FamilyState[]} families Empty unless the running Subscriptions is as it was proven.
 * @property {Finding[]} fixes The sidecar's findings on it, for a bug report.
 * @property {WatcherHealth} watcher
 * @property {MissingFeature[]} missingFeatures
 * @property {SessionActivity} [session] Present when the caller named an open session.
 */

/**
 * - `checking`: the sidecar has not reported yet, or the patch is being loaded.
 * - a `Cover`: what the sidecar says of the running code. In every case the live guard keeps answers apart.
 * - `off`: the user turned the guard off.
 * - `no-subscriptions`: Subscriptions is not installed, which is not a problem.
 * - `subscriptions-off`: it is installed, but DSH is not running it.
 * - `unknown`: no report is about the running code. `patchLoaded` tells whether an earlier patch is in force.
 * @typedef {'checking' | Cover | 'off' | 'no-subscriptions' | 'subscriptions-off' | 'unknown'} Protection
 */

/** @typedef {'protected' | 'partial' | 'unprotected' | 'not-needed'} Cover internal/watch/cover.go says what each means. */

/**
 * `detail` is English text from a program, perhaps with long paths. It belongs in a bug report, not in a headline.
 *
 * | code | Means | cause |
 * | --- | --- | --- |
 * | `watcher-failed` | The sidecar cannot run, so upgrades are not patched | `no-binary` (the platform package is missing), `unreleased` and `other-platform` (there is none, and no Go), `build-failed`, `state-unwritable`, `cannot-start`, `wrong-version`, `keeps-stopping`, `no-profile`, `named-binary` (any fault of the one in DSH_CHANNEL_GUARD_BINARY) |
 * | `unsupported` | The installed Subscriptions cannot be patched; see `versions.lastPatched` | `after-restart` while DSH still runs an earlier release that protects Kimi |
 * | `kimi-left-out` | The installed Subscriptions has other fixes, but not Kimi's; see `versions.lastPatched` | The same |
 * | `patch-failed` | The patch could not be proven or written | the sidecar's: `permission`, `disk-full`, `prover` and others |
 * | `restart` | The files are right, and DSH must restart to run them | a `RestartCause` |
 * | `left-out` | Other fixes could not be proven; see `families` | |
 * | `rival` | dsh-kimi-channel-guard is installed too | |
 * | `building` | The sidecar is being built, which can take minutes | |
 * | `missing-features` | This DSH lacks something; see `missingFeatures` | |
 *
 * @typedef {object} Problem
 * @property {'watcher-failed' | 'unsupported' | 'kimi-left-out' | 'patch-failed' | 'restart' | 'left-out' | 'rival' | 'building' | 'missing-features'} code
 * @property {string} [cause]
 * @property {string} [detail]
 */

/**
 * - `other-source`: DSH is running another Subscriptions than the one on disk.
 * - `needs-fresh-load`: this patch was proven only for modules that are loaded with it.
 * - `refused`: Node did not let the guard change the loaded code.
 * @typedef {'other-source' | 'needs-fresh-load' | 'refused'} RestartCause
 */

/**
 * @typedef {object} Versions
 * @property {string} guard
 * @property {string} [subscriptions] The Subscriptions on disk. Absent while no healthy watcher vouches for it.
 * @property {string} [running] The Subscriptions that DSH is running, if that is known. It differs after an upgrade that DSH has not loaded.
 * @property {string} [lastPatched] The last Subscriptions that was patched here, to go back to.
 * @property {string} [dsh]
 * @property {string} node
 * @property {string} platform Such as `win32-x64`.
 * @property {string} [profile] The name of the running profile, for commands that must run as printed.
 */

/**
 * @typedef {object} FamilyState
 * @property {'kimi' | 'chat' | 'claude' | 'gemini' | 'codex'} family `chat` is every chat-format provider but Kimi.
 * @property {Cover} state
 * @property {string[]} reasons Why it is not whole. patch/verdict.go lists them.
 */

/**
 * @typedef {object} WatcherHealth
 * @property {'starting' | 'building' | 'running' | 'unresponsive' | 'restarting' | 'failed'} state
 * @property {string} [cause] For `failed`, as in the problem `watcher-failed`.
 * @property {string} [detail]
 */

/**
 * What the guard has done in one session.
 * @typedef {object} SessionActivity
 * @property {number} answersRecovered Stored replies whose thought and answer were merged, and are shown and replayed apart.
 * @property {number} callsLost Stored replies whose tool call was swallowed and never ran.
 * @property {number} repliesParted Replies that the live guard kept apart since DSH started.
 * @property {number} callsStopped Turns that the live guard ended before a tool call, since DSH started.
 */

/**
 * @param {Guard} guard
 * @param {{dsh?: string, missingFeatures?: MissingFeature[]}} [host]
 * @returns {GuardState}
 */
export function stateOf(guard, { dsh, missingFeatures = [] } = {}) {
  const { watcher } = guard
  // The files may have changed since a watcher that is not running last looked.
  const onDisk = watcher.state === 'running' ? guard.report : undefined
  const proof = guard.proof()
  const protection = protectionOf(guard, proof)
  return {
    protection,
    problems: problemsOf(guard, onDisk, proof).concat(missingFeatures.length > 0 ? { code: 'missing-features' } : []),
    action: actionFor(guard, onDisk),
    versions: {
      guard: manifest.version,
      subscriptions: onDisk?.version,
      running: proof?.version,
      lastPatched: guard.report?.lastPatchedVersion,
      dsh,
      node: process.versions.node,
      platform: `${process.platform}-${process.arch}`,
      profile: guard.report?.profile,
    },
    goBack: onDisk?.goBack,
    disk: onDisk?.state ?? 'unknown',
    patchLoaded: guard.isPatchLoaded,
    kimiCallsWork: proof ? proof.kimiGetsReasoning === true : guard.isPatchLoaded,
    families: proof?.families ?? [],
    fixes: proof?.fixes ?? [],
    watcher,
    missingFeatures,
  }
}

/** @type {(guard: Guard, proof: Report | undefined) => Protection} */
function protectionOf(guard, proof) {
  const { report, watcher } = guard
  if (guard.isOff) return 'off'
  if (proof?.protection) return proof.protection
  const isWatcherDown = watcher.state === 'failed' || watcher.state === 'unresponsive'
  if (!isWatcherDown && (!report || guard.isBusy)) return 'checking'
  if (!guard.runsSubscriptions) return report?.root ? 'subscriptions-off' : 'no-subscriptions'
  // After these failures the sidecar had a patch to write, so the files are known to need one.
  const needsPatch = guard.running.restart || report?.trouble === 'unsupported' || report?.cause === 'permission' || report?.cause === 'disk-full'
  return needsPatch && !guard.isPatchLoaded ? 'unprotected' : 'unknown'
}

/** @type {(guard: Guard, onDisk: Report | undefined, proof: Report | undefined) => Problem[]} */
function problemsOf(guard, onDisk, proof) {
  const { watcher } = guard
  const { trouble, cause, problem, summary, rival } = onDisk ?? {}
  const restart = !guard.isOff && guard.runsSubscriptions ? guard.running.restart : undefined
  const runsEarlierRelease = restart?.cause === 'other-source'
  const isKimiRightNow = proof ? !proof.problem : guard.isPatchLoaded
  // A restart gains nothing while an earlier release runs with its whole patch, and would cost Kimi its own.
  const isRestartNeedless = runsEarlierRelease && ((proof && !proof.trouble) || trouble === 'kimi-left-out')

  /** @type {Problem[]} */
  const problems = []
  if (watcher.state === 'failed') problems.push({ code: 'watcher-failed', cause: watcher.cause, detail: watcher.detail })
  if (trouble === 'unsupported' || trouble === 'kimi-left-out') problems.push({ code: trouble, cause: isKimiRightNow ? 'after-restart' : undefined, detail: problem })
  if (trouble === 'patch-failed') problems.push({ code: trouble, cause, detail: summary })
  if (restart && !isRestartNeedless) problems.push({ code: 'restart', ...restart })
  // What an earlier release lacks says nothing of the installed one, and the restart is its remedy.
  if (proof?.trouble === 'left-out' && !runsEarlierRelease) problems.push({ code: 'left-out' })
  if (rival) problems.push({ code: 'rival' })
  if (watcher.state === 'building') problems.push({ code: 'building', detail: watcher.detail })
  return problems
}

/** @type {(guard: Guard, onDisk: Report | undefined) => GuardState['action']} */
function actionFor(guard, onDisk) {
  if (guard.isOff) return 'turn-on'
  return onDisk && onDisk.state !== 'missing' ? 'turn-off' : undefined
}
