// Keeps recalled turns out of a fork: a subagent that inherits the conversation, or a branch that the user makes.
// A fork starts from a prefix of its parent's log. That prefix can end after the recalled turns and before the recall, or while a
// prompt that was recalled later was still waiting in the inbox.
import { openAgent, readEvents, readEventsById } from '../compat.js'
import { queuedBy, takeBackEdits } from './delivery.js'
import { commit } from './perform.js'
import { SOURCE, withdrawal } from './placeholder.js'
import { isPrompt, recallRange, recalledNodes } from './range.js'
import { forgetRecalledReadings } from './readings.js'
import { findReverts } from './reverts.js'
import { dropWaiting, runEmptyTurn, waitingMessages } from './turns.js'

/** @import { Agent, Context, Session, SessionEvent } from '../compat.js' */

/**
 * The forks that are being made in order to get recalled turns back. A fork's id is not known until it exists.
 * @type {Set<{parentId: string, count: number}>}
 */
const copiesUnderWay = new Set()

/**
 * Forks the first `count` events of a session, and leaves in whatever was recalled after them.
 * @type {(ctx: Context, session: Session, count: number) => Promise<string>}
 */
export async function forkWithRecalledTurns(ctx, session, count) {
  const copy = { parentId: session.id, count }
  copiesUnderWay.add(copy)
  try {
    return (await ctx.get('sessionController').fork({ sessionId: session.id, atSeq: count - 1 })).sessionId
  } finally {
    copiesUnderWay.delete(copy)
  }
}

/** @type {(ctx: Context, fork: Agent) => Promise<void>} For a new agent, which is still under maintenance. */
export async function prepareFork(ctx, fork) {
  dropWakeUps(fork)
  const { parentSession } = fork.session.header
  if (parentSession) await repeatRecalls(ctx, fork, parentSession)
  await forgetRecalledReadings(ctx, fork.session)
}

/** @type {(ctx: Context, branchId: string, parentId: string) => Promise<void>} For a new branch, in case it does not name its parent. */
export async function prepareOrphan(ctx, branchId, parentId) {
  const branch = await openAgent(ctx, branchId)
  if (!branch.session.header.parentSession) await branch.runMaintenance(() => repeatRecalls(ctx, branch, parentId))
}

/**
 * For an agent that resumes a stored session. A branch that DSH 0.1.0 made ends with its parent's next prompt in the inbox. That DSH
 * ignored it, and today's would run it.
 * @type {(ctx: Context, agent: Agent) => Promise<void>}
 */
export async function prepareResumed(ctx, agent) {
  dropWakeUps(agent)
  takeBackEdits(agent)
  await forgetRecalledReadings(ctx, agent.session)
  // A branch of a branch inherits the prompt too, and only an older ancestor has its recall.
  for (let id = agent.session.header.parentSession; id && waitingMessages(agent).length > 0;) {
    const ancestor = await ctx.get('sessionQuery').observeSession(id, { projectionMode: 'none' })
    try {
      const recalled = idsOf(ancestor.events, recalledNodes(ancestor.events))
      withdraw(agent, waitingMessages(agent).filter((message) => recalled.has(message.id)))
      id = ancestor.header.parentSession
    } finally {
      ancestor[Symbol.dispose]()
    }
  }
}

/**
 * The message that starts a recall's empty turn stays in the inbox of a log that is cut just there.
 * @param {Agent} agent
 */
const dropWakeUps = (agent) => dropWaiting(agent, ({ source }) => source.kind === SOURCE.kind)

/** @type {(events: readonly SessionEvent[], nodes: Set<number>) => Set<string>} */
const idsOf = (events, nodes) => new Set([...nodes].map((node) => events[node].data.id))

/**
 * Takes recalled messages out of the inbox. The log still has their text, so it gets a mark that readers.js looks for.
 * @type {(agent: Agent, messages: {id: string}[]) => void}
 */
function withdraw({ inbox }, messages) {
  if (messages.length === 0) return
  for (const { id } of messages) inbox.remove(id)
  const mark = withdrawal(crypto.randomUUID())
  inbox.append('next-step', mark)
  inbox.remove(mark.id)
}

/**
 * Recalls in a new fork what its parent recalled after the point of the fork. Call it during maintenance.
 * @type {(ctx: Context, fork: Agent, parentId: string) => Promise<void>}
 */
async function repeatRecalls(ctx, fork, parentId) {
  const { session } = fork
  const inherited = session.inheritedEventCount
  const isSubagent = session.header.origin === 'subagent'
  const isCopy = !isSubagent && [...copiesUnderWay].some((copy) => copy.parentId === parentId && copy.count === inherited)
  if (isCopy) return

  const parentEvents = await readEventsById(ctx, parentId)
  const recalled = recalledNodes(parentEvents.slice(inherited))
  if (recalled.size === 0) return

  const events = await readEvents(ctx, session)
  const recalledIds = idsOf(parentEvents, recalled)
  withdraw(fork, events.flatMap(queuedBy).filter(({ id }) => recalledIds.has(id)))

  /** @type {readonly number[]} */
  const surface = session.surface.nodes
  // A recall takes everything after its prompt, so the first recalled prompt says where to begin.
  const seq = surface.find((node) => node < inherited && recalled.has(node) && isPrompt(events[node]))
  if (seq === undefined) return
  const reverts = await findReverts(ctx, fork, events, seq)
  commit(ctx, fork, { events, nodes: recallRange(events, surface, seq), reverts }, { seq, requestId: crypto.randomUUID() })
  // A subagent's first turn is about to start, and clears the to-do list.
  if (!isSubagent) runEmptyTurn(ctx, fork, reverts.todos)
}
