// What only recall needs to know of DSH's versions. ../compat.js has the rest, and says what "early" and "current" mean.
import { Refusal } from './refusal.js'

/**
 * @import { Agent, Context, Session, SessionEvent } from '../compat.js'
 * @import { Leftover } from './protocol.js'
 */

/**
 * How a plugin signs a message and names the range that it shadows. Refuses a session format that is not known here.
 * This is data on disk, so the format's own number decides. A further key in either object can make a log unloadable.
 * @param {Session} session
 * @returns {{source: object, replace: (first: number, last: number) => object}}
 */
export function logDialect({ header: { version } }) {
  const plugin = 'dsh-channel-guard'
  switch (version) {
    case 0:
      return { source: { kind: 'plugin', plugin }, replace: (start, end) => ({ op: 'replace', start, end }) }
    case 4:
      return { source: { kind: `plugin:${plugin}` }, replace: (startSeq, endSeq) => ({ op: 'replace', startSeq, endSeq }) }
    default:
      throw new Refusal({ code: 'format', version })
  }
}

/**
 * The name of the DSH plugin that made a message.
 * @param {{source: {kind: string, plugin?: string}}} message
 */
export const authorOf = ({ source }) => source.plugin ?? source.kind

/**
 * A service as one agent sees it. An agent's preset may have its own, which no other context can reach.
 * @type {(ctx: Context, agent: Agent, name: string) => any}
 */
export const serviceFor = (ctx, agent, name) => ctx.get('agentPresets')?.serviceFor?.(agent, name) ?? ctx.get(name)

/**
 * The model that the agent's next turn will use, which may have been picked since its last one.
 * @param {Context} ctx
 * @param {Agent} agent
 * @returns {Promise<{provider: string, model: string} | undefined>}
 */
export async function nextModel(ctx, { session, model }) {
  if (model?.current) return model.current()
  if (!ctx.get('sessionController')) return (await earlyApi(ctx, 'models', { sessionId: session.id })).current
  // Before 0.2.2, the agent does not know what was picked.
  return ctx.get('sessionProjections')?.stateOf?.(session, 'modelSelection')?.pending
    ?? session.requestHeader()?.config
    ?? ctx.get('agentDefaultModel').currentSelection()
}

/**
 * The jobs, subagents and reminders that still run for an agent. A current host does not say when each began, so it lists them all.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {readonly SessionEvent[]} since The events of the turns that may have started them.
 * @returns {Promise<Leftover[]>}
 */
export async function backgroundWork(ctx, agent, since) {
  if (!ctx.get('sessionController')) {
    const [{ time }] = since
    return [...earlyJobs(ctx, agent, time), ...earlySubagents(ctx, agent, time), ...earlyReminders(since)]
  }
  /** @type {{kind: string, items?: {label?: string}[]}[]} */
  const activities = await ctx.waterfall('workspace/session-activity', { sessionId: agent.session.id }, async () => [])
  return activities
    .filter(({ kind }) => kind !== 'turn')
    .flatMap(({ kind, items = [{}] }) => items.map(({ label = '' }) => ({ kind, label })))
}

/** @type {(ctx: Context, agent: Agent, time: number) => Leftover[]} */
function earlyJobs(ctx, agent, time) {
  /** @type {{label: string, startedAt: number, finishedAt?: number, ownerSession?: string}[]} */
  const jobs = serviceFor(ctx, agent, 'jobs')?.list(agent) ?? []
  return jobs
    .filter((job) => job.ownerSession === agent.id && job.startedAt >= time && job.finishedAt === undefined)
    .map(({ label }) => ({ kind: 'job', label }))
}

/** @type {(ctx: Context, agent: Agent, time: number) => Leftover[]} */
function earlySubagents(ctx, agent, time) {
  return ctx.get('agents').list().flatMap((/** @type {Agent} */ { session: { header, events }, status }) => {
    const isRunningChild = header.parentSession === agent.id && header.origin === 'subagent' && status === 'running'
    if (!isRunningChild || header.createdAt < time) return []
    const descriptor = events.findLast((/** @type {SessionEvent} */ { type }) => type === 'subagent/descriptor')?.data
    // A subagent that answers only once is listed as a job.
    return descriptor?.mode === 'continuable' ? { kind: 'subagent', label: descriptor.label } : []
  })
}

/** @type {(events: readonly SessionEvent[]) => Leftover[]} */
function earlyReminders(events) {
  const pending = new Map()
  for (const { type, data } of events) {
    if (type !== 'schedule/change') continue
    if (data.operation === 'create') pending.set(data.schedule.id, data.schedule.prompt)
    // Only the dispatch of a repeating reminder has `acceptedAt`. Any other change ends the reminder.
    else if (data.acceptedAt === undefined) pending.delete(data.id)
  }
  return [...pending.values()].map((label) => ({ kind: 'schedule', label }))
}

/**
 * How many of a fork's first events are its parent's.
 * @type {(session: Session) => number}
 */
export const inheritedCount = (session) => session.inheritedEventCount ?? session.header.seedLength ?? 0

/**
 * Copies the first `count` events of a session into a new session of the same workspace, and returns its id.
 * @param {Context} ctx
 * @param {Session} session
 * @param {number} count
 * @returns {Promise<string>}
 */
export async function forkSession(ctx, session, count) {
  const controller = ctx.get('sessionController')
  if (controller) return (await controller.fork({ sessionId: session.id, atSeq: count - 1 })).sessionId

  // The early API forks only at the start of a turn, and `sessions.fork` makes a session that no agent can adopt.
  // So store the copy, once the host has validated it, and let the host open it like any other.
  const { cwd, agentPreset } = session.header
  const seed = session.events.slice(0, count)
  const meta = { cwd, agentPreset, parentSession: session.id, seedLength: count }
  const { id, header, events } = ctx.get('sessions').prepare(`session-${crypto.randomUUID()}`, { seed, meta })
  const store = ctx.get('sessionPersistence')
  await store.create(header)
  await store.append(id, events)
  const workspace = ctx.get('workspaceRegistry').list().find((/** @type {any} */ { sessionIds }) => sessionIds.includes(session.id))
  await earlyApi(ctx, 'create', { sessionId: id, ...(workspace ? { workspaceId: workspace.id } : { cwd }) })
  return id
}

/** @type {(ctx: Context, method: string, payload: object) => Promise<any>} */
async function earlyApi(ctx, method, payload) {
  const { result } = await ctx.get('apiProxy').sessions[method]({ rpcId: crypto.randomUUID(), payload })
  if (!result.ok) throw new Error(result.error.message)
  return result.value
}
