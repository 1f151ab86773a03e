// The patched builders, and Kimi's whole request, beside the unpatched ones. Every reply has a thought that goes back.
import { digestOf, replayStateOf } from '../../patch/js/thoughts.js'
import { assistant, builders, reasoning, text, toolCall, toolResult, user } from '../conformance/notation.mjs'
import { modulesOf, patchedCopy } from '../harness/patched.js'
import { medians, timed } from './measure.js'

const signature = 's'.repeat(400)
const signed = (format, content, signedAt) => ({
  format,
  digest: digestOf(content),
  parts: content.map((block, at) => ({ type: block.type, length: block.text?.length, ...(at === signedAt && { signature }) })),
})

/** The trace that each builder's parser leaves on a reply. Codex's leaves none. */
const traces = {
  openaiMessages: () => ({ format: 'chat', field: 'reasoning_content' }),
  anthropicPayload: (content) => signed('claude', content, 0),
  googleContents: (content) => signed('gemini', content, 1),
}

function request(count, traceOf) {
  const writer = { provider: 'bench', model: 'm' }
  const reply = (...content) => ({ ...assistant(...content), source: { ...writer, replayState: traceOf && { state: replayStateOf({ ...traceOf(content), ...writer }) } } })
  const messages = []
  for (let turn = 0; messages.length < count; turn++) {
    const thought = reasoning(`Thought ${turn}. `.repeat(30))
    messages.push(user(`Question ${turn}`), reply(thought, toolCall(`c${turn}`)), toolResult(`c${turn}`), reply(thought, text(`Answer ${turn}. `.repeat(30))))
  }
  // DSH freezes its messages, and Subscriptions' adapter gives the builder copies of them.
  const stored = JSON.parse(JSON.stringify(messages), (_, value) => Object.freeze(value))
  return { ...writer, messages: stored.map((message) => ({ ...message, content: [...message.content] })) }
}

const fetchImpl = async () => ({ ok: true, body: '' })
const kimi = (modules, options) => modules.streamOnce({ blob: { accessToken: 'x' }, config: {}, options, fetchImpl }).next()

/** The patch remembers what it has read of a history, so a session's first request is given one that it has not seen. */
const CASES = [
  { count: 100, rounds: 2001 },
  { count: 10_000, rounds: 201 },
  { count: 10_000, rounds: 11, isFirst: true },
]

export default async function benchmark(t, { source }) {
  const both = await Promise.all([source, await patchedCopy(t, source)].map(modulesOf))
  const rows = []
  for (const name of [...builders, 'Kimi request']) {
    const isBuilder = builders.includes(name)
    const results = []
    for (const { count, rounds, isFirst } of CASES) {
      const newRequest = () => request(count, traces[isBuilder ? name : 'openaiMessages'])
      const seen = newRequest()
      const build = (modules) => () => {
        const options = isFirst ? newRequest() : seen
        return timed(() => (isBuilder ? modules[name](options) : kimi(modules, options)))
      }
      results.push(await medians(rounds, ...both.map(build)))
    }
    rows.push({
      what: `${isBuilder ? `\`${name}\`` : name}: 100 messages, 10,000, and 10,000 for the first time`,
      baseline: results.map(([base]) => `${Math.round(base * 1000).toLocaleString('en')} µs`).join(', '),
      measured: results.map(([base, ours]) => `${(ours / base).toFixed(2)}x`).join(', '),
    })
  }
  return rows
}
