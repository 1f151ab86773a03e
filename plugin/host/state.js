// The guard's state, as codes and values. The page and the slash command each put it into words.
import manifest from '../../manifest.json' with { type: 'json' }
import { isWritten, leavesKimiOut } from './sidecar.js'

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
 * @property {Disk} disk
 * @property {boolean} patchLoaded Whether any patch block is in force in this process.
 * @property {boolean} kimiCallsWork False while a tool call that follows Kimi's thinking has to be stopped.
 * @property {FamilyState[]} families Empty until a running Subscriptions has been checked.
 * @property {FixState[]} fixes Empty until a running Subscriptions has been checked.
 * @property {WatcherHealth} watcher
 * @property {MissingFeature[]} missingFeatures
 * @property {SessionActivity} [session] Present when the caller named an open session.
 */

/**
 * - `checking`: the sidecar has not reported yet, or the patch is being loaded.
 * - `protected`: every fix that the running Subscriptions needs is in force.
 * - `partial`: some fixes are in force and others are not.
 * - `unprotected`: fixes are needed and none is in force. The live guard still keeps answers apart.
 * - `off`: the user turned the guard off.
 * - `not-needed`: the running Subscriptions is right without a patch.
 * - `no-subscriptions`: DSH is running no Subscriptions, which is not a problem.
 * - `unknown`: there is no working sidecar to say. `patchLoaded` tells whether an earlier patch is in force.
 * @typedef {'checking' | 'protected' | 'partial' | 'unprotected' | 'off' | 'not-needed' | 'no-subscriptions' | 'unknown'} Protection
 */

/**
 * `detail` is English text from a program, perhaps with long paths. It belongs in a bug report, not in a headline.
 *
 * | code | Means | cause |
 * | --- | --- | --- |
 * | `watcher-failed` | The sidecar cannot run, so upgrades are not patched | `no-binary` (the platform package is missing), `unreleased` and `other-platform` (there is none, and no Go), `build-failed`, `state-unwritable`, `cannot-start`, `wrong-version`, `keeps-stopping`, `no-profile`, `named-binary` (any fault of the one in DSH_CHANNEL_GUARD_BINARY) |
 * | `unsupported` | The installed Subscriptions cannot be patched; see `versions.lastPatched` | |
 * | `kimi-left-out` | The installed Subscriptions has other fixes, but not Kimi's; see `versions.lastPatched` | `after-restart` while DSH still runs an earlier release |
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
 * The files of Subscriptions. `sound` ones need no patch; `unknown` means that no healthy watcher has reported.
 * @typedef {'unknown' | 'patched' | 'sound' | 'off' | 'unsupported' | 'missing' | 'failed'} Disk
 */

/**
 * One fix, in the running code.
 * @typedef {object} FixState
 * @property {string} fix Its name in the table of fixes, such as "chat stream".
 * @property {Family[]} families
 * @property {'active' | 'not-needed' | 'needs-restart' | 'not-applied' | 'left-out' | 'unconfirmed' | 'off'} state
 *   `not-applied` follows a failed write. `unconfirmed` is no fix, but a provider that could not be shown to use its fixes.
 * @property {string} [reason] For `left-out` and `unconfirmed`: `not-found`, `constant`, `not-reached`, `bypassed`, `cannot-run`, `probe-failed`, `needs-other-fix` or `timed-out`.
 * @property {string} [detail] With a reason: the prover's own words, for a bug report.
 */

/** @typedef {'kimi' | 'chat' | 'claude' | 'gemini' | 'codex'} Family `chat` is every chat-format provider but Kimi. */

/**
 * @typedef {object} FamilyState
 * @property {Family} family
 * @property {'protected' | 'partial' | 'unprotected' | 'off' | 'not-needed'} state
 * @property {string[]} reasons Why it is not whole: the `reason` of each fix that has one, `needs-restart` or `not-applied`.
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

/** @type {Family[]} */
const FAMILIES = ['kimi', 'chat', 'claude', 'gemini', 'codex']

