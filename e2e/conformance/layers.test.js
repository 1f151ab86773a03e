// The patched request path from the rotation down to the vendor, in Node, with a scripted `fetch`.
// SUBSCRIPTIONS_DIR may name a real Subscriptions to patch a copy of, in place of the stand-in.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { patchedCopy, sse } from '../harness/patched.js'
import { anthropicCut, call, chat, chatCut, endsWith, google, googleCut, say, then, think, user } from './notation.mjs'

const dir = await patchedCopy({ after }, process.env.SUBSCRIPTIONS_DIR)
const load = (file) => import(pathToFileURL(join(dir, 'lib', file)))
const { streamWithRotation } = await load('stream-rotate.js')

const connectionReset = () => new TypeError('terminated', { cause: { code: 'UND_ERR_SOCKET' } })

/** A response that streams `events`, and then fails with `error` if there is one. */
const streaming = ({ events }, error) => () => new Response(ReadableStream.from(async function* () {
  for (const event of events) yield new TextEncoder().encode(sse([event]))
  if (error) throw error
}()))

/**
 * Makes one request, which the `responses` answer in turn. The last of them answers every further attempt.
 * `vendor` is a file in lib/vendors, and `onChunk` hears of each chunk.
 */
async function request(responses, { vendor = 'kimi', accounts = 1, stop = new AbortController(), onChunk } = {}) {
  const { streamOnce } = await load(`vendors/${vendor}.js`)
  const result = { sent: [], rested: [], content: [] }
  const chunks = streamWithRotation({
    accounts: Array.from({ length: accounts }, (_, at) => ({ ref: `account${at}`, hasToken: true })),
    nowMs: Date.now,
    cooldownMs: 30 * 60_000,
    options: { provider: vendor, model: 'm', messages: [user('q')], signal: stop.signal },
    onCooldown: (account) => result.rested.push(account.ref),
    streamOnce: (account, given) => streamOnce({
      blob: { accessToken: account.ref, projectId: 'p', paidTierId: 't' },
      options: given,
      config: {},
      signal: given.signal,
      async fetchImpl(_, init) {
        result.sent.push(JSON.parse(init.body))
        return (responses[result.sent.length - 1] ?? responses.at(-1))(result.sent.at(-1))
      },
    }),
  })

  const byIndex = new Map()
  try {
    for await (const chunk of chunks) {
      onChunk?.(chunk)
      if (chunk.type === 'finish') result.ending = { code: chunk.reason.kind, ...chunk.reason.failure, ...chunk.reason.channelGuard }
      if (chunk.type === 'block-start') byIndex.set(chunk.index, `${chunk.blockType}:`)
      if (chunk.type.endsWith('-delta')) byIndex.set(chunk.index, byIndex.get(chunk.index) + (chunk.text ?? chunk.argumentsDelta))
    }
  } catch (error) {
    result.ending = error
  }
  return { ...result, content: [...byIndex.values()] }
}

const inPieces = (whole, size) => whole.match(new RegExp(`[^]{1,${size}}`, 'g'))

for (const [name, passage] of Object.entries({
  'a banner': `# ${'-'.repeat(24)}`,
  'a table': `${'| --- '.repeat(6)}|\n${'| n/a | n/a | n/a |\n'.repeat(60)}`,
  'an indent': `${' '.repeat(64)}return`,
  'an array': `[${'0, '.repeat(512)}]`,
  'a log': Array.from({ length: 300 }, (_, at) => `retrying in 5 s (${at})\n`).join(''),
  'a long passage, three times': Array.from({ length: 400 }, (_, at) => at).join().slice(0, 1200).repeat(3),
})) {
  test(`${name} is no loop, thought and then said`, async () => {
    const pieces = inPieces(passage, 1)
    const { content, ending } = await request([streaming(chat(...pieces.map(think), ...pieces.map(say), call(0, 'a', 'read', '{}')))])
    assert.deepEqual([content, ending.code], [[`reasoning:${passage}`, `text:${passage}`, 'tool-call:{}'], 'tool-calls'])
  })
}

for (const [name, passage, size, delta] of [
  ['one character', '!', 1, say],
  ['line breaks', '\n', 1, say],
  ['a Chinese sentence', '让我再检查一下。', 2, think],
  ['a sentence', 'Wait, let me check that again. ', 7, think],
  ['a paragraph', Array.from({ length: 100 }, (_, at) => `step${at}`).join(''), 50, say],
]) {
  test(`a loop of ${name} is stopped, and rests no account`, async () => {
    const { content, ending, rested } = await request([streaming(chat(...inPieces(passage.repeat(20_000 / passage.length), size).map(delta)))])
    const hasAnswerToKeep = delta === say && passage.trim() !== ''
    assert.deepEqual([ending.cause, ending.code], ['loop', hasAnswerToKeep ? 'max-tokens' : 'RUNAWAY_LOOP'])
    assert.ok(content[0].length < 4000, `${content[0].length} characters were delivered`)
    assert.deepEqual(rested, [])
  })
}

