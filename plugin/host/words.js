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
  chat: 'GLM, Qwen, Copilot, Ollama and other chat providers',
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

/**
 * The line for the terminal and the logs after a patch was written or loaded, or could not be loaded.
 * @param {import('./sidecar.js').Report} report
 * @param {import('./activation/index.js').Running} running
 */
export function outcomeLine({ summary, receipt }, { modules, restart }) {
  let outcome = 'The patch is active now.'
  if (restart) outcome = restartSentence(restart)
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
      return describeUnsupported(problem, state)
    case 'patch-failed':
      return [`Subscriptions could not be patched: ${problem.detail}`, 'Channel Guard keeps trying. To try at once, run: /channel-guard apply']
    case 'restart':
      return [restartSentence(problem)]
    case 'left-out':
      return [
        ...state.fixes.map(({ fix, state, detail }) => detail && `${state === 'unconfirmed' ? 'Not confirmed' : 'Left out'}, ${fix}: ${detail}`),
        state.kimiCallsWork ? undefined : "A tool call that follows Kimi's thinking is not run.",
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

/** @type {(problem: Problem, state: GuardState) => (string | undefined)[]} */
function describeUnsupported({ detail }, { versions: { subscriptions, lastPatched }, patchLoaded, goBack }) {
  const effect = "answers are still kept apart from thoughts, but a tool call that follows Kimi's thinking is not run"
  return [
    `Subscriptions ${subscriptions} cannot be patched. ${patchLoaded ? 'Once DSH restarts' : 'Meanwhile'}, ${effect}.`,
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

/**
 * Ends a turn whose tool call was stopped. It is stored with the reply and read in any client, so it is in both languages.
 * @param {GuardState} state
 */
export function stoppedCallMessage({ protection, problems }) {
  let step = ['Use another model for tools, or type `/channel-guard` for the cause and the remedy.', '需要工具时请换用其他模型，或输入 `/channel-guard` 查看原因和解决办法。']
  if (problems[0]?.code === 'restart') step = ['Restart DSH, then ask again.', '请重启 DSH 后再问一次。']
  else if (protection === 'checking') step = ['The patch is on its way; ask again in a moment.', '补丁正在准备中，请稍后再问一次。']
  return [
    `**Channel Guard:** Kimi's tool call was not run. Subscriptions is running without the patch for Kimi, so Kimi would have refused every later message in this session. ${step[0]}`,
    `**Channel Guard：** Kimi 的工具调用没有执行。Subscriptions 尚未加载 Kimi 的补丁，执行后 Kimi 会拒绝本会话此后的所有消息。${step[1]}`,
  ].join('\n\n')
}
