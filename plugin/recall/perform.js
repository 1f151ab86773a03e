// Carries out a recall or an edit. Whatever can be refused is refused before the first event is appended.
import { readEvents } from '../compat.js'
import { editId, readOutcome } from './delivery.js'
import { editedMessage } from './edit.js'
import { unreadByRecalledTurns } from './notices.js'
import { makePlan, preview } from './plan.js'
import { appendRecall, isPrompt } from './range.js'
import { Refusal } from './refusal.js'
import { applyReverts } from './reverts.js'
import { isFromUser, runEmptyTurn, untilEvent, waitingMessages } from './turns.js'
import { stopWork } from './work.js'

/**
 * @import { Agent, Context, SessionEvent } from '../compat.js'
 * @import { Plan } from './plan.js'
 * @import { Outcome, Request } from './protocol.js'
 */

/**
 * The requests that are being carried out, by session and request id. A retry may arrive before the first try has ended.
 * @type {Map<string, Promise<unknown>>}
 */
const underWay = new Map()

/** The edits that the page has given up for lost, by the same key. It has told the user so, and they must not arrive after all. */
const withdrawn = new Set()

/** @param {Request} request */
const keyOf = ({ sessionId, requestId }) => `${sessionId} ${requestId}`

/** @type {(ctx: Context, agent: Agent, request: Request) => Promise<Outcome>} */
export function recall(ctx, agent, request) {
  return atMostOnce(ctx, agent, request, async () => {
    const { marker, emptyTurn } = await whileIdle(agent, async (signal) => {
      const plan = await confirmedPlan(ctx, agent, request)
      if (plan.nodes.length === 0) throw new Error(`event ${request.seq} is not a message that the user sent`)
      checkStillIdle(agent, plan, signal)
      const marker = commit(ctx, agent, plan, request)
      if (!request.keepRunning) await stopWork(ctx, agent, plan.events, request.seq)
      // DSH forks a session at the end of its last turn, and offers to continue that turn if it failed. With a turn after the
      // recall, neither reaches the recalled ones, even where this plugin is not running. An edit brings a turn of its own.
      return { marker, emptyTurn: runEmptyTurn(ctx, agent, plan.reverts.todos) }
    })
    await emptyTurn
    await saveToDisk(ctx, agent)
    return { state: 'recalled', seq: marker.seq }
  })
}

/** @type {(ctx: Context, agent: Agent, request: Request) => Promise<Outcome>} */
export function edit(ctx, agent, request) {
  return atMostOnce(ctx, agent, request, async () => {
    if (withdrawn.has(keyOf(request))) throw new Refusal({ code: 'notSaved' })
    const id = await whileIdle(agent, async (signal) => {
      const plan = await confirmedPlan(ctx, agent, request)
      const message = await editedMessage(ctx, agent, plan.original, request)
      checkStillIdle(agent, plan, signal)
      // Nothing is awaited between the recall and the edit, so DSH writes them to disk together.
      const sendsAgain = plan.nodes.length === 0
      const marker = sendsAgain ? plan.events[request.seq] : commit(ctx, agent, plan, request)
      const id = editId(marker, request.requestId)
      agent.followup({ id, ...message })
      if (!sendsAgain && !request.keepRunning) await stopWork(ctx, agent, plan.events, request.seq)
      return id
    })
    await untilEvent(ctx, agent, ({ type, data }) => type === 'user/message' && data.id === id)
    return savedOutcome(ctx, agent, request, request.seq)
  })
}

/** @type {(ctx: Context, agent: Agent, request: Request) => Promise<Outcome>} */
export async function outcome(ctx, agent, request) {
  if (request.withdraw) withdrawn.add(keyOf(request))
  await earlierTry(request)
  return savedOutcome(ctx, agent, request, 0)
}

/**
 * Waits for a try of the same request that is still running. How it failed does not matter, since the log says what it did.
 * @param {Request} request
 */