const command = ['{"command"', ':"rm ', 'x"', '}'].map((piece, at) => call(0, at ? null : 'a', at ? null : 'bash', piece))

test('a delivered call is not joined by the next attempt', async () => {
  const { content, ending, sent } = await request([streaming(chatCut(...command), connectionReset()), streaming(chat(think('Again.'), ...command))])
  assert.deepEqual([content, sent.length], [['tool-call:{"command":"rm x"}'], 1])
  assert.equal(ending.code, 'TRANSPORT')
})

test('an attempt that delivered nothing is still retried', async () => {
  const { content } = await request([streaming(chatCut({ role: 'assistant' }), connectionReset()), streaming(chat(think('Again.'), ...command))])
  assert.deepEqual(content, ['reasoning:Again.', 'tool-call:{"command":"rm x"}'])
})

for (const [vendor, thought] of [['kimi', chatCut(think('Let me see.'))], ['codex', { events: [{ type: 'response.reasoning_summary_text.delta', delta: 'Let me see.' }] }]]) {
  test(`a cancel rests no account of ${vendor}`, async () => {
    const stop = new AbortController()
    const { ending, rested } = await request([streaming(thought, new DOMException('aborted', 'AbortError'))], { vendor, stop, onChunk: () => stop.abort() })
    assert.deepEqual([ending.name ?? ending.code, rested], [vendor === 'kimi' ? 'ABORTED' : 'AbortError', []])
  })
}

const fine = streaming(chat(say('Fine.')))
const only = (event) => streaming({ events: [event] })
const idle = () => Object.assign(new Error('stream idle timeout'), { code: 'TIMEOUT' })
const codexSays = (text) => ({ events: [{ type: 'response.output_text.delta', delta: text }] })

test('what an HTTP error does to an account is as without the patch', async () => {
  const { content, rested } = await request([() => Response.json({ error: { message: 'slow down' } }, { status: 429 }), fine], { accounts: 2 })
  assert.deepEqual([content, rested], [['text:Fine.'], ['account0']])
})

for (const [vendor, event, code, words] of [
  ['claude', { type: 'error', error: { type: 'rate_limit_error', message: 'slow down' } }, 'RATE_LIMIT', 'slow down'],
  ['claude', { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }, 'SERVER', 'Overloaded'],
  ['claude', { type: 'error', error: { type: 'api_error', message: 'Oops' } }, 'SERVER', 'Oops'],
  ['claude', { type: 'error', error: { type: 'invalid_request_error', message: 'prompt is too long' } }, 'CONTEXT_WINDOW_EXCEEDED', 'too long'],
  ['claude', { type: 'error', error: { type: 'authentication_error', message: 'Unauthorized' } }, 'authentication_error', 'Unauthorized'],
  ['glm', { error: { code: '1302', message: '您当前使用该API的并发数过高' } }, 'RATE_LIMIT', '并发数过高'],
  ['glm', endsWith('network_error'), 'TRANSPORT', 'network_error'],
  ['kimi', { error: { type: 'rate_limit_reached_error', message: 'max concurrency: 1' } }, 'RATE_LIMIT', 'max concurrency'],
  ['kimi', { error: { message: 'engine overloaded' } }, 'SERVER', 'engine overloaded'],
  ['kimi', { error: { code: 403, message: 'usage limit reached' } }, 'QUOTA', 'usage limit'],
  ['antigravity', { error: { code: 429, message: 'Resource has been exhausted' } }, 'RATE_LIMIT', 'exhausted'],
  ['antigravity', { error: { code: 500, message: 'Internal error' } }, 'SERVER', 'Internal error'],
  ['antigravity', { response: { promptFeedback: { blockReason: 'OTHER' } } }, 'CONTENT_FILTER', 'OTHER'],
  ['antigravity', { response: { candidates: [{ finishReason: 'RECITATION' }] } }, 'CONTENT_FILTER', 'RECITATION'],
  ['antigravity', { response: { candidates: [{ finishReason: 'MALFORMED_FUNCTION_CALL' }] } }, 'SERVER', 'MALFORMED_FUNCTION_CALL'],
  ['antigravity', { response: { candidates: [{ finishReason: 'STOP' }] } }, 'EMPTY_RESPONSE', 'no reply'],
]) {
  test(`${vendor}'s "${words}" ends as ${code}, and rests no account`, async () => {
    const { ending, rested } = await request([only(event)], { vendor })
    assert.deepEqual([ending.code, rested], [code, []])
    assert.match(ending.message, new RegExp(words))
  })

  if (vendor !== 'antigravity') continue
  test(`Antigravity still asks again by itself after one "${words}"`, async () => {
    const { content, rested } = await request([only(event), streaming(google([{ text: 'Fine.' }]))], { vendor })
    assert.deepEqual([content, rested], [['text:Fine.'], []])
  })
}

test("Antigravity's token limit with no content is reported as one", async () => {
  const { ending, rested } = await request([only({ candidates: [{ finishReason: 'MAX_TOKENS' }] })], { vendor: 'antigravity' })
  assert.deepEqual([ending.code, rested], ['max-tokens', []])
})

