// Puts back what recalled turns changed beside the conversation: plan mode, the goal, the to-do list, the working directory and the title.
// DSH reads each of these from the whole log, and takes no notice of what is shadowed.
import { isDeepStrictEqual } from 'node:util'
import { reportMissing } from '../features.js'
import { safely } from '../host/log.js'
import { serviceFor } from './compat.js'
import { isCallOf } from './range.js'
import { forgetRecalledReadings } from './readings.js'
import { replaceTitle, titleSources } from './titles.js'
import { currentTodos, todosBefore } from './todos.js'
import { dropWaiting } from './turns.js'

/**
 * @import { Agent, Context, SessionEvent } from '../compat.js'
 * @import { Leftover, Revert } from './protocol.js'
 */

/**
 * @typedef {object} Reverts
 * @property {{shown: Revert, apply?: () => void}[]} steps
 * @property {Leftover[]} leftovers What has changed and cannot be put back, because DSH's service for it is out of reach.
 * @property {object[]} todos The to-do list as it was before the recalled turns. Its step has no `apply`, because writing a list takes a turn.
 */

/**
 * A log, cut at the first prompt that is recalled.
 * @typedef {object} Cut
 * @property {readonly SessionEvent[]} events The whole log. It may be long, so it is searched only when `since` has a change.
 * @property {number} seq That prompt.
 * @property {SessionEvent[]} since The events from the cut on.
 */

/**
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {readonly SessionEvent[]} events
 * @param {number} seq The first prompt that is recalled.
 * @returns {Promise<Reverts>}
 */
export async function findReverts(ctx, agent, events, seq) {
  /** @type {Reverts} */
  const reverts = { steps: [], leftovers: [], todos: todosBefore(events, seq) }
  const cut = { events, seq, since: events.slice(seq) }
  if (cut.since.some(concernsPlanMode)) addPlanMode(reverts, cut, agent, usableService(ctx, agent, 'planMode'))
  if (lastSince(cut, 'goal/change')) addGoal(reverts, cut, agent, usableService(ctx, agent, 'goals'))
  if (!isDeepStrictEqual(reverts.todos, currentTodos(events))) reverts.steps.push({ shown: { kind: 'todos', count: reverts.todos.length } })
  if (lastSince(cut, 'working-directory/change')) addWorkingDirectory(reverts, cut, agent)
  const titledFrom = lastSince(cut, 'session/title') ? await titleSources(ctx, agent.session, events) : []
  if (titledFrom.some((prompt) => prompt >= seq)) reverts.steps.push({ shown: { kind: 'title' }, apply: () => replaceTitle(agent.session, events, seq) })
  return reverts
}

/** What is called here on each of DSH's services. An agent's preset may have its own, so they cannot be checked at start. */
const METHODS = { planMode: ['get', 'set'], goals: ['get', 'clear', 'create', 'complete', 'block', 'pause'] }

/**
 * Undefined if the service is out of reach or has changed. The dialog then names what cannot be put back.
 * @type {(ctx: Context, agent: Agent, name: keyof typeof METHODS) => any}
 */
function usableService(ctx, agent, name) {
  const service = serviceFor(ctx, agent, name)
  const lacking = METHODS[name].find((method) => typeof service?.[method] !== 'function')
  if (service && lacking) reportMissing(ctx, 'recall-reverts', `${name}.${lacking}`)
  return lacking ? undefined : service
}

/**
 * The mode itself, the command that asks for a change, or the tool that does.
 * @param {SessionEvent} event
 */
const concernsPlanMode = (event) => event.type === 'plan/mode'
  || (event.type === 'command/run' && event.data.name === 'plan')
  || isCallOf(event, 'exit_plan_mode')

/** @type {(cut: Cut, type: string) => any} The data of the last such event after the cut. */
const lastSince = ({ since }, type) => since.findLast((event) => event.type === type)?.data

/** @type {(cut: Cut, type: string) => any} The data of the last such event before the cut. */
const lastBefore = ({ events, seq }, type) => events.slice(0, seq).findLast((event) => event.type === type)?.data

