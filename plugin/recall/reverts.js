// Puts back what recalled turns changed beside the conversation: plan mode, the goal, the to-do list and the title.
// DSH reads each of these from the whole log, and takes no notice of what is shadowed.
import { isDeepStrictEqual } from 'node:util'
import { warn } from '../host/log.js'
import { authorOf, serviceFor } from './compat.js'
import { isPlaceholder } from './placeholder.js'
import { shadowedBy } from './range.js'
import { replaceTitle, titleSources } from './titles.js'
import { waitingMessages } from './turns.js'

/**
 * @import { Agent, Context, SessionEvent } from '../compat.js'
 * @import { Leftover, Revert } from './protocol.js'
 */

/**
 * @typedef {object} Reverts
 * @property {{shown: Revert, apply?: () => void}[]} steps
 * @property {Leftover[]} leftovers What has changed and cannot be put back, because DSH's service for it is out of reach.
 * @property {object[]} [todos] The to-do list to go back to. It is not a step's work, because it takes a turn.
 */

/**
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {readonly SessionEvent[]} events
 * @param {number} seq The first prompt that is recalled.
 * @returns {Reverts}
 */
export function findReverts(ctx, agent, events, seq) {
  /** @type {Reverts} */
  const reverts = { steps: [], leftovers: [] }
  /** @type {(type: string, end: number) => any} The data of the last such event before `end`. */
  const lastBefore = (type, end) => events.findLast((event, at) => at < end && event.type === type)?.data

  const wasPlanning = lastBefore('plan/mode', seq)?.active ?? false
  const planMode = serviceFor(ctx, agent, 'planMode')
  // A plan that was approved just before the turn stopped is not in the log yet, but the service knows it as pending.
  const { active, pending } = planMode?.get(agent) ?? lastBefore('plan/mode', events.length) ?? { active: false }
  if ((pending ?? active) !== wasPlanning) {
    if (planMode) reverts.steps.push({ shown: { kind: 'planMode', active: wasPlanning }, apply: () => setPlanMode(planMode, agent, wasPlanning) })
    else reverts.leftovers.push({ kind: 'planMode', label: '' })
  }

  const goal = lastBefore('goal/change', events.length)?.goal
  const earlierGoal = lastBefore('goal/change', seq)?.goal
  if (!isSameGoal(earlierGoal, goal)) {
    const goals = serviceFor(ctx, agent, 'goals')
    const objective = earlierGoal?.objective ?? null
    if (goals) reverts.steps.push({ shown: { kind: 'goal', objective }, apply: () => setGoal(goals, agent, earlierGoal) })
    else reverts.leftovers.push({ kind: 'goal', label: goal?.objective ?? '' })
  }

  const todos = todosBefore(events, seq)
  const shownTodos = events.findLast(changesTodos)?.data.todos ?? []
  if (!isDeepStrictEqual(todos, shownTodos)) {
    reverts.todos = todos
    reverts.steps.push({ shown: { kind: 'todos', count: todos.length } })
  }

  if (titleSources(ctx, agent.session).some((source) => source >= seq)) {
    reverts.steps.push({ shown: { kind: 'title' }, apply: () => replaceTitle(agent.session, events, seq) })
  }
  return reverts
}

/**
 * The recall is in the log by now, so a step that fails must not stop the others, or an edit.
 * @type {(ctx: Context, agent: Agent, reverts: Reverts) => void}
 */
export function applyReverts(ctx, agent, { steps }) {
  for (const { shown, apply } of steps) {
    try {
      apply?.()
    } catch (error) {
      warn(ctx, `Turns were recalled from session ${agent.id}, but its ${shown.kind} could not be put back: ${error}`)
    }
  }
}

/** @type {(planMode: any, agent: Agent, active: boolean) => void} */
function setPlanMode(planMode, agent, active) {
  planMode.set(agent, active)
  // DSH queues a notice that the user switched modes. For the model, which sees only the kept turns, nothing has switched.
  for (const message of waitingMessages(agent)) {
    if (authorOf(message) === 'plan-mode') agent.inbox.remove(message.id)
  }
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

/**
 * DSH shows the last list that was written, until the next turn starts.
 * @param {SessionEvent} event
 */
const changesTodos = ({ type }) => type === 'todo/write' || type === 'turn/start'

/**
 * The to-do list that the user saw when they sent the prompt at `seq`, had the turns that are already recalled never been.
 * @param {readonly SessionEvent[]} events
 * @param {number} seq
 * @returns {object[]}
 */
function todosBefore(events, seq) {
  // The turn that a prompt opened goes with it. A steering message arrived in a turn that was already under way.
  let isInOwnTurn = true
  for (let at = seq - 1; at >= 0; at--) {
    const event = events[at]
    if (isPlaceholder(event)) {
      // Go on from the first node that the earlier recall took, which may be the placeholder of a still earlier one.
      at = shadowedBy(event)[0] + 1
      isInOwnTurn = true
    } else if (isInOwnTurn && event.type === 'turn/start') {
      isInOwnTurn = false
    } else if (event.type === 'assistant/message') {
      isInOwnTurn = false
    } else if (changesTodos(event)) {
      return event.data.todos ?? []
    }
  }
  return []
}