/**
 * @param {Guard} guard
 * @param {{dsh?: string, missingFeatures?: MissingFeature[]}} [host]
 * @returns {GuardState}
 */
export function stateOf(guard, { dsh, missingFeatures = [] } = {}) {
  const { watcher } = guard
  // The files may have changed since a watcher that is not running last looked.
  const onDisk = watcher.state === 'running' ? guard.report : undefined
  const fixes = fixStates(guard)
  const protection = protectionOf(guard, fixes)
  return {
    protection,
    problems: problemsOf(guard, onDisk, protection, fixes, missingFeatures),
    action: actionFor(guard, onDisk),
    versions: {
      guard: manifest.version,
      subscriptions: onDisk?.version,
      running: guard.proof()?.version,
      lastPatched: guard.report?.lastPatchedVersion,
      dsh,
      node: process.versions.node,
      platform: `${process.platform}-${process.arch}`,
      profile: guard.report?.profile,
    },
    goBack: onDisk?.goBack,
    disk: diskOf(onDisk),
    patchLoaded: guard.loadedFixes().size > 0,
    kimiCallsWork: guard.kimiCallsWork,
    families: familyStates(fixes, leavesKimiOut(guard.proof() ?? onDisk)),
    fixes,
    watcher,
    missingFeatures,
  }
}

/** @type {(report: Report | undefined) => Disk} */
function diskOf(report) {
  if (!report) return 'unknown'
  switch (report.state) {
    case 'applied':
    case 'ok':
      return report.blocks?.length ? 'patched' : 'sound'
    case 'held':
      return 'off'
    default:
      return report.state
  }
}

/** @type {(guard: Guard) => FixState[]} */
function fixStates(guard) {
  if (!guard.runsSubscriptions) return []
  const proof = guard.proof()
  const loadedFixes = guard.loadedFixes()
  const loadedFiles = guard.modules()?.map(({ file }) => file)

  /** A file that DSH has yet to load will bring its patch block along. */
  const comesWithItsFile = (/** @type {string} */ fix) => !guard.running.restart && isWritten(guard.report) && proof?.blocks?.some(
    ({ file, wraps }) => loadedFiles?.includes(file) === false && wraps.some((wrap) => wrap.fix === fix),
  )

  /** @type {(finding: Finding) => FixState['state']} */
  function stateOfFix({ fix, state, patched }) {
    if (guard.isOff) return 'off'
    if (loadedFixes.has(fix) || comesWithItsFile(fix)) return 'active'
    if (state !== 'already-fixed') return fix.endsWith(' path') ? 'unconfirmed' : 'left-out'
    // Findings on other source than the running one say nothing of what the running one does right by itself.
    if (proof && !patched) return 'not-needed'
    return isWritten(guard.report) ? 'needs-restart' : 'not-applied'
  }

  const isAwaitingProof = !proof && guard.isBusy
  const findings = isAwaitingProof ? [] : (proof ?? guard.report)?.fixes ?? []
  return findings.map((finding) => {
    const { fix, families = [], reason, detail } = finding
    const state = stateOfFix(finding)
    return state === 'left-out' || state === 'unconfirmed' ? { fix, families, state, reason, detail } : { fix, families, state }
  })
}

/** @param {FixState} fix */
const isLacking = ({ state }) => state !== 'active' && state !== 'not-needed' && state !== 'off'

/**
 * How well some fixes, taken together, protect the providers that they serve.
 * @type {(fixes: FixState[]) => FamilyState['state']}
 */
function coverOf(fixes) {
  if (fixes.some(({ state }) => state === 'off')) return 'off'
  const isAnyActive = fixes.some(({ state }) => state === 'active')
  const lacking = fixes.filter(isLacking)
  if (lacking.length === 0) return isAnyActive ? 'protected' : 'not-needed'
  return isAnyActive || lacking.every(({ state }) => state === 'unconfirmed') ? 'partial' : 'unprotected'
}

