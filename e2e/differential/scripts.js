// Seeded scripts of whole sessions: what the vendor means to say at each step of each turn, and what goes wrong.
import fc from 'fast-check'
import { FAULTS } from './vendor.js'

/** The vendor behind each provider. The last six are custom vendors. */
export const VENDOR_OF = {
  'kimi': 'kimi', 'glm': 'glm', 'claude': 'claude', 'antigravity': 'antigravity', 'codex': 'codex',
  'my-proxy': 'kimi', 'my-strict': 'strict', 'minimax': 'minimax', 'copilot': 'copilot', 'openrouter': 'openrouter', 'ollama': 'ollama',
}

/** These want a signed thought back with every call, so they never call without one. */
const ALWAYS_THINK = ['copilot', 'openrouter']

/** One of `values`, or more often `usual`. */
const sometimes = (usual, weight, values) => fc.oneof({ arbitrary: fc.constant(usual), weight }, { arbitrary: values, weight: 1 })

const fault = fc.record({
  kind: fc.constantFrom(...Object.keys(FAULTS)),
  /** How much of the reply comes first, in percent of its events. */
  after: fc.constantFrom(0, 0, 25, 50, 75, 100, 100),
  /** How many requests in a row meet it. */
  times: fc.constantFrom(1, 1, 1, 3, 99),
})

const step = (calls) => fc.record({
  thoughts: fc.nat(2),
  words: calls ? fc.nat(2) : fc.integer({ min: 1, max: 3 }),
  calls: calls ? fc.integer({ min: 1, max: 2 }) : fc.constant(0),
  habit: sometimes('none', 2, fc.constantFrom('one id for all calls', 'ids begin anew in each reply', 'opens a think tag', 'draws a rule', 'thinks about an outage')),
  fault: sometimes(null, 1, fault),
})

const turn = fc.record({
  steps: fc.tuple(fc.array(step(true), { maxLength: 2 }), step(false)).map((steps) => steps.flat()),
  /** Before this turn the user may restart DSH, and may then pick another provider. */
  reopenWith: sometimes(null, 3, fc.constantFrom('the same', ...Object.keys(VENDOR_OF))),
})

/** The seed alone gives the whole script. Seeds in a row go through every provider, with one account and with two. */
export function scriptFor(seed) {
  const providers = Object.keys(VENDOR_OF)
  const [turns] = fc.sample(fc.array(turn, { minLength: 3, maxLength: 3 }), { seed, numRuns: 1, unbiased: true })
  let provider = providers[seed % providers.length]
  return {
    seed,
    accounts: 1 + (Math.floor(seed / providers.length) % 2),
    turns: turns.map(({ steps, reopenWith }, at) => {
      if (at > 0 && reopenWith in VENDOR_OF) provider = reopenWith
      const leastThoughts = Number(ALWAYS_THINK.includes(provider))
      return {
        provider,
        vendor: VENDOR_OF[provider],
        reopens: at > 0 && reopenWith !== null,
        steps: steps.map((each, number) => ({ ...each, name: `t${at}s${number}`, thoughts: Math.max(each.thoughts, leastThoughts) })),
      }
    }),
  }
}
