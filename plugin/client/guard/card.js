// The card that answers `/channel-guard`. It shows the state as it is now, whenever the command was run.
import { createElement as h, useEffect, useRef, useState, useSyncExternalStore } from 'react'
import { useChat } from '../compat.js'
import { icon } from '../icon.js'
import { Advice, CopyButton, ReportButton, SwitchButton, useSwitch } from './controls.js'
import { describeProblem } from '../../wording/problems.js'
import { keyFor } from '../../wording/strings.js'

/**
 * @import { GuardState, Protection, SessionActivity } from '../../host/state.js'
 * @import { Status } from './status.js'
 * @import { Translate } from '../../wording/strings.js'
 */

/**
 * One run of the slash command, as DSH describes it. `outcome` is null while it runs.
 * @typedef {{seq: number, time: number, args: string | null, outcome: {kind: string, text?: string} | null}} CommandRun
 */

/** @typedef {{icon: Parameters<typeof icon>[0], tone: 'good' | 'warning' | 'neutral'}} Look */

/** @type {Record<Protection, Look>} */
const LOOKS = {
  checking: { icon: 'clock', tone: 'neutral' },
  protected: { icon: 'shield', tone: 'good' },
  partial: { icon: 'warning', tone: 'warning' },
  unprotected: { icon: 'warning', tone: 'warning' },
  off: { icon: 'shieldOff', tone: 'neutral' },
  'not-needed': { icon: 'check', tone: 'good' },
  'no-subscriptions': { icon: 'dash', tone: 'neutral' },
  unknown: { icon: 'warning', tone: 'warning' },
}

const COUNTS = /** @type {const} */ (['answersRecovered', 'callsLost', 'repliesParted', 'callsStopped'])

const JUST_RUN_MS = 10_000

/** The words that the host half accepts after the command's name. */
const KNOWN_WORDS = /^\s*(|status|apply|restore|on|off)\s*$/i

/** @param {{status: Status, row: any, t: Translate}} props `row` is the props that DSH gives the command's row. */
export function Card({ status, row, t }) {
  /** @type {CommandRun} */
  const command = row.node
  const isRunning = !command.outcome
  const state = useSyncExternalStore(status.subscribe, status.get)
  const { pending, failure, run } = useSwitch(status)
  const [buttonWasUsed, setButtonWasUsed] = useState(false)
  const activity = useActivity(status, row, !isRunning && state !== null)

  const element = useScrollToNewCard(command, activity !== undefined)
  /** @param {import('react').ReactNode[]} parts */
  const frame = (...parts) => h('section', { ref: element, className: 'dcg-card', 'aria-label': 'Channel Guard' }, ...parts)

  if (state === null) return frame(h(Headline, { look: LOOKS.unknown, text: t('noAnswer') }), h('p', { className: 'dcg-summary' }, t('noAnswerStep')))
  if (!state) return frame(h(Headline, { look: LOOKS.checking, text: t('protection.checking') }))

  const commandFailed = command.outcome?.kind === 'error' && !buttonWasUsed
  const wordIsUnknown = commandFailed && !KNOWN_WORDS.test(command.args ?? '')
  const lastFailure = commandFailed && !wordIsUnknown ? command.outcome?.text : failure
  const problems = state.problems.map((problem) => describeProblem(state, problem, t))
  const wayBack = problems.find((words) => words.wayBack)?.wayBack

  /** @type {(label: 'turnOn' | 'turnOff' | 'tryAgain', endpoint: 'apply' | 'restore') => import('react').ReactNode} */
  const switchButton = (label, endpoint) => h(SwitchButton, {
    label: t(label),
    pending: pending || isRunning,
    primary: endpoint === 'apply',
    t,
    onClick() {
      if (isRunning) return
      setButtonWasUsed(true)
      run(endpoint)
    },
  })
  const canTryAgain = problems.some((words) => words.asksToTryAgain)

  return frame(
    h(Headline, { look: LOOKS[state.protection], text: t(`protection.${state.protection}`), versions: versionsOf(state, t) }),
    h('p', { className: 'dcg-summary' }, t(summaryOf(state))),
    problems.map((words) => h('div', { key: words.title, className: 'dcg-trouble' },
      h('p', { className: 'dcg-title' }, words.title),
      h(Advice, { words, t }))),
    state.families.length > 0 && h(Families, { families: state.families, t }),
    activity && h(Activity, { activity, t }),
    wordIsUnknown && h('p', { className: 'dcg-problem' }, t('usage')),
    lastFailure && h('p', { className: 'dcg-problem', role: 'alert' }, t('actionFailed')),
    h('div', { className: 'dcg-buttons' },
      canTryAgain && switchButton('tryAgain', 'apply'),
      state.action === 'turn-off' ? switchButton('turnOff', 'restore') : state.action && !canTryAgain && switchButton('turnOn', 'apply'),
      wayBack && h(CopyButton, { label: t('copyCommand'), text: wayBack.command, t }),
      h(ReportButton, { state: { ...state, session: activity }, failure: lastFailure, t })))
}

