// Which messages a recall takes, and how it is stored.
//
// A session's log only grows. Its *surface* lists the events that the model is sent, by their `seq`, and each of those is a *node*.
// An event can *shadow* a range of nodes, and then takes their place. A recall shadows them with a placeholder.
import { isPlaceholder, placeholder } from './placeholder.js'
import { Refusal } from './refusal.js'
import { textOf } from './text.js'

/** @import { Session, SessionEvent } from '../compat.js' */

/**
 * A prompt is a message that the user sent. DSH and plugins also add messages in the user's role.
 * @param {SessionEvent | undefined} event
 */
export const isPrompt = (event) => event?.type === 'user/message' && event.data.source.kind === 'user'

/** @type {(event: SessionEvent, tool: string) => boolean} The model may call a tool directly, or from a script. */
export const isCallOf = ({ type, data }, tool) => type.startsWith('tool/') && data.name === tool

/** @param {SessionEvent} event An event that shadows others. */
export const shadowedBy = (event) => event.sourceEventSeqs ?? []

/**
 * The `seq` of every node that a recall has taken.
 * @param {readonly SessionEvent[]} events
 */
export const recalledNodes = (events) => new Set(events.filter(isPlaceholder).flatMap(shadowedBy))

/**
 * The nodes that recalling the prompt at `seq` shadows, in the surface's order.
 * @param {readonly SessionEvent[]} events The log, indexed by `seq`.
 * @param {readonly number[]} surface Ordered by position, which after a compaction is not the order of `seq`.
 * @param {number} seq
 */
export function recallRange(events, surface, seq) {
  if (!isPrompt(events[seq])) throw new Error(`event ${seq} is not a message that the user sent`)
  const position = surface.lastIndexOf(seq)
  if (position < 0) throw new Refusal({ code: recalledNodes(events).has(seq) ? 'recalled' : 'compacted' })
  // The surface grew while the log was being read.
  if (surface.some((node) => node >= events.length)) throw new Refusal({ code: 'busy' })

  // Take in the placeholder of a recall just before, so that none pile up. The page hides all that lies between, so that must be nothing.
  const previous = surface[position - 1]
  const followsRecall = isPlaceholder(events[previous]) && !events.slice(previous, seq).some(hasRowOfItsOwn)
  return surface.slice(followsRecall ? position - 1 : position)
}

/**
 * What the chat shows and the model is not sent: a command, or a turn that failed or was stopped.
 * @param {SessionEvent} event
 */
const hasRowOfItsOwn = (event) => event.type === 'command/run' || endsUnfinishedTurn(event)

/** @param {SessionEvent} event */
export const endsUnfinishedTurn = ({ type, data }) => type === 'turn/end' && data.reason.kind !== 'completed'

/**
 * Stores a recall, and returns its event.
 * @param {Session} session
 * @param {readonly SessionEvent[]} events
 * @param {number[]} nodes
 * @param {string} requestId
 * @returns {SessionEvent}
 */
export function appendRecall(session, events, nodes, requestId) {
  const surfaceOp = { op: 'replace', startSeq: nodes[0], endSeq: nodes.at(-1) }
  const recall = session.append('user/message', placeholder(requestId), { surfaceOp, sourceEventSeqs: nodes })
  for (const skill of skillsOfKeptPrompts(events, nodes[0])) session.append('user/message', { ...skill, id: crypto.randomUUID() }, { surfaceOp: 'append' })
  return recall
}

/**
 * A step may take several prompts, and DSH puts the skills that they name after the last of them. So a recall from the middle of
 * such a step also shadows the skills of the prompts that stay.
 * @type {(events: readonly SessionEvent[], seq: number) => object[]}
 */
function skillsOfKeptPrompts(events, seq) {
  if (!isPrompt(events[seq])) return []
  const stepStart = events.findLastIndex((event) => event.seq < seq && event.type === 'step/start')
  const words = events.slice(stepStart, seq).filter(isPrompt).flatMap(({ data }) => textOf(data.content).split(/\s+/))
  const stepEnd = events.findIndex((event) => event.seq > seq && event.type === 'step/end')
  return events.slice(seq, stepEnd).map(({ data }) => data).filter(({ source }) => source?.kind === 'skill-invocation' && words.includes(`/${source.name}`))
}
