// What the recalled turns leave behind for good, which the dialog names.
import { subagentsOf } from './work.js'

/**
 * @import { Agent, Context, SessionEvent } from '../compat.js'
 * @import { Leftover } from './protocol.js'
 */

/**
 * How to name each event that outlives a recall. Of those with one `kind` and `id`, only the last counts.
 * Jobs are work.js's, and scheduled tasks are asked of DSH, which no longer logs them.
 * @type {Record<string, ((data: any) => Leftover & {id?: string}) | undefined>}
 */
const NAMES = {
  'approval/policy': ({ policy }) => ({ kind: 'permissions', label: policy }),
  'sandbox/mode': ({ mode }) => ({ kind: 'permissions', label: mode }),
  'permission/preset': ({ preset }) => ({ kind: 'permissions', label: preset }),
  'model/selection': ({ model }) => ({ kind: 'model', label: model }),
  'subagent/catalog': ({ childId, label }) => ({ kind: 'subagentSession', id: childId, label }),
  'team/member': ({ member }) => ({ kind: 'teammate', id: member.id, label: member.name }),
  'team/message/queued': () => ({ kind: 'teamMessage', label: '' }),
  'team/task': ({ task }) => ({ kind: 'teamTask', id: task.id, label: task.subject }),
}

/** @type {(ctx: Context, agent: Agent, events: readonly SessionEvent[], seq: number) => Promise<Leftover[]>} `seq` is the first recalled prompt. */
export async function leftoversOf(ctx, agent, events, seq) {
  const since = events.slice(seq)
  const subagents = subagentsOf(agent, events, seq).map((data) => ({ type: 'subagent/catalog', data }))
  // A preset also writes the two settings that it stands for. Its own name says more, so it is put last.
  const presets = since.filter(({ type }) => type === 'permission/preset')
  const named = [...subagents, ...since, ...presets].flatMap(({ type, data }) => NAMES[type]?.(data) ?? [])
  const latest = new Map(named.map(({ kind, id, label = '' }) => [`${kind} ${id}`, { kind, label }]))
  return [...latest.values(), ...openQuestions(ctx, agent, since), ...await otherActivity(ctx, agent)]
}

/**
 * A question that the model asked and went on without. It can still be answered.
 * @type {(ctx: Context, agent: Agent, since: SessionEvent[]) => Leftover[]}
 */
function openQuestions(ctx, { session }, since) {
  /** @type {{callId: string, questions: {question: string}[]}[]} */
  const open = ctx.get('sessionProjections')?.snapshot?.(session, ['userQuestions']).values.userQuestions?.active ?? []
  return open
    .filter(({ callId }) => since.some(({ data }) => (data.subCallId ?? data.callId) === callId))
    .map(({ questions }) => ({ kind: 'question', label: questions[0].question }))
}

/**
 * Scheduled tasks, and any kind of work that a plugin adds. DSH does not say which turn began them, so all are named.
 * @type {(ctx: Context, agent: Agent) => Promise<Leftover[]>}
 */
async function otherActivity(ctx, agent) {
  /** @type {{kind: string, items?: {label?: string}[]}[]} */
  const activities = await ctx.waterfall('workspace/session-activity', { sessionId: agent.id }, async () => [])
  return activities
    .filter(({ kind }) => !['turn', 'job', 'subagent'].includes(kind))
    .flatMap(({ kind, items = [{}] }) => items.map(({ label = '' }) => ({ kind, label })))
}
