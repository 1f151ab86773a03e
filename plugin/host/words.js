// The guard's state in words, for the terminal, the slash command and the chat. The page has its own, in both languages.
import { describeMissing } from '../features.js'
import { oneLine } from './log.js'

/** @import { FamilyState, GuardState, Problem, Protection, RestartCause } from './state.js' */

/** @type {Record<Protection, string>} */
const HEADLINES = {
  checking: 'Checking',
  protected: 'Protected',
  partial: 'Partly protected',
  unprotected: 'Not protected',
  off: 'Turned off',
  'not-needed': 'No patch is needed',
  'no-subscriptions': 'DSH is not running Subscriptions, so there is nothing to patch',
  unknown: 'Could not be checked',
}

/** @type {Record<FamilyState['family'], string>} */
const FAMILY_NAMES = {
  kimi: 'Kimi',
  chat: 'GLM, Qwen, Copilot and other chat providers',
  claude: 'Claude',
  gemini: 'Gemini (Antigravity)',
  codex: 'Codex and Grok',
}

/** @type {Record<string, string | undefined>} Why a family of providers is not whole. */
const REASONS = {
  'not-found': 'a function to patch was not found',
  constant: 'a function is written so that it cannot be patched',
  'not-reached': 'the patch would not be reached',
  bypassed: 'its requests go around the patch',
  'cannot-run': 'its code could not be run to test the patch',
  'probe-failed': 'the patch did not pass its tests',
  'needs-other-fix': 'it needs another fix that is left out',
  'timed-out': 'testing the patch took too long, and will be tried again',
  'needs-restart': 'DSH must be restarted',
  'not-applied': 'the patch could not be written',
}

/** @type {Record<RestartCause, string>} */
const RESTART_CAUSES = {
  'other-source': 'it is still running the Subscriptions that it loaded earlier',
  'needs-fresh-load': 'this patch works only when it is loaded with Subscriptions',
  refused: 'the running code could not be changed',
}

/** @type {Partial<Record<GuardState['watcher']['state'], string>>} */
const WATCHER_NOTES = {
  starting: 'The background program is starting.',
  restarting: 'The background program stopped, and is being started again. Until then the installed Subscriptions is not checked.',
  unresponsive: 'The background program is not answering, so the installed Subscriptions is not checked. If it stays so, it is replaced.',
}

const KIMI_CALLS_STOP = "A tool call that follows Kimi's thinking is not run, and Kimi refuses sessions in which it has already used a tool."

/**
 * The line for the terminal and the logs after a patch was written or loaded, or could not be loaded.
 * @param {import('./sidecar.js').Report} report
 * @param {import('./activation/index.js').Running} running
 */
export function outcomeLine({ summary, problem, receipt }, { modules, restart }) {
  let outcome = problem ? 'The other fixes are active now.' : 'The patch is active now.'
  // Restarting would load the release on which Kimi is not protected.
  if (problem && restart?.cause === 'other-source') outcome = 'Until it restarts, DSH runs the Subscriptions that it loaded earlier.'
  else if (restart) outcome = restartSentence(restart)
  else if (modules.length === 0) outcome = 'DSH has not loaded Subscriptions yet. Restart DSH if it does not appear.'
  return [summary, outcome, receipt && `Backup receipt: ${receipt}`].filter(Boolean).join(' ')
}

/** @type {(restart: {cause?: string, detail?: string}) => string} */
function restartSentence({ cause, detail }) {
  return `Restart DSH fully: ${RESTART_CAUSES[/** @type {RestartCause} */ (cause)]}${detail ? ` (${detail})` : ''}.`
}

/**
 * Everything that the page's card says, a line for each fact.
 * @param {GuardState} state
 */
export function describeState(state) {
  const lines = [
    headline(state),
    ...state.families.map(describeFamily),
    state.protection === 'off' && 'Kimi can refuse sessions in which it has already used a tool.',
    state.protection === 'unknown' && state.patchLoaded && 'A patch from earlier is in force.',
    WATCHER_NOTES[state.watcher.state],
    describeSession(state),
    ...state.problems.flatMap((problem) => describeProblem(problem, state)),
    state.action === 'turn-on' && 'To turn it on, run: /channel-guard apply',
    state.action === 'turn-off' && 'To turn it off and undo the patch, run: /channel-guard restore',
  ]
  return lines.flatMap((line) => (line ? oneLine(line) : [])).join('\n')
}