/** @type {(fixes: FixState[], isKimiLeftOut: boolean) => FamilyState[]} */
function familyStates(fixes, isKimiLeftOut) {
  return FAMILIES.flatMap((family) => {
    const own = fixes.filter(({ families }) => families.includes(family))
    const reasons = new Set(own.filter(isLacking).map(({ reason, state }) => reason ?? state))
    const cover = coverOf(own)
    // The fixes that every provider shares do not make up for those that Kimi cannot do without.
    const state = family === 'kimi' && isKimiLeftOut && cover === 'partial' ? 'unprotected' : cover
    return own.length > 0 ? { family, state, reasons: [...reasons] } : []
  })
}

/** @type {(guard: Guard, fixes: FixState[]) => Protection} */
function protectionOf(guard, fixes) {
  if (guard.isOff) return 'off'
  if (fixes.length > 0) {
    const cover = coverOf(fixes)
    // A release that is right for Kimi by itself is partly protected, though no fix is in force.
    const isRightForKimi = guard.kimiCallsWork && guard.proof()?.problem === undefined
    return cover === 'unprotected' && isRightForKimi ? 'partial' : cover
  }
  const isWatcherDown = guard.watcher.state === 'failed' || guard.watcher.state === 'unresponsive'
  if (!guard.report && !isWatcherDown) return 'checking'
  if (!guard.runsSubscriptions) return 'no-subscriptions'
  if (isWatcherDown) return 'unknown'
  if (guard.isBusy) return 'checking'
  const isKnownFaulty = guard.report?.state === 'unsupported' || guard.report?.cause === 'permission' || guard.report?.cause === 'disk-full'
  return isKnownFaulty && guard.loadedFixes().size === 0 ? 'unprotected' : 'unknown'
}

/** @type {(guard: Guard, onDisk: Report | undefined, protection: Protection, fixes: FixState[], missing: MissingFeature[]) => Problem[]} */
function problemsOf({ watcher, running: { restart } }, onDisk, protection, fixes, missing) {
  const runsEarlierRelease = restart?.cause === 'other-source'
  // A test that ran out of time is tried again, so it is no reason to change Subscriptions.
  const kimiTimedOut = onDisk?.fixes?.some(({ reason, families }) => reason === 'timed-out' && families?.includes('kimi'))
  const isKimiLeftOut = leavesKimiOut(onDisk) && !kimiTimedOut
  // A restart gains nothing while an earlier release runs with its whole patch, and would cost Kimi its own.
  const isRestartNeedless = runsEarlierRelease && (protection === 'protected' || protection === 'not-needed' || isKimiLeftOut)
  // What an earlier release lacks says nothing of the installed one, and the restart is its remedy.
  const isAnyLeftOut = !runsEarlierRelease && fixes.some(({ state }) => state === 'left-out' || state === 'unconfirmed')
  /** @type {Problem[]} */
  const problems = []
  if (watcher.state === 'failed') problems.push({ code: 'watcher-failed', cause: watcher.cause, detail: watcher.detail })
  if (onDisk?.state === 'unsupported') problems.push({ code: 'unsupported', detail: onDisk.problem ?? onDisk.summary })
  if (isKimiLeftOut) problems.push({ code: 'kimi-left-out', cause: runsEarlierRelease ? 'after-restart' : undefined, detail: onDisk?.problem })
  if (onDisk?.state === 'failed') problems.push({ code: 'patch-failed', cause: onDisk.cause, detail: onDisk.summary })
  if (restart && !isRestartNeedless) problems.push({ code: 'restart', ...restart })
  if (isAnyLeftOut && !isKimiLeftOut && onDisk?.state !== 'unsupported') problems.push({ code: 'left-out' })
  if (onDisk?.rival) problems.push({ code: 'rival' })
  if (watcher.state === 'building') problems.push({ code: 'building', detail: watcher.detail })
  if (missing.length > 0) problems.push({ code: 'missing-features' })
  return problems
}

/** @type {(guard: Guard, onDisk: Report | undefined) => GuardState['action']} */
function actionFor(guard, onDisk) {
  if (guard.isOff) return 'turn-on'
  return onDisk && onDisk.state !== 'missing' ? 'turn-off' : undefined
}
