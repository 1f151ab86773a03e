// What the patched parsers and builders do, in Node.
import assert from 'node:assert/strict'
import { after, test } from 'node:test'
import fc from 'fast-check'
import { channelRouter } from '../../patch/js/channels.js'
import { replayStateOf } from '../../patch/js/thoughts.js'
import { run } from '../harness/index.js'
import { modulesOf, patchedCopy, sse, standIn } from '../harness/patched.js'
import { anthropicCut, call, chat, chatCut, google, googleCut, say, think } from './notation.mjs'

const dir = await patchedCopy({ after })
const [faulty, patched] = await Promise.all([standIn, dir].map(modulesOf))
const check = (...args) => run(process.execPath, ['check.mjs', ...args], { cwd: import.meta.dirname }).catch((error) => error)
const seeded = { seed: 20270102, numRuns: 300 }

test('the patch takes the stand-in from 8 cases to all 43, and passes the further ones', async () => {
  assert.match((await check(standIn)).stdout, /^8 passed, 35 failed$/m)
  assert.equal((await check(dir)).stdout, '43 passed, 0 failed\n')
  assert.match((await check(dir, 'more-cases.mjs', 'field-cases.mjs', 'vendor-cases.mjs')).stdout, /^[1-9]\d* passed, 0 failed\n$/)
})

function splitBody(text, sizes) {
  const bytes = new TextEncoder().encode(text)
  const pieces = []
  for (let at = 0; at < bytes.length; at += pieces.at(-1).length) pieces.push(bytes.subarray(at, at + sizes[pieces.length % sizes.length]))
  return ReadableStream.from(pieces)
}

/** Each block's kind and text, in first-seen order; a delta in a block of another kind fails. */
async function blocksOf(chunks) {
  const blocks = new Map()
  for await (const { type, index, text, argumentsDelta } of chunks) {
    if (!type.endsWith('-delta')) continue
    const [kind, sofar] = blocks.get(index) ?? [type, '']
    assert.equal(type, kind)
    blocks.set(index, [kind, sofar + (text ?? argumentsDelta)])
  }
  return [...blocks.values()]
}

function expected(deltas) {
  const byChannel = Map.groupBy(deltas, ([channel]) => channel)
  return [...byChannel].map(([channel, all]) => [typeof channel === 'number' ? 'tool-call-delta' : `${channel}-delta`, all.map(([, text]) => text).join('')])
}

const deltasOf = (...channels) => fc.array(fc.tuple(fc.constantFrom(...channels), fc.string({ unit: 'binary', minLength: 1 })), { maxLength: 30 })
const splits = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 })
const chatDelta = (key) => ([channel, text]) => ({ text: say(text), reasoning: { [key]: text } })[channel] ?? call(channel, `id${channel}`, undefined, text)

test('any mix of chat deltas, at any byte split, arrives whole, in order and in its own block', () => fc.assert(
  fc.asyncProperty(deltasOf('text', 'reasoning', 0, 1, 5), splits, fc.constantFrom('\n', '\r\n'), fc.constantFrom('reasoning_content', 'reasoning', 'reasoning_text'), async (deltas, sizes, eol, key) => {
    const body = splitBody(sse(chat(...deltas.map(chatDelta(key))).events, eol), sizes)
    assert.deepEqual(await blocksOf(patched.openaiChatStream(body)), expected(deltas))
  }), seeded))

test('so does any mix of Gemini parts', () => fc.assert(
  fc.asyncProperty(deltasOf('text', 'reasoning'), splits, async (deltas, sizes) => {
    const { events } = google(...deltas.map(([channel, text]) => [{ thought: channel === 'reasoning', text }]))
    assert.deepEqual(await blocksOf(patched.googleStream(splitBody(sse(events), sizes))), expected(deltas))
  }), seeded))

test('so does the faulty parser behind the router of the live guard', () => fc.assert(
  fc.asyncProperty(deltasOf('text', 'reasoning', 0, 1), async (deltas) => {
    const body = sse(chat(...deltas.map(chatDelta('reasoning_content'))).events)
    const chunks = await Array.fromAsync(faulty.openaiChatStream(body))
    assert.deepEqual(await blocksOf(chunks.flatMap(channelRouter())), expected(deltas))
  }), seeded))