/** @type {(reverts: Reverts, cut: Cut, agent: Agent, planMode: any) => void} */
function addPlanMode(reverts, cut, agent, planMode) {
  const change = lastSince(cut, 'plan/mode')
  // A plan that was approved just before the turn stopped is not in the log yet, but the service knows it as pending.
  const mode = planMode?.get(agent) ?? change
  const willBeActive = mode?.pending ?? mode?.active
  const wasActive = change ? Boolean(lastBefore(cut, 'plan/mode')?.active) : mode?.active
  if (willBeActive === wasActive) return
  if (planMode) reverts.steps.push({ shown: { kind: 'planMode', active: wasActive }, apply: () => setPlanMode(planMode, agent, wasActive) })
  else reverts.leftovers.push({ kind: 'planMode', label: '' })
}

/** @type {(reverts: Reverts, cut: Cut, agent: Agent, goals: any) => void} */
function addGoal(reverts, cut, agent, goals) {
  const change = lastSince(cut, 'goal/change')
  const earlier = lastBefore(cut, 'goal/change')?.goal
  if (isSameGoal(earlier, change.goal)) return
  if (goals) reverts.steps.push({ shown: { kind: 'goal', objective: earlier?.objective ?? null }, apply: () => setGoal(goals, agent, earlier) })
  else reverts.leftovers.push({ kind: 'goal', label: change.goal?.objective ?? '' })
}

/** @type {(reverts: Reverts, cut: Cut, agent: Agent) => void} */
function addWorkingDirectory({ steps }, cut, { session }) {
  const path = lastBefore(cut, 'working-directory/change')?.cwd ?? session.header.cwd
  if (!path || path === lastSince(cut, 'working-directory/change').cwd) return
  // DSH's service would tell the model of a change that it never saw made. DSH checks that the folder exists before each step.
  steps.push({ shown: { kind: 'workingDirectory', path }, apply: () => session.append('working-directory/change', { cwd: path }) })
}

/**
 * The recall is in the log by now, so a step that fails must not stop the others, or an edit.
 * @type {(ctx: Context, agent: Agent, reverts: Reverts) => void}
 */
export function applyReverts(ctx, agent, { steps }) {
  for (const { shown, apply } of steps) {
    safely(ctx, `Turns were recalled from session ${agent.id}, but its ${shown.kind} could not be put back`, () => apply?.())
  }
  forgetRecalledReadings(ctx, agent.session)
}

/** @type {(planMode: any, agent: Agent, active: boolean) => void} */
function setPlanMode(planMode, agent, active) {
  planMode.set(agent, active)
  // DSH queues a notice that the user switched modes. For the model, which sees only the kept turns, nothing has switched.
  dropWaiting(agent, ({ source }) => source.kind === 'plan-mode')
}

/** @typedef {{objective: string, maxGoalRounds: number, phase: string, blockedReason?: object}} Goal */

/** @type {(earlier: Goal | undefined, current: Goal | undefined) => boolean} */
function isSameGoal(earlier, current) {
  if (!earlier || !current) return earlier === current
  // A goal that was active comes back paused.
  const isSamePhase = earlier.phase === current.phase || (earlier.phase === 'active' && current.phase === 'paused')
  return isSamePhase && earlier.objective === current.objective && earlier.maxGoalRounds === current.maxGoalRounds
}

/**
 * DSH lets no goal leave the phase "complete", so the earlier goal is made anew. It is never left active, or the agent would start on it unasked.
 * @type {(goals: any, agent: Agent, goal: Goal | undefined) => void}
 */
function setGoal(goals, agent, goal) {
  const current = goals.get(agent)
  if (current) goals.clear(agent, { id: current.id, revision: current.revision })
  if (!goal) return
  const { id, revision } = goals.create(agent, { objective: goal.objective, maxGoalRounds: goal.maxGoalRounds })
  if (goal.phase === 'complete') goals.complete(agent, { id, revision })
  else if (goal.phase === 'blocked') goals.block(agent, { id, revision }, goal.blockedReason)
  else goals.pause(agent, { id, revision })
}
