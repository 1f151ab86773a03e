// Rewrites the events of a chat stream into the one form that Subscriptions' parser reads rightly: reasoning under
// `reasoning_content` in an event of its own, and each tool call at an index of its own.
import { callSorter } from './calls.js'
import { isFilled } from './events.js'
import { kindOfEnding } from './failures.js'
import { ThinkTags } from './tags.js'

/** The keys that a thought comes under. Vendors that send two of them repeat one text, so the first is taken. */
const THOUGHT_FIELDS = ['reasoning_content', 'reasoning', 'reasoning_text']

export const thoughtFieldOf = (/** @type {any} */ delta) => THOUGHT_FIELDS.find((key) => isFilled(delta[key]))

const eventOf = (/** @type {object} */ delta) => ({ choices: [{ index: 0, delta }] })

/** Makes a rewriter for one stream. */
export function chatRewriter() {
  const calls = callSorter()
  const tags = new ThinkTags()
  let heldDeltas = 0
  /** Whether the reply has a call or a bad ending, either of which explains why it has no answer. */
  let needsNoAnswer = false

  /**
   * Returns events for whatever text was kept back in case it began a tag.
   * @param {boolean} isFinished
   */
  function flushText(isFinished) {
    const { reasoning, answer } = tags.flush(isFinished && !needsNoAnswer)
    return [reasoning && eventOf({ reasoning_content: reasoning }), answer && eventOf({ content: answer })].filter(Boolean)
  }

  function flushCalls() {
    const fragments = calls.flush()
    return fragments.length > 0 ? [eventOf({ tool_calls: fragments })] : []
  }

  // Each of the next three changes a delta in place, and says whether it did.

  /** @param {any} delta */
  function sortCalls(delta) {
    const fragments = delta.tool_calls
    if (!Array.isArray(fragments)) return false
    delta.tool_calls = fragments.map((fragment) => fragment && calls.sort(fragment)).filter(Boolean)
    return fragments.some((fragment, at) => fragment !== delta.tool_calls[at])
  }

  /** @param {any} delta */
  function renameReasoning(delta) {
    const field = (delta.reasoning || delta.reasoning_text) && thoughtFieldOf(delta)
    if (!field) return false
    delta.reasoning_content = delta[field]
    delta.reasoning = delta.reasoning_text = undefined
    return true
  }

  /** @param {any} delta */
  function readTags(delta) {
    if (tags.place === 'answer' || !isFilled(delta.content)) return false
    // Some gateways copy the thought into a field, and leave it between the tags as well.
    if (tags.place === 'thought' && delta.content.startsWith(delta.reasoning_content || '')) delta.reasoning_content = ''
    const { reasoning, answer } = tags.read(delta.content)
    if (answer === delta.content) return false
    if (answer === '') heldDeltas++
    delta.content = answer
    delta.reasoning_content = (delta.reasoning_content || '') + reasoning
    return true
  }

  /**
   * @param {any} event
   * @returns {unknown[] | undefined} The events to send in its place, if it must change.
   */
  function rewrite(event) {
    const choice = event.choices?.[0]
    const holder = choice?.delta ? choice : event
    const delta = holder.delta ?? {}
    /** @type {unknown[]} Events to send ahead of this one. */
    const ahead = []

    let isChanged = renameReasoning(delta)
    // The tags of a vendor that has a field for reasoning are only text.
    if (tags.place === 'start' && isFilled(delta.reasoning_content)) ahead.push(...flushText(false))
    isChanged = readTags(delta) || isChanged
    isChanged = sortCalls(delta) || isChanged

    const hasCalls = delta.tool_calls?.length > 0
    // Some vendors write the word "null" while the reply goes on.
    const isLastEvent = Boolean(choice?.finish_reason) && choice.finish_reason !== 'null'
    needsNoAnswer ||= hasCalls || (isLastEvent && !['whole', 'unknown'].includes(kindOfEnding(String(choice.finish_reason))))
    const endsContent = tags.place !== 'answer' && (hasCalls || isLastEvent)
    // The parser reads content before reasoning, so reasoning that shares an event is moved into an earlier one.
    if (isFilled(delta.reasoning_content) && (delta.content || hasCalls || endsContent)) {
      const { content, tool_calls, ...thought } = delta
      holder.delta = { content, tool_calls }
      ahead.push(eventOf(thought))
    }
    if (endsContent) ahead.push(...flushText(isLastEvent))
    // A parser may read nothing after the last event.
    if (isLastEvent && hasCalls) delta.tool_calls.push(...calls.flush())
    else if (isLastEvent) ahead.push(...flushCalls())
    return isChanged || ahead.length > 0 || (isLastEvent && hasCalls) ? [...ahead, event] : undefined
  }

  return {
    rewrite,
    /** Events for whatever is still kept back when the stream ends. `isFinished` says that it has ended well, with no finish reason. */
    flush: (/** @type {boolean} */ isFinished) => [...flushText(isFinished), ...flushCalls()],
    /** How many more deltas of text the parser would have delivered by now without the rewriter. */
    heldDeltas: () => heldDeltas,
    hasReadTag: () => tags.wasOpened,
  }
}
