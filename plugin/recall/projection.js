// Follows a session's turns and recalls, event by event. DSH runs this as a *projection*, and pushes its view to the page, which has
// loaded only the end of the log. The host folds the same over a whole log.
import { RECALLS, isPlaceholder } from './placeholder.js'
import { endsUnfinishedTurn, isCallOf, isPrompt, shadowedBy } from './range.js'

/** @import { SessionEvent } from '../compat.js' */

/**
 * A prompt, or the first sign of life in a turn that has none, such as a goal's round. A turn is known by the `seq` of its start.
 * @typedef {{seq: number, turnStart: number}} Said
 */

/**
 * @typedef {object} Recalled
 * @property {number} start Where the recalled part of the log begins: at the start of a turn, or at a steering message inside one.
 * @property {number} seq The placeholder, at which it ends.
 * @property {number[]} turns Its turns, with those of the earlier recalls that it covers.
 */

/**
 * @typedef {object} View
 * @property {Recalled[]} recalls
 * @property {number[]} summarized The prompts that a compaction has put into its summary.
 * @property {Record<string, number>} plans The event of each plan that the model presented, by the id of its call.
 */

/** @typedef {{turnStart: number, said: Said[], view: View}} State `said` holds only what is not recalled. */

/** @type {State} */
const EMPTY = { turnStart: 0, said: [], view: { recalls: [], summarized: [], plans: {} } }

/** @type {(state: State, seq: number) => Said[]} */
export const saidSince = ({ said }, seq) => said.filter((it) => it.seq >= seq)

/**
 * Where the log is cut to be rid of the prompt at `seq`. The turn goes with the prompt that opened it.
 * @type {(state: State, seq: number) => number}
 */
export function cutBefore({ said }, seq) {
  const at = said.findIndex((it) => it.seq >= seq)
  const opensTurn = at >= 0 && said[at - 1]?.turnStart !== said[at].turnStart
  return opensTurn ? Math.min(seq, said[at].turnStart) : seq
}

/** @type {(state: State, event: SessionEvent) => State} */
function withRecall(state, { seq, surfaceOp: { startSeq } }) {
  const { recalls } = state.view
  const covered = recalls.filter((recall) => recall.seq >= startSeq)
  const turns = new Set([...covered.flatMap((recall) => recall.turns), ...saidSince(state, startSeq).map(({ turnStart }) => turnStart)])
  const recall = { start: Math.min(cutBefore(state, startSeq), ...covered.map(({ start }) => start)), seq, turns: [...turns] }
  const others = recalls.filter((other) => !covered.includes(other))
  return { ...state, said: state.said.filter((it) => it.seq < startSeq), view: { ...state.view, recalls: [...others, recall] } }
}

/** @type {(state: State, event: SessionEvent) => State} */
function withSummary(state, event) {
  const shadowed = new Set(shadowedBy(event))
  const summarized = [...state.view.summarized, ...state.said.map(({ seq }) => seq).filter((seq) => shadowed.has(seq))]
  return { ...state, view: { ...state.view, summarized } }
}

/** @type {(state: State, event: SessionEvent) => State} */
function apply(state, event) {
  const { type, seq, data } = event
  const { turnStart, said, view } = state
  if (type === 'turn/start') return { ...state, turnStart: seq }
  if (type === 'user/message' && event.surfaceOp?.op === 'replace') return isPlaceholder(event) ? withRecall(state, event) : withSummary(state, event)
  if (isCallOf(event, 'exit_plan_mode')) {
    return { ...state, view: { ...view, plans: { ...view.plans, [data.subCallId ?? data.callId]: seq } } }
  }
  const isSignOfLife = type === 'assistant/message' || endsUnfinishedTurn(event)
  const isSaid = isPrompt(event) || (isSignOfLife && said.at(-1)?.turnStart !== turnStart)
  return isSaid ? { ...state, said: [...said, { seq, turnStart }] } : state
}

/** @type {(events: readonly SessionEvent[]) => State} */
export const foldRecalls = (events) => events.reduce(apply, EMPTY)

/** DSH asks for a schema, to check what it has cached. It drops a cached state of another `stateVersion` by itself. */
const trusted = { parse: (/** @type {unknown} */ value) => value }

export const recallsProjection = {
  key: RECALLS,
  stateVersion: 1,
  stateSchema: trusted,
  init: () => EMPTY,
  apply,
  wire: { viewSchema: trusted, view: (/** @type {State} */ { view }) => view },
}
