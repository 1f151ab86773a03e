// The card with the guard's present state, for the Plugins page and for `/channel-guard`.
import { StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import { Fragment, createElement as h, useEffect, useState, useSyncExternalStore } from 'react'
import { wordActivity, wordState } from '../../wording/state.js'
import { Advice, Buttons } from './controls.js'

/**
 * @import { GuardState, Protection, SessionActivity } from '../../host/state.js'
 * @import { Translate } from '../../wording/strings.js'
 * @import { NoState } from '../row-state.js'
 * @import { Status } from './status.js'
 */

/** @type {Record<Protection | NoState, 'done' | 'warning' | 'idle' | 'ongoing'>} The states of DSH's `StateDot`. */
export const DOTS = {
  protected: 'done',
  'not-needed': 'done',
  partial: 'warning',
  unprotected: 'warning',
  unknown: 'warning',
  unreachable: 'warning',
  off: 'idle',
  'switched-off': 'idle',
  'no-subscriptions': 'idle',
  'subscriptions-off': 'idle',
  checking: 'ongoing',
  waiting: 'ongoing',
}

/**
 * With `session`, the card also says what the guard has done there, and asks again whenever its `revision` changes.
 * @param {{status: Status, session?: {id: string, revision: unknown}, t: Translate}} props
 */
export function Card({ status, session, t }) {
  const state = useSyncExternalStore(status.subscribe, status.get)
  const content = typeof state === 'string'
    ? h(Headline, { dot: DOTS[state], headline: t(`protection.${state}`), summary: t(`summary.${state}`) })
    : h(State, { state, status, session, t })
  return h('section', { className: 'dcg-card', 'aria-label': 'Channel Guard' }, content)
}

/** @param {Parameters<typeof Card>[0] & {state: GuardState}} props */
function State({ state, status, session, t }) {
  const activity = useActivity(status, session?.id, session?.revision)
  const words = wordState(state, t)
  return h(Fragment, null,
    h(Headline, { dot: DOTS[state.protection], ...words }),
    words.problems.map((problem) => h('div', { key: problem.title, className: 'dcg-trouble' },
      h('p', { className: 'dcg-title' }, problem.title),
      h(Advice, { words: problem, t }))),
    words.families.length > 0 && h(Families, { ...words, t }),
    activity && h(Activity, { activity, t }),
    h(Buttons, { state: { ...state, session: activity }, problems: words.problems, isCard: true, status, t }))
}

/** @type {(status: Status, sessionId: string | undefined, revision: unknown) => SessionActivity | undefined} */
function useActivity(status, sessionId, revision) {
  const [activity, setActivity] = useState(/** @type {SessionActivity | undefined} */ (undefined))
  useEffect(() => {
    if (sessionId) status.activityIn(sessionId).then(setActivity, () => setActivity(undefined))
  }, [status, sessionId, revision])
  return activity
}

/** @param {{dot: typeof DOTS[Protection], headline: string, summary: string, versions?: string[]}} props */
function Headline({ dot, headline, summary, versions = [] }) {
  return h('div', { className: 'dcg-headline' },
    h('strong', { 'aria-live': 'polite' }, h(StateDot, { state: dot, size: 14 }), headline),
    h('span', { className: 'dcg-versions' }, versions.map((version) => h('span', { key: version }, version))),
    h('p', null, summary))
}

/** @param {ReturnType<typeof wordState> & {t: Translate}} props */
function Families({ families, whyForAll, t }) {
  return h('ul', { className: 'dcg-list', 'aria-label': t('providers') },
    families.map(({ name, state, label, why }) => h('li', { key: name },
      h('span', null, name),
      h('span', { className: 'dcg-value' }, label, h(StateDot, { state: DOTS[state] })),
      why && h('p', null, why))),
    whyForAll && h('li', null, h('p', null, whyForAll)))
}

/** @param {{activity: SessionActivity, t: Translate}} props */
function Activity({ activity, t }) {
  const counts = wordActivity(activity, t)
  return h('ul', { className: 'dcg-list', 'aria-label': t('session') },
    h('li', null, h('p', null, t('session'))),
    counts.length === 0 && h('li', null, t('session.nothing')),
    counts.map(({ name, count }) => h('li', { key: name }, h('span', null, name), h('span', { className: 'dcg-value' }, count))))
}
