// The subagents and jobs that recalled turns started or wrote to. When one ends, DSH starts a turn to give the model its report.
import { safely } from '../host/log.js'
import { serviceFor } from './compat.js'
import { isCallOf } from './range.js'
import { dropWaiting } from './turns.js'

/**
 * @import { Agent, Context, SessionEvent } from '../compat.js'
 * @import { Leftover } from './protocol.js'
 * @typedef {{id: string, label: string, status: string}} Job
 */

/** DSH gives a job a few seconds to end before it is killed outright. */
const JOB_END_MS = 10_000

/** @type {(since: SessionEvent[], type: string) => any[]} */
const dataOf = (since, type) => since.filter((event) => event.type === type).map(({ data }) => data)

/** @param {Job} job */
const isRunning = ({ status }) => status === 'running' || status === 'stopping'

/** @type {(ctx: Context, agent: Agent, since: SessionEvent[]) => Job[]} */
function jobsOf(ctx, agent, since) {
  const ids = dataOf(since, 'job/registered').map(({ jobId }) => jobId)
  return ids.length > 0 ? serviceFor(ctx, agent, 'jobs')?.list(agent.id).filter((/** @type {Job} */ { id }) => ids.includes(id)) ?? [] : []
}

/**
 * Whom an event sends a message to: a subagent by its id, or a teammate by its name. A call from a script has its arguments as an object.
 * @type {(event: SessionEvent) => string[]}
 */
function addressees(event) {
  if (!isCallOf(event, 'send_message')) return []
  const args = event.data.arguments
  try {
    const { agent_id: id, target: name } = typeof args === 'string' ? JSON.parse(args) : args
    return [id ?? name]
  } catch {
    // The model's call was malformed, and sent nothing.
    return []
  }
}

/**
 * The subagents that the turns from `seq` on started or wrote to. Those in the inherited part of a fork's log belong to its parent.
 * @type {(agent: Agent, events: readonly SessionEvent[], seq: number) => {childId: string, label?: string, mode: string}[]}
 */
export function subagentsOf({ session }, events, seq) {
  const written = events.slice(seq).flatMap(addressees)
  const own = events.slice(session.inheritedEventCount)
  const teammates = dataOf(own, 'team/member').filter(({ member }) => written.includes(member.name)).map(({ member }) => member.id)
  const wasWrittenTo = (/** @type {string} */ childId) => written.includes(childId) || teammates.includes(childId)
  return own.filter((event) => event.type === 'subagent/catalog' && (event.seq >= seq || wasWrittenTo(event.data.childId))).map(({ data }) => data)
}

/** @type {(ctx: Context, agent: Agent, events: readonly SessionEvent[], seq: number) => Leftover[]} `seq` is the first recalled prompt. */
export function runningWork(ctx, agent, events, seq) {
  const since = events.slice(seq)
  const reported = dataOf(since, 'user/message').filter(({ source }) => source.kind === 'subagent-settled').map(({ source }) => source.senderSessionId)
  // A subagent that another program runs has no agent here.
  const subagents = subagentsOf(agent, events, seq).filter(({ childId, mode }) => (mode === 'external' ? !reported.includes(childId) : ctx.get('agents').get(childId)))
  return [
    ...subagents.map(({ label = '' }) => ({ kind: 'subagent', label })),
    ...jobsOf(ctx, agent, since).filter(isRunning).map(({ label }) => ({ kind: 'job', label })),
  ]
}

/**
 * Stops them without a word to the model. Call it during maintenance, so that no report starts a turn. It never rejects.
 * @type {(ctx: Context, agent: Agent, events: readonly SessionEvent[], seq: number) => Promise<void>}
 */
export async function stopWork(ctx, agent, events, seq) {
  const failure = `Turns were recalled from session ${agent.id}, but their work could not be stopped`
  const childIds = subagentsOf(agent, events, seq).map(({ childId }) => childId)
  await Promise.all([
    safely(ctx, failure, () => childIds.length > 0 && serviceFor(ctx, agent, 'subagents').drainChildren(agent, childIds)),
    safely(ctx, failure, () => Promise.all(jobsOf(ctx, agent, events.slice(seq)).map((job) => endJob(serviceFor(ctx, agent, 'jobs'), agent, job)))),
  ])
  dropWaiting(agent, ({ source }) => childIds.includes(source.senderSessionId))
}

/**
 * DSH sends no notice of a job that someone waits for. Once it is removed, the model cannot list it or read its output.
 * @type {(jobs: any, agent: Agent, job: Job) => Promise<void>}
 */
async function endJob(jobs, agent, job) {
  if (isRunning(job)) await Promise.all([jobs.wait(job.id, JOB_END_MS, agent.id), jobs.kill(job.id, agent.id, 'its turn was recalled')])
  jobs.remove(job.id, agent.id)
}
