// Wraps Subscriptions' history builders, which join an assistant turn's reasoning into its answer.
import { addField, fieldRuleOf } from './field.js'
import { buildKeepingSignatures, mayLoseSignatures } from './signed.js'
import { replayTurns } from './turns.js'

/** @typedef {(request: any, ...rest: any[]) => any} Builder */

/**
 * What the unwrapped builder does with a turn that thinks "Hm." and says "Yes.", as the proof found it.
 * - `joins` sends `{content: 'Hm.Yes.'}`, so reasoning is taken out of the turns that it is given.
 * - `apart` sends `{content: 'Yes.'}`, perhaps with a field for reasoning, so reasoning is left in them.
 * - `both` sends `{content: 'Hm.Yes.', reasoning: 'Hm.'}`, so it is called twice: for its answers and for its fields.
 * @typedef {'joins' | 'apart' | 'both'} Habit
 */

/**
 * For the builders of Claude, Gemini and Codex.
 * @param {Builder} build
 * @param {Exclude<Habit, 'both'>} habit
 * @returns {Builder}
 */
export function isolateHistory(build, habit) {
  return (options, ...rest) => {
    const { request, turns } = replayTurns(options, habit === 'apart')
    return buildKeepingSignatures((given) => build(given, ...rest), request, turns)
  }
}

/**
 * @param {Builder} build
 * @param {Habit} habit
 * @returns {Builder} It also takes `{includeReasoning: true}` as its second argument, as dsh-kimi-channel-guard's does.
 */
export function isolateChatHistory(build, habit) {
  return (options, ...rest) => {
    const { request, turns } = replayTurns(options, habit === 'apart')
    /** @type {import('./field.js').ChatMessage[]} */
    let messages = build(request, ...rest)

    const mayHaveOwnFields = habit === 'both' || (habit === 'joins' && turns.some(mayLoseSignatures))
    if (mayHaveOwnFields) {
      const withOwnFields = build(replayTurns(options, true).request, ...rest)
      if (withOwnFields.length === messages.length) {
        messages = messages.map((message, at) => ({ ...message, ...withOwnFields[at], content: message.content }))
      }
    }
    addField(messages, turns, rest[0]?.includeReasoning ? 'every' : fieldRuleOf(options))
    return messages
  }
}
