// What `/channel-guard` answers in a client that cannot draw the card.
import { oneLine } from '../host/log.js'
import { wordActivity, wordState } from './state.js'
import { english } from './strings.js'

/** @import { GuardState } from '../host/state.js' */

/**
 * Everything that the card says, in English and with a line for each fact. Commands stand in for its buttons.
 * @param {GuardState} state
 */
export function describeState(state) {
  const { headline, versions, summary, problems, families, whyForAll } = wordState(state, english)
  const { action, session, versions: { dsh } } = state
  const lines = [
    `${headline} (${[...versions, ...(dsh ? [`DSH ${dsh}`] : [])].join('; ')})`,
    summary,
    ...families.map(({ name, label, why }) => `- ${name}: ${label}. ${why}`.trim()),
    whyForAll,
    session && describeActivity(session),
    ...problems.map(({ title, sentences, wayBack }) => [title, ...sentences, wayBack?.command].join(' ').trim()),
    problems.some((words) => words.asksToTryAgain) && 'To try again, run: /channel-guard apply',
    action === 'turn-on' && 'To turn it on, run: /channel-guard apply',
    action === 'turn-off' && 'To turn it off and undo the patch, run: /channel-guard restore',
    ...detailsOf(state).map((detail) => `For the report: ${detail}`),
  ]
  return lines.flatMap((line) => (line ? oneLine(line) : [])).join('\n')
}

/** @param {NonNullable<GuardState['session']>} activity */
function describeActivity(activity) {
  const counts = wordActivity(activity, english).map(({ name, count }) => `${name}, ${count}.`)
  return `${english('session')}: ${counts.join(' ') || english('session.nothing')}`
}

/** @type {(state: GuardState) => string[]} The programs' own words, which the card keeps for "Copy report". */
const detailsOf = ({ problems, fixes, missingFeatures }) => [
  ...problems.flatMap(({ detail }) => detail ?? []),
  ...fixes.flatMap(({ fix, detail }) => (detail ? `${fix}: ${detail}` : [])),
  ...missingFeatures.map(({ feature, need }) => `${feature} needs ${need}`),
]
