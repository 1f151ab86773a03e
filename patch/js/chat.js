// Rewrites the events of a chat stream into the one form that Subscriptions' parser reads rightly: reasoning under
// `reasoning_content` in an event of its own, and each tool call at an index of its own.
import { callSorter } from './calls.js'
import { ThinkTags } from './tags.js'

const isFilled = (/** @type {unknown} */ value) => typeof value === 'string' && value !== ''
const eventOf = (/** @type {object} */ delta) => ({ choices: [{ index: 0, delta }] })

/** @returns {import('./formats.js').Rewriter} */
export function chatRewriter() {
  const sortCall = callSorter()
  const tags = new ThinkTags()
  let hasRenamedReasoning = false

  /** Returns an event for whatever text was kept back in case it began a tag. */
  function flush() {
    const { reasoning, answer } = tags.flush()
    if (reasoning) return [eventOf({ reasoning_content: reasoning })]
    return answer ? [eventOf({ content: answer })] : []
  }

  // Each of the next three changes a delta in place, and says whether it did.

  /** @param {any} delta */
  function sortCalls(delta) {
    const fragments = delta.tool_calls
    if (!Array.isArray(fragments)) return false
    delta.tool_calls = fragments.map((fragment) => fragment && sortCall(fragment)).filter(Boolean)
    return fragments.some((fragment, at) => fragment !== delta.tool_calls[at])
  }

  /** @param {any} delta */
  function renameReasoning(delta) {
    if (!isFilled(delta.reasoning) && !isFilled(delta.reasoning_text)) return false
    if (!isFilled(delta.reasoning_content)) hasRenamedReasoning = true
    // Vendors that send two of these keys repeat one text.
    delta.reasoning_content = [delta.reasoning_content, delta.reasoning, delta.reasoning_text].find(isFilled)
    delta.reasoning = delta.reasoning_text = undefined
    return true
  }

  /** @param {any} delta */
  function readTags(delta) {
    if (tags.place === 'answer' || !isFilled(delta.content)) return false
    const { reasoning, answer } = tags.read(delta.content)
    if (answer === delta.content) return false
    delta.content = answer
    delta.reasoning_content = (delta.reasoning_content || '') + reasoning
    return true
  }

  /** @param {any} event */
  function rewrite(event) {
    const choice = event.choices?.[0]
    const holder = choice?.delta ? choice : event
    const delta = holder.delta ?? {}
    /** @type {unknown[]} Events to send ahead of this one. */
    const ahead = []

    let isChanged = renameReasoning(delta)
    // The tags of a vendor that has a field for reasoning are only text.
    if (tags.place === 'start' && isFilled(delta.reasoning_content)) ahead.push(...flush())
    isChanged = readTags(delta) || isChanged
    isChanged = sortCalls(delta) || isChanged

    // The parser reads content before reasoning, so reasoning that shares an event is moved into an earlier one.
    const hasCalls = delta.tool_calls?.length > 0
    // Some vendors write the word "null" while the reply goes on.
    const isLastEvent = Boolean(choice?.finish_reason) && choice.finish_reason !== 'null'
    const endsContent = tags.place !== 'answer' && (hasCalls || isLastEvent)
    if (isFilled(delta.reasoning_content) && (delta.content || hasCalls || endsContent)) {
      const { content, tool_calls, ...thought } = delta
      holder.delta = { content, tool_calls }
      ahead.push(eventOf(thought))
    }
    if (endsContent) ahead.push(...flush())
    return isChanged || ahead.length > 0 ? [...ahead, event] : undefined
  }

  return { rewrite, flush, hasUncoveredThought: () => hasRenamedReasoning || tags.hasOpened }
}
