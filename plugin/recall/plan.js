// Works out what a recall or an edit would do, and writes nothing. The preview and the act itself share this plan.
import { readEvents } from '../compat.js'
import { unsentEdit } from './delivery.js'
import { leftoversOf } from './leftovers.js'
import { sentWording } from './mentions.js'
import { noticesThatStay } from './notices.js'
import { isPlaceholder } from './placeholder.js'
import { foldRecalls, saidSince } from './projection.js'
import { isPrompt, recallRange } from './range.js'
import { Refusal } from './refusal.js'
import { findReverts } from './reverts.js'
import { textOf } from './text.js'
import { runningWork } from './work.js'

/**
 * @import { Agent, Context, SessionEvent } from '../compat.js'
 * @import { Preview, Request } from './protocol.js'
 */

/**
 * @typedef {object} Plan
 * @property {readonly SessionEvent[]} events The log that the plan was made from.
 * @property {number[]} nodes What the recall shadows. Sending an unsent edit again shadows nothing.
 * @property {number | undefined} lastNode The end of the surface.
 * @property {import('./reverts.js').Reverts} reverts
 * @property {string} revision
 * @property {{id: string, content: import('./protocol.js').ContentBlock[]}} original The message that an edit starts from.
 */

/**
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {number} seq A prompt to recall, or the placeholder of an edit that was not sent.
 * @returns {Promise<Plan>}
 */
export async function makePlan(ctx, agent, seq) {
  const events = await readEvents(ctx, agent.session)
  const surface = agent.session.surface.nodes
  const lastNode = surface.at(-1)

  if (isPlaceholder(events[seq])) {
    const unsent = unsentEdit(agent, events, events[seq])
    // It has been sent since, perhaps from another tab.
    if (!unsent) throw new Refusal({ code: 'recalled' })
    return { events, nodes: [], lastNode, reverts: { steps: [], leftovers: [], todos: [] }, revision: String(lastNode), original: unsent }
  }

  const nodes = recallRange(events, surface, seq)
  const reverts = await findReverts(ctx, agent, events, seq)
  // Every new turn and every recall ends the surface with a node that it never had before.
  const revision = [lastNode, ...reverts.steps.map(({ shown }) => shown.kind)].join()
  return { events, nodes, lastNode, reverts, revision, original: events[seq].data }
}

/** @type {(ctx: Context, agent: Agent, request: Request) => Promise<Preview>} */
export async function preview(ctx, agent, { seq }) {
  const { events, nodes, reverts, revision, original } = await makePlan(ctx, agent, seq)
  const forEdit = { revision, imageLimits: ctx.get('attachments')?.imageLimits, wording: sentWording(events, original) }
  if (nodes.length === 0) return { ...forEdit, turns: 0, reverts: [], outlasts: [], running: [] }

  const said = saidSince(foldRecalls(events), seq)
  const lastPrompt = said.map((it) => events[it.seq]).findLast(isPrompt)
  return {
    ...forEdit,
    turns: new Set(said.map(({ turnStart }) => turnStart)).size,
    reverts: reverts.steps.map(({ shown }) => shown),
    outlasts: [...await leftoversOf(ctx, agent, events, seq), ...noticesThatStay(agent, events, seq), ...reverts.leftovers],
    running: runningWork(ctx, agent, events, seq),
    last: lastPrompt && { seq: said[said.length - 1].seq, text: textOf(lastPrompt.data.content) },
  }
}