/**
 * What the guard has done in the session. It is asked for again whenever the chat has changed and come to rest.
 * @param {Status} status
 * @param {any} row
 * @param {boolean} canAsk
 */
function useActivity(status, row, canAsk) {
  const [activity, setActivity] = useState(/** @type {SessionActivity | undefined} */ (undefined))
  const isTurnRunning = row.useSession((/** @type {{running: boolean}} */ session) => session.running)
  const rowCount = useChat(row, (chat) => chat.order.length)
  const restingRowCount = isTurnRunning ? undefined : rowCount
  const isFirstRequest = useRef(true)
  useEffect(() => {
    if (!canAsk) return
    // The first request also has the background program look at Subscriptions again.
    const request = status.request('status', { sessionId: row.sessionId, fresh: isFirstRequest.current })
    isFirstRequest.current = false
    // A failure needs no word here: the next poll fails too, and the card then says that nothing answers.
    request.then(({ session }) => setActivity(session), () => {})
  }, [status, row.sessionId, canAsk, restingRowCount])
  return activity
}

/**
 * DSH scrolls to a message that the user sends, but not to the answer of a command. This does, and again once the
 * session's counts have made the card taller. Returns the ref for the card's element.
 * @param {CommandRun} command
 * @param {boolean} hasCounts
 */
function useScrollToNewCard({ time }, hasCounts) {
  const element = useRef(/** @type {HTMLElement | null} */ (null))
  useEffect(() => {
    const wasJustRun = Math.abs(Date.now() - time) < JUST_RUN_MS
    if (wasJustRun) element.current?.scrollIntoView({ block: 'nearest' })
  }, [time, hasCounts])
  return element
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

/** @param {{look: Look, text: string, versions?: string[]}} props */
function Headline({ look, text, versions = [] }) {
  return h('div', { className: 'dcg-headline' },
    h('strong', { 'data-tone': look.tone, 'aria-live': 'polite' }, icon(look.icon), text),
    h('span', { className: 'dcg-versions' }, versions.map((version) => h('span', { key: version }, version))))
}

/** @param {{families: GuardState['families'], t: Translate}} props */
function Families({ families, t }) {
  // A reason that is true of every family is given once, under the list.
  const sharedReasons = families[0].reasons.filter((reason) => families.every(({ reasons }) => reasons.includes(reason)))
  /** @param {string[]} reasons */
  function explain(reasons) {
    const sentences = new Set(reasons.map((reason) => t(keyFor('reason', reason) ?? 'reason.other')))
    return sentences.size > 0 && h('p', null, [...sentences].join(t('sentenceSeparator')))
  }
  return h('ul', { className: 'dcg-list', 'aria-label': t('providers') },
    families.map(({ family, state, reasons }) => h('li', { key: family },
      h('span', null, t(`family.${family}`)),
      h('span', { className: 'dcg-value', 'data-tone': LOOKS[state].tone }, t(`familyState.${state}`)),
      explain(reasons.filter((reason) => !sharedReasons.includes(reason))))),
    sharedReasons.length > 0 && h('li', null, explain(sharedReasons)))
}

/** @param {{activity: SessionActivity, t: Translate}} props */
function Activity({ activity, t }) {
  const counted = COUNTS.filter((name) => activity[name] > 0)
  return h('ul', { className: 'dcg-list', 'aria-label': t('session') },
    h('li', { className: 'dcg-caption' }, t('session')),
    counted.length === 0 && h('li', null, t('session.nothing')),
    counted.map((name) => h('li', { key: name }, h('span', null, t(`session.${name}`)), h('span', { className: 'dcg-value' }, activity[name]))))
}
