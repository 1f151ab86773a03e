// Asks each provider of the package in the working directory for one reply, through the package's entry and in Node
// itself. Prints the names of the things that came out wrong, as a JSON list.
import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { isDeepStrictEqual } from 'node:util'

const manifest = JSON.parse(readFileSync('package.json', 'utf8').replace(/^\uFEFF/, ''))
const { providers } = await import(pathToFileURL(resolve(manifest.exports?.['.'].import ?? manifest.main)))

const text = (words) => ({ type: 'text', text: words })
const messages = [
  { role: 'user', content: [text('Read a.')] },
  {
    role: 'assistant',
    content: [{ type: 'reasoning', text: 'my plan' }, text('Looking.'), { type: 'tool-call', id: 'c1', name: 'read', arguments: '{}' }],
    source: { kind: 'model', replayState: { blocks: [{ type: 'reasoning', signature: 'sig' }, { type: 'text' }, { type: 'tool-call' }] } },
  },
  { role: 'tool', toolCallId: 'c1', content: [text('done')] },
]

async function ask(provider, events) {
  const got = { blocks: [] }
  async function fetchImpl(_url, init) {
    got.sent = JSON.parse(init.body)
    return new Response(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''))
  }
  const blob = { accessToken: 'token', projectId: 'project', paidTierId: 'tier' }
  const streamOnce = await providers[provider]()
  for await (const chunk of streamOnce({ blob, options: { provider, model: 'm', messages }, config: { apiBase: 'http://127.0.0.1' }, fetchImpl })) {
    // As in DSH, the first kind of content at an index wins.
    if (chunk.type.endsWith('-delta')) got.blocks[chunk.index] = (got.blocks[chunk.index] ?? `${chunk.type}:`) + (chunk.text ?? chunk.argumentsDelta)
    if (chunk.type === 'finish') got.finish = chunk.reason.kind
  }
  return { ...got, blocks: got.blocks.filter(Boolean) }
}

const delta = (fields, more) => ({ choices: [{ delta: fields, ...more }] })
const thought = delta({ reasoning_content: 'hmm' })
const call = delta({ tool_calls: [{ index: 0, id: 'c2', function: { name: 'read', arguments: '{}' } }] }, { finish_reason: 'tool_calls' })
const chatTurn = async (provider) => (await ask(provider, [call])).sent.messages.find(({ role }) => role === 'assistant')
const claudeTurn = async () => (await ask('claude', [{ type: 'message_delta', delta: { stop_reason: 'end_turn' } }])).sent.messages[1].content
const geminiReply = [{ candidates: [{ content: { parts: [{ thought: true, text: 'hmm' }, { text: 'So.' }] }, finishReason: 'STOP' }] }]

// Each name begins with the family of providers that it concerns.
const questions = {
  'kimi reply': async () => isDeepStrictEqual((await ask('kimi', [thought, call])).blocks, ['reasoning-delta:hmm', 'tool-call-delta:{}']),
  'kimi answer in history': async () => (await chatTurn('kimi')).content === 'Looking.',
  'kimi reasoning in history': async () => (await chatTurn('kimi')).reasoning_content === 'my plan',
  'chat reply': async () => (await ask('glm', [thought, call])).blocks.length === 2,
  'chat answer in history': async () => (await chatTurn('glm')).content === 'Looking.',
  'claude answer in history': async () => (await claudeTurn()).find(({ type }) => type === 'text').text === 'Looking.',
  'gemini reply': async () => isDeepStrictEqual((await ask('antigravity', geminiReply)).blocks, ['reasoning-delta:hmm', 'text-delta:So.']),
  // These are right only in some releases. The patch must not spoil them there.
  'own end at usage': async () => (await ask('kimi', [delta({ content: 'So.' }), { choices: [], usage: { prompt_tokens: 1, completion_tokens: 1 } }])).finish === 'stop',
  'own signed thinking': async () => (await claudeTurn()).some(({ type, thinking }) => type === 'thinking' && thinking === 'my plan'),
}

const wrong = []
for (const [name, isRight] of Object.entries(questions)) {
  if (!await isRight().catch(() => false)) wrong.push(name)
}
console.log(JSON.stringify(wrong))