/** A body that sends `text`, then waits; `state` says what was done to it. */
function openBody(text) {
  const state = {}
  const body = new ReadableStream({
    start(controller) {
      controller.enqueue(new TextEncoder().encode(text))
      state.controller = controller
    },
    cancel: () => void (state.cancelled = true),
  })
  return { body, state }
}

for (const { parser, events } of [chatCut(think('r')), anthropicCut(['thinking', 'r']), googleCut([{ thought: true, text: 'r' }])]) {
  test(`${parser} holds no delta back, and cancels the body when it is abandoned`, async () => {
    const { body, state } = openBody(sse(events))
    for await (const chunk of patched[parser](body)) if (chunk.text) break
    assert.equal(state.cancelled, true)
  })

  test(`${parser} ends with the words of a body that breaks, and a cancel as one`, async () => {
    async function lastChunkAfter(error) {
      const { body, state } = openBody(sse(events))
      for await (const chunk of patched[parser](body)) {
        if (chunk.text) state.controller.error(error)
        if (chunk.reason) return chunk
      }
    }
    assert.deepEqual((await lastChunkAfter(new TypeError('terminated'))).reason.channelGuard, { version: 1, cause: 'connection', detail: 'terminated' })
    // DSH cancels with a reason that is no Error.
    assert.equal((await lastChunkAfter({ kind: 'user' })).reason.kind, 'aborted')
  })
}

test('the idle timeout and an abort still end a stream and cancel its body', async () => {
  for (const [options, error] of [[{ idleTimeoutMs: 5 }, { code: 'TIMEOUT' }], [{ signal: AbortSignal.abort() }, { name: 'AbortError' }]]) {
    const { body, state } = openBody('data: {"half":')
    await assert.rejects(Array.fromAsync(patched.googleStream(body, options)), error)
    assert.equal(state.cancelled, true)
  }
})

test('a keep-alive or half an event still resets the idle timeout', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] })
  const { body, state } = openBody(': ping\n\n')
  const chunks = Array.fromAsync(patched.googleStream(body, { idleTimeoutMs: 100 }))
  for (const piece of sse(google([{ text: 'A' }]).events)) {
    await new Promise(setImmediate)
    t.mock.timers.tick(60)
    state.controller.enqueue(new TextEncoder().encode(piece))
  }
  state.controller.close()
  assert.deepEqual((await chunks).at(-1).reason, { kind: 'stop' })
})

test('an event that spans several data lines is understood', async () => {
  const body = 'event: x\ndata: {"choices":\ndata: [{"delta":{"reasoning":"r"},"finish_reason":"length"}],\ndata: "usage":{"n":1}}\n\n'
  assert.deepEqual((await Array.fromAsync(patched.openaiChatStream(body))).slice(1), [
    { type: 'reasoning-delta', index: 0, text: 'r' },
    { type: 'usage', usage: { n: 1 } },
    { type: 'finish', reason: { kind: 'max-tokens' }, replayState: replayStateOf({ format: 'chat', field: 'reasoning' }) },
  ])
})

test('a last event with no blank line after it is delivered, and half of one is a cut', async () => {
  const whole = sse([...chatCut(think('r')).events, { choices: [{ delta: say('A'), finish_reason: 'stop' }] }])
  assert.deepEqual(await blocksOf(patched.openaiChatStream(whole.trimEnd())), [['reasoning-delta', 'r'], ['text-delta', 'A']])
  assert.equal((await Array.fromAsync(patched.openaiChatStream(whole.slice(0, -5)))).at(-1).reason.failure.code, 'TRANSPORT')
})

test('two calls that came with one id leave with two', async () => {
  const chunks = await Array.fromAsync(patched.openaiChatStream(sse(chat(call(0, 'a', 'read', '{"n":1}'), call(0, 'a', 'list', '{'), call(0, 'a', '', '}')).events)))
  assert.deepEqual(chunks.flatMap((chunk) => chunk.id ?? []), ['a', 'a_1', 'a_1'])
})
