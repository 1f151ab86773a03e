// The stream wrapper around parsers that differ from today's. e2e/conformance has what it does for today's.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { hideUnreadThoughts } from '../loops.js'
import { chat, isolateStream } from '../streams.js'

const sse = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')
const delta = (fields, finish_reason) => ({ choices: [{ delta: fields, finish_reason }] })
const usage = { choices: [], usage: { completion_tokens: 5 } }

/** A parser that gets its text from `read(source)`, and notices a cut answer unless `isEnd(event)` for some event. */
const parserWith = (read, isEnd = (event) => event.choices[0]?.finish_reason) => async function* (source) {
  const events = [...(await read(source)).matchAll(/^data: (.*)/gm)].map((match) => JSON.parse(match[1]))
  const deltas = events.map((event) => event.choices[0]?.delta ?? {})
  for (const { reasoning_content: thought, content } of deltas) {
    if (thought) yield { type: 'reasoning-delta', index: 0, text: thought }
    if (content) yield { type: 'text-delta', index: 0, text: content }
  }
  const isCut = deltas.some(({ content }) => content) && !events.some(isEnd)
  yield { type: 'finish', reason: isCut ? { kind: 'error', failure: { code: 'INCOMPLETE', message: 'cut' } } : { kind: 'stop' } }
}

/** Each delta's text, then the failure's code or the kind of finish. */
async function outcome(parser, source) {
  const chunks = await Array.fromAsync(isolateStream(parser, chat)(source))
  return chunks.flatMap(({ text, reason }) => text ?? reason?.failure?.code ?? reason?.kind ?? [])
}

const readBody = (response) => new Response(response.body).text()
const whole = sse(delta({ reasoning: 'r' }), delta({ content: 'A' }, 'stop'))

test('a Response is edited as its body would be', async () => {
  const parser = parserWith((response) => (assert.ok(response instanceof Response && response.status === 201), readBody(response)))
  assert.deepEqual(await outcome(parser, new Response(whole, { status: 201 })), ['r', 'A', 'stop'])
  assert.deepEqual(await outcome(parser, new Response(sse(delta({ reasoning: 'r' })), { status: 201 })), ['r', 'TRANSPORT'])
})

test('what the wrapper does not get to read is parsed as without it', async () => {
  for (const source of [new Response(whole), new Blob([whole])]) {
    assert.deepEqual(await outcome(parserWith((given) => given.text()), source), ['A', 'stop'])
  }
})

test('a reply is cut only if the parser too would not take its last event as the end', async () => {
  const endsOnUsage = parserWith(String, (event) => event.usage)
  const thought = delta({ reasoning_content: 'r' })
  assert.deepEqual(await outcome(endsOnUsage, sse(delta({ content: 'A' }), usage)), ['A', 'stop'])
  assert.deepEqual(await outcome(endsOnUsage, sse(thought, usage)), ['r', 'stop'])
  assert.deepEqual(await outcome(endsOnUsage, sse(thought)), ['r', 'TRANSPORT'])
  assert.deepEqual(await outcome(parserWith(String), sse(thought, usage)), ['r', 'TRANSPORT'])
  assert.deepEqual(await outcome(parserWith(String, () => true), sse(thought)), ['r', 'TRANSPORT'])
})

test('with no wrapper on the runaway guard, only a thought that it would not have seen is kept out of the deltas', async () => {
  const parse = hideUnreadThoughts(isolateStream(parserWith(String), chat))
  async function delivered(field, ...ending) {
    const chunks = await Array.fromAsync(parse(sse(delta({ [field]: 'r' }), delta({ [field]: 's' }), ...ending)))
    return chunks.flatMap(({ text, block, reason }) => text ?? block ?? reason?.kind ?? [])
  }
  const answer = delta({ content: 'A' }, 'stop')
  const whole = { type: 'reasoning', text: 'rs' }
  assert.deepEqual(await delivered('reasoning_content', answer), ['r', 's', 'A', 'stop'])
  assert.deepEqual(await delivered('reasoning', answer), ['', '', 'A', whole, 'stop'])
  assert.deepEqual(await delivered('reasoning_text'), ['', '', whole, 'error'])
})