test('an Antigravity account that stays limited gives way to the next, and the last one does not rest', async () => {
  const limited = only({ error: { code: 429, message: 'slow down' } })
  const moved = await request([limited, limited, streaming(google([{ text: 'Fine.' }]))], { vendor: 'antigravity', accounts: 2 })
  assert.deepEqual([moved.content, moved.rested.length], [['text:Fine.'], 1])
  const stuck = await request([limited], { vendor: 'antigravity', accounts: 2 })
  assert.deepEqual([stuck.ending.code, stuck.rested.length], ['RATE_LIMIT', 1])
})

const thoughtForms = {
  reasoning_content: (words) => [think(words)],
  reasoning_text: (words) => [{ reasoning_text: words }],
  'think tags': (words) => ['<think>', words, '</think>'].map(say),
}

for (const [form, thoughtOf] of Object.entries(thoughtForms)) {
  test(`a thought in ${form} about an outage is not taken for the vendor's notice`, async () => {
    const thought = 'Their site is currently unavailable.'
    const { content, rested } = await request([streaming(chat(...thoughtOf(thought), say('Check DNS.')))])
    assert.deepEqual([content, rested], [[`reasoning:${thought}`, 'text:Check DNS.'], []])
  })
}

for (const opening of [['<think>', '</think>'], ['<think></think>'], ['\n', '\n']]) {
  test(`the sentinel reads no further than without the patch into an answer that opens with ${JSON.stringify(opening)}`, async () => {
    const { content, rested } = await request([streaming(chat(...[...opening, 'The model is', ' busy', ' loading.'].map(say)))])
    assert.deepEqual([content.length, rested], [1, []])
    assert.match(content[0], /^text:\s*The model is busy loading.$/)
  })
}

test('a notice in place of the answer still moves the request to the next account', async () => {
  const notice = chat(...['\n', 'Our systems are', ' experiencing heavy load'].map(say))
  assert.deepEqual((await request([streaming(notice), fine], { accounts: 2 })).content, ['text:Fine.'])
})

for (const [vendor, name, begun] of [
  ...Object.entries(thoughtForms).map(([form, thoughtOf]) => ['kimi', `a thought in ${form}`, chatCut(...thoughtOf('Let me see.'))]),
  ['kimi', 'an opening tag', chatCut(say('<think>'))],
  ['kimi', 'an answer', chatCut(say('Half'))],
  ['claude', 'a thought', anthropicCut(['thinking', 'Let me see.'])],
  ['antigravity', 'a thought', googleCut([{ thought: true, text: 'Let me see.' }])],
  ['codex', 'a thought', { events: [{ type: 'response.reasoning_summary_text.delta', delta: 'Let me see.' }] }],
]) {
  test(`DSH asks again if ${vendor}'s connection breaks, stalls or closes after ${name}`, async () => {
    for (const error of [connectionReset(), idle(), undefined]) {
      const { ending, rested, sent } = await request([streaming(begun, error)], { vendor })
      assert.deepEqual([ending.code, rested, sent.length], ['TRANSPORT', [], 1])
    }
  })
}

test('after text, a rate limit ends with a code on which DSH asks again, even if the vendor then hangs up', async () => {
  for (const error of [undefined, connectionReset()]) {
    const { ending, rested } = await request([streaming(then(chatCut(say('Half')), { error: { code: 429, message: 'slow down' } }), error)])
    assert.deepEqual([ending.code, ending.detail, rested], ['RATE_LIMIT', 'slow down', []])
  }
})

const incomplete = (reason) => ({ type: 'response.incomplete', response: { incomplete_details: { reason } } })

for (const [vendor, cause, response] of [
  ['glm', 'filter', streaming(then(chatCut(say('Useful.')), endsWith('sensitive'), '[DONE]'))],
  ['kimi', 'filter', streaming(then(chatCut(say('Useful.')), endsWith('content_filter'), '[DONE]'))],
  ['claude', 'filter', streaming(then(anthropicCut(['text', 'Useful.']), { type: 'message_delta', delta: { stop_reason: 'refusal' } }))],
  ['antigravity', 'filter', streaming(then(googleCut([{ text: 'Useful.' }]), { candidates: [{ finishReason: 'SAFETY' }] }))],
  ['codex', 'filter', streaming(then(codexSays('Useful.'), incomplete('content_filter')))],
  ['codex', 'token-limit', streaming(then(codexSays('Useful.'), incomplete('max_output_tokens')))],
  ['kimi', 'quota', streaming(then(chatCut(say('Useful.')), { error: { message: 'quota used up' } }))],
  ['antigravity', 'time-limit', streaming(googleCut([{ text: 'Useful.' }]), new DOMException('aborted due to timeout', 'TimeoutError'))],
]) {
  test(`${vendor}'s answer is kept when the cause "${cause}" ends it`, async () => {
    const { content, ending, rested } = await request([response], { vendor })
    assert.deepEqual([content, ending.code, ending.cause, rested], [['text:Useful.'], 'max-tokens', cause, []])
  })
}
