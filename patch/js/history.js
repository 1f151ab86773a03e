// Wraps Subscriptions' history builders, which join an assistant turn's reasoning into its answer.
import { addThoughts, fieldRuleOf } from './field.js'
import { restoreParts } from './parts.js'
import { buildKeepingSignatures } from './signed.js'
import { FILLER, isVisible, replayTurns } from './turns.js'

export { claude, gemini } from './parts.js'

/** @typedef {(request: any, ...rest: any[]) => any} Builder */
/** @typedef {import('./field.js').ChatMessage} ChatMessage */
/** @typedef {import('./turns.js').Turn} Turn */

/**
 * For the builders of Claude, Gemini and Codex.
 * @param {Builder} build
 * @param {'joins' | 'apart'} habit What the proof found that it does with reasoning. One that keeps it apart from the
 *   answer is given it, and one that joins the two is not.
 * @param {import('./parts.js').Shape} [shape] For a format whose thoughts are signed.
 * @returns {Builder}
 */
export function isolateHistory(build, habit, shape) {
  return (options, ...rest) => {
    const { request, turns, withState } = replayTurns(options, habit === 'apart' ? 0 : Infinity)
    const built = buildKeepingSignatures((given) => build(given, ...rest), request, withState)
    if (shape) restoreParts(built, turns, shape)
    return built
  }
}

const repliesIn = (/** @type {ChatMessage[]} */ messages) => messages.filter((message) => message.role === 'assistant')

/**
 * Takes a turn's reasoning out of the answer that was built from it.
 * @param {ChatMessage} reply It is changed in place.
 * @param {Turn} turn
 * @returns {boolean} False if its content is neither the answer nor the two simply joined.
 */
function unjoin(reply, { reasoning, answer: text }) {
  if (!reasoning) return true
  const answer = isVisible(text) ? text : ''
  const content = reply.content ?? ''
  if (content === answer) return true
  if (typeof content !== 'string' || content.length !== reasoning.length + answer.length) return false
  reply.content = answer || (reply.tool_calls?.length ? null : '')
  return true
}

/** This many of the latest messages show what a chat builder does with reasoning. */
const SAMPLE = 8

const hasOwnField = (/** @type {ChatMessage} */ reply) => Object.keys(reply).some((key) => !['role', 'content', 'tool_calls'].includes(key) && reply[key])

/**
 * A chat builder may have a field of its own for reasoning, under any name and on any condition. So it is given the
 * reasoning of the latest turns, and of all turns once it has been seen to use that.
 * @param {Builder} build
 * @returns {Builder} It also takes `{includeReasoning: true}` as its second argument, as dsh-kimi-channel-guard's does.
 */
export function isolateChatHistory(build) {
  let usesReasoning = false
  return function isolated(options, ...rest) {
    const rule = rest[0]?.includeReasoning ? 'every' : fieldRuleOf(options)
    // Kimi and GLM, which have a rule, need no filler.
    const filler = rule === 'none' ? FILLER : undefined
    const { request, turns } = replayTurns(options, usesReasoning ? 0 : options?.messages?.length - SAMPLE, filler)
    /** @type {ChatMessage[]} */
    let messages = build(request, ...rest)
    if (Object.isFrozen(messages.at(-1))) messages = messages.map((message) => ({ ...message }))
    let replies = repliesIn(messages)

    const sampleStart = usesReasoning ? 0 : Math.max(0, replies.length - SAMPLE)
    const sample = replies.slice(sampleStart)
    if (!usesReasoning && sample.some(hasOwnField)) {
      usesReasoning = true
      return isolated(options, ...rest)
    }

    const isUnjoined = replies.length === turns.length && sample.every((reply, at) => unjoin(reply, turns[sampleStart + at]))
    if (!isUnjoined) {
      // The builder does more than join, so it is asked for its answers again, with no reasoning to put in them.
      /** @type {ChatMessage[]} */
      const answers = build(replayTurns(options, Infinity, filler).request, ...rest)
      const withFields = answers.length === messages.length ? messages : []
      messages = answers.map((message, at) => ({ ...message, ...withFields[at], content: message.content }))
      replies = repliesIn(messages)
    }
    addThoughts(replies, turns, rule)
    return messages
  }
}