async function earlierTry(request) {
  await underWay.get(keyOf(request))?.catch(() => {})
}

/**
 * Says what a request did, once that is on disk.
 * @type {(ctx: Context, agent: Agent, request: Request, from: number) => Promise<Outcome>}
 */
async function savedOutcome(ctx, agent, { requestId }, from) {
  const result = readOutcome(agent, await readEvents(ctx, agent.session), requestId, from)
  if (result.state !== 'none') await saveToDisk(ctx, agent)
  return result
}

/**
 * Runs `act` unless this request has taken effect before, and says what came of it either way.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {Request} request
 * @param {() => Promise<Outcome>} act
 * @returns {Promise<Outcome>}
 */
function atMostOnce(ctx, agent, request, act) {
  const attempt = earlierTry(request).then(async () => {
    // A request that has taken effect has taken its prompt off the surface. Asking that first spares a search of the log.
    const events = await readEvents(ctx, agent.session)
    const isUntouched = isPrompt(events[request.seq]) && agent.session.surface.nodes.includes(request.seq)
    if (isUntouched) return act()

    const result = await savedOutcome(ctx, agent, request, request.seq)
    return result.state === 'none' ? act() : { ...result, repeated: true }
  })
  const key = keyOf(request)
  underWay.set(key, attempt)
  return attempt.finally(() => {
    if (underWay.get(key) === attempt) underWay.delete(key)
  })
}

/**
 * Keeps turns and compaction out while `job` runs. A prompt that it queues starts afterwards.
 * @template T
 * @param {Agent} agent
 * @param {(signal: AbortSignal) => Promise<T>} job
 * @returns {Promise<T>}
 */
function whileIdle(agent, job) {
  try {
    return agent.runMaintenance(job)
  } catch {
    // Only a busy agent throws here. A failure of the job rejects the promise.
    throw new Refusal({ code: 'busy' })
  }
}

/**
 * The user agreed to what the preview showed, and another tab may have changed the session since.
 * @type {(ctx: Context, agent: Agent, request: Request) => Promise<Plan>}
 */
async function confirmedPlan(ctx, agent, request) {
  const plan = await makePlan(ctx, agent, request.seq)
  if (plan.revision !== request.revision) throw new Refusal({ code: 'changed', preview: await preview(ctx, agent, request) })
  return plan
}

/**
 * The last checks. The caller must await nothing between these and its append.
 * @type {(agent: Agent, plan: Plan, signal: AbortSignal) => void}
 */
function checkStillIdle(agent, plan, signal) {
  // The signal's own reason is an object that says nothing to a user.
  if (signal.aborted) throw new Error('the session was stopped')
  if (agent.session.surface.nodes.at(-1) !== plan.lastNode) throw new Refusal({ code: 'busy' })
  // A waiting prompt would overtake the edit, and run a second time in a copy.
  if (waitingMessages(agent).some(isFromUser)) throw new Refusal({ code: 'queued' })
}

/**
 * Appends the recall, puts back what its turns changed, and returns its event.
 * @type {(ctx: Context, agent: Agent, plan: Pick<Plan, 'events' | 'nodes' | 'reverts'>, request: Pick<Request, 'seq' | 'requestId'>) => SessionEvent}
 */
export function commit(ctx, agent, { events, nodes, reverts }, { seq, requestId }) {
  const marker = appendRecall(agent.session, events, nodes, requestId)
  for (const { id } of unreadByRecalledTurns(agent, events, seq)) agent.inbox.remove(id)
  applyReverts(ctx, agent, reverts)
  return marker
}

/** @type {(ctx: Context, agent: Agent) => Promise<void>} */
async function saveToDisk(ctx, { session }) {
  const hasWriter = await ctx.get('sessions')?.flush(session)
  if (!hasWriter) throw new Error('DSH is not saving this session, perhaps because it is shutting down')
}
