// The parts that the card and the notice share: a problem in words, and the buttons that copy or act.
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { Fragment, createElement as h, useState } from 'react'
import { CopyButton } from '../copy-button.js'

/**
 * @import { MouseEvent } from 'react'
 * @import { GuardState } from '../../host/state.js'
 * @import { ProblemWords } from '../../wording/problems.js'
 * @import { Translate } from '../../wording/strings.js'
 * @import { Status } from './status.js'
 */

/**
 * What follows a problem's title.
 * @param {{words: ProblemWords, t: Translate}} props
 */
export function Advice({ words: { sentences, wayBack }, t }) {
  return h('div', { className: 'dcg-advice' },
    h('p', null, sentences.join(t('sentenceSeparator'))),
    wayBack && h('code', { className: 'dcg-code' }, wayBack.command),
    wayBack && h('p', { className: 'dcg-in-desktop' }, wayBack.inDesktop))
}

/**
 * The buttons that the advice on `problems` speaks of. A card also has the switch, and always the report.
 * @param {{state: GuardState, problems: ProblemWords[], isCard?: boolean, status: Status, t: Translate}} props
 */
export function Buttons({ state, problems, isCard, status, t }) {
  const { pending, failure, run } = useAction(status, state)
  const canTryAgain = problems.some((words) => words.asksToTryAgain)
  const canTurnOn = state.action === 'turn-on' && !canTryAgain
  const wayBack = problems.find((words) => words.wayBack)?.wayBack

  /** @type {(label: 'turnOn' | 'turnOff' | 'tryAgain', endpoint: 'apply' | 'restore') => import('react').ReactNode} */
  const actionButton = (label, endpoint) => h(Button, {
    variant: endpoint === 'apply' ? 'primary' : 'outline',
    size: 'sm',
    // `disabled` would drop the keyboard's focus.
    'aria-disabled': pending,
    onClick(/** @type {MouseEvent} */ { detail: clickCount }) {
      // By the second click of a double click, the button may have become its opposite.
      if (clickCount <= 1 && !pending) run(endpoint)
    },
  }, t(pending ? 'working' : label))

  return h(Fragment, null,
    failure && h('p', { className: 'dcg-problem', role: 'alert' }, t('actionFailed')),
    h('div', { className: 'dcg-buttons' },
      canTryAgain && actionButton('tryAgain', 'apply'),
      isCard && (state.action === 'turn-off' ? actionButton('turnOff', 'restore') : canTurnOn && actionButton('turnOn', 'apply')),
      wayBack && h(CopyButton, { label: t('copyCommand'), text: wayBack.command, t }),
      (isCard || problems.some((words) => words.asksForReport))
      && h(CopyButton, { label: t('copyReport'), hint: t('reportHint'), text: report(state, failure), t })))
}

/**
 * The whole state, which holds versions, codes and error messages but nothing of any conversation.
 * @type {(state: GuardState, failure?: string) => string}
 */
function report(state, failure) {
  return `Channel Guard report\n\`\`\`json\n${JSON.stringify({ ...state, failure, browser: navigator.userAgent }, null, 2)}\n\`\`\`\n`
}

/** @type {(state: GuardState) => string} What the user would see change, had an action worked. */
const outlineOf = ({ protection, problems }) => String([protection, ...problems.map(({ code }) => code)])

/**
 * A hook for turning the guard on or off. `failure` is the English reason why the last try failed. It is forgotten
 * once the state changes, since it says nothing of the new one.
 * @param {Status} status
 * @param {GuardState} state
 */
function useAction(status, state) {
  const [{ pending, failure, failedIn }, setProgress] = useState(/** @type {{pending?: boolean, failure?: string, failedIn?: string}} */ ({}))
  if (failure && failedIn !== outlineOf(state)) setProgress({})

  /** @param {'apply' | 'restore'} endpoint */
  async function run(endpoint) {
    setProgress({ pending: true })
    try {
      await status.act(endpoint)
      setProgress({})
    } catch (error) {
      setProgress({ failure: String(error), failedIn: outlineOf(state) })
    }
  }
  return { pending, failure, run }
}