/** @param {GuardState} state */
function headline({ protection, disk, versions: { guard, subscriptions, running, dsh } }) {
  let ofSubscriptions = subscriptions && `Subscriptions ${subscriptions}`
  if (running && running !== subscriptions && disk !== 'missing') {
    ofSubscriptions = `DSH is running Subscriptions ${running}${subscriptions ? `, and loads ${subscriptions} when you restart DSH` : ''}`
  }
  return `${HEADLINES[protection]}. ${[ofSubscriptions, `Channel Guard ${guard}`, dsh && `DSH ${dsh}`].filter(Boolean).join('; ')}.`
}

/** @param {FamilyState} familyState */
function describeFamily({ family, state, reasons }) {
  const why = reasons.map((reason) => REASONS[reason] ?? reason).join('; ')
  return `- ${FAMILY_NAMES[family]}: ${HEADLINES[state].toLowerCase()}${why && ` (${why})`}`
}

/** @param {GuardState} state */
function describeSession({ session }) {
  if (!session) return undefined
  const counts = Object.entries({
    'answers recovered': session.answersRecovered,
    'tool calls that were swallowed and never ran': session.callsLost,
    'replies kept apart as they arrived': session.repliesParted,
    'turns ended before a tool call': session.callsStopped,
  }).filter(([, count]) => count > 0)
  return `In this session: ${counts.map(([what, count]) => `${what}, ${count}`).join('; ') || 'nothing had to be recovered'}.`
}

/** @type {(problem: Problem, state: GuardState) => (string | undefined)[]} */
function describeProblem(problem, state) {
  switch (problem.code) {
    case 'watcher-failed':
      return [`The background program cannot run, so Subscriptions is not checked or patched. ${problem.detail}`]
    case 'unsupported':
      return describeKimiAtRisk(`Subscriptions ${state.versions.subscriptions} cannot be patched.`, state.patchLoaded, problem, state)
    case 'kimi-left-out':
      return describeKimiAtRisk(`Kimi's fixes cannot be applied to Subscriptions ${state.versions.subscriptions}.`, problem.cause === 'after-restart', problem, state)
    case 'patch-failed':
      return [`Subscriptions could not be patched: ${problem.detail}`, 'Channel Guard keeps trying. To try at once, run: /channel-guard apply']
    case 'restart':
      return [restartSentence(problem)]
    case 'left-out':
      return [
        ...state.fixes.map(({ fix, state, detail }) => detail && `${state === 'unconfirmed' ? 'Not confirmed' : 'Left out'}, ${fix}: ${detail}`),
        state.kimiCallsWork ? undefined : KIMI_CALLS_STOP,
        'Update dsh-channel-guard, and report this answer if that does not help.',
      ]
    case 'rival':
      return [`dsh-kimi-channel-guard is installed too, and rewrites the same files. Remove it on the Plugins page${orRun(state, 'remove dsh-kimi-channel-guard')}`]
    case 'building':
      return ['The background program is being built, which can take a few minutes the first time.']
    case 'missing-features':
      return state.missingFeatures.map((missing) => describeMissing(missing, state.versions.dsh))
  }
}

/**
 * Says what fails on an installed Subscriptions that leaves Kimi unprotected, and what to do.
 * @type {(fault: string, beginsAtRestart: boolean, problem: Problem, state: GuardState) => string[]}
 */
function describeKimiAtRisk(fault, beginsAtRestart, { detail }, { versions: { lastPatched }, kimiCallsWork, goBack }) {
  let effect = `Answers are still kept apart from thoughts. ${kimiCallsWork ? "Kimi's tool calls may be lost or fail." : KIMI_CALLS_STOP}`
  if (beginsAtRestart) effect = 'DSH is still running the earlier version. After a restart, Kimi may be unable to use tools.'
  return [
    `${fault} ${effect}`,
    goBack
      ? `Update dsh-channel-guard, or go back to Subscriptions ${lastPatched}, the last that was patched here, and restart DSH. To go back, run: ${goBack}`
      : 'Update dsh-channel-guard, and report this answer if that does not help.',
    `For a bug report: ${detail}`,
  ]
}

/** @type {(state: GuardState, pluginCommand: string) => string} The end of a sentence, with a command if it can run as printed. */
function orRun({ versions: { profile } }, pluginCommand) {
  return profile && /^[\w.-]+$/.test(profile) ? `, or run: dsh plugin --profile ${profile} ${pluginCommand}` : '.'
}
