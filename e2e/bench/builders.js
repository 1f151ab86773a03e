// The patched builders, and Kimi's whole request, beside the unpatched ones.
import { assistant, builders, reasoning, text, toolCall, toolResult, user } from '../conformance/notation.mjs'
import { modulesOf, patchedCopy } from '../harness/patched.js'
import { medians, timed } from './measure.js'

function request(count) {
  const messages = []
  for (let turn = 0; messages.length < count; turn++) {
    const thought = reasoning(`Thought ${turn}. `.repeat(30))
    messages.push(user(`Question ${turn}`), assistant(thought, toolCall(`c${turn}`)), toolResult(`c${turn}`), assistant(thought, text(`Answer ${turn}. `.repeat(30))))
  }
  return JSON.parse(JSON.stringify({ model: 'm', messages }), (_, value) => Object.freeze(value))
}

const fetchImpl = async () => ({ ok: true, body: '' })
const kimi = (modules, options) => modules.streamOnce({ blob: { accessToken: 'x' }, config: {}, options, fetchImpl }).next()

export default async function benchmark(t, { source }) {
  const both = await Promise.all([source, await patchedCopy(t, source)].map(modulesOf))
  const rows = []
  for (const name of [...builders, 'Kimi request']) {
    const results = []
    for (const count of [100, 10_000]) {
      const options = request(count)
      const build = (modules) => () => timed(() => (name in modules ? modules[name](options) : kimi(modules, options)))
      results.push(await medians(count > 100 ? 101 : 2001, ...both.map(build)))
    }
    rows.push({
      what: `${name in both[0] ? `\`${name}\`` : name}, 100 and 10,000 messages`,
      baseline: results.map(([base]) => `${Math.round(base * 1000).toLocaleString('en')} µs`).join(', '),
      measured: results.map(([base, ours]) => `${(ours / base).toFixed(2)}x`).join(', '),
    })
  }
  return rows
}
