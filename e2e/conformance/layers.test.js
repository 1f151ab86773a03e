// The patched request path from the rotation down to the vendor, in Node, with a scripted `fetch`.
// SUBSCRIPTIONS_DIR may name a real Subscriptions to patch a copy of, in place of the stand-in.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { patchedCopy, sse } from '../harness/patched.js'
import { anthropicCut, assistant, call, chat, chatCut, reasoning, say, text, then, think, toolCall, toolResult, user } from './notation.mjs'

const dir = await patchedCopy({ after }, process.env.SUBSCRIPTIONS_DIR)
const load = (file) => import(pathToFileURL(join(dir, 'lib', file)))
const { streamWithRotation } = await load('stream-rotate.js')
const { createChatVendor } = await load('vendors/chat-vendor.js')
const { anthropicPayload } = await load('messages.js')

const connectionReset = () => new TypeError('terminated', { cause: { code: 'UND_ERR_SOCKET' } })

/** A response that streams `events`, and then fails with `error` if there is one. */
const streaming = ({ events }, error) => () => new Response(ReadableStream.from(async function* () {
  for (const event of events) yield new TextEncoder().encode(sse([event]))
  if (error) throw error
}()))

/**
 * Makes one request, which the `responses` answer in turn. The last of them answers every further attempt.
 * `vendor` is a file in lib/vendors or a vendor itself, and `onChunk` hears of each chunk.
 */
async function request(responses, { vendor = 'kimi', accounts = 1, config = {}, options, onChunk } = {}) {
  const { streamOnce } = typeof vendor === 'string' ? await load(`vendors/${vendor}.js`) : vendor
  const result = { sent: [], rested: [], content: [] }
  const chunks = streamWithRotation({
    accounts: Array.from({ length: accounts }, (_, at) => ({ ref: `account${at}`, hasToken: true })),
    nowMs: Date.now,
    cooldownMs: 30 * 60_000,
    options: { provider: vendor.id ?? vendor, model: 'm', messages: [user('q')], ...options },
    onCooldown: (account) => result.rested.push(account.ref),
    streamOnce: (account, given) => streamOnce({
      blob: { accessToken: account.ref, projectId: 'p', paidTierId: 't' },
      options: given,
      config,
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
      if (chunk.type === 'finish') result.ending = chunk.reason.failure ?? { code: chunk.reason.kind }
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
  test(`a loop of ${name} is stopped as an error, and rests no account`, async () => {
    const { content, ending, rested } = await request([streaming(chat(...inPieces(passage.repeat(20_000 / passage.length), size).map(delta)))])
    assert.equal(ending.code, 'RUNAWAY_LOOP')
    assert.match(ending.message, /loop/)
    assert.ok(content[0].length < 4000, `${content[0].length} characters were delivered`)
    assert.deepEqual(rested, [])
  })
}

const command = ['{"command"', ':"rm ', 'x"', '}'].map((piece, at) => call(0, at ? null : 'a', at ? null : 'bash', piece))

test('a delivered call is not joined by the next attempt', async () => {
  const { content, ending, sent } = await request([streaming(chatCut(...command), connectionReset()), streaming(chat(think('Again.'), ...command))])
  assert.deepEqual([content, sent.length], [['tool-call:{"command":"rm x"}'], 1])
  assert.ok(ending.message, 'the reply must end as a failure')
})

test('an attempt that delivered nothing is still retried', async () => {
  const { content } = await request([streaming(chatCut({ role: 'assistant' }), connectionReset()), streaming(chat(think('Again.'), ...command))])
  assert.deepEqual(content, ['reasoning:Again.', 'tool-call:{"command":"rm x"}'])
})

test('a cancel rests no account, but a failure in the middle of a reply does', async () => {
  const stop = new AbortController()
  const thought = chatCut(think('Let me see.'))
  const cancelled = await request([streaming(thought, new DOMException('aborted', 'AbortError'))], { options: { signal: stop.signal }, onChunk: () => stop.abort() })
  assert.deepEqual([cancelled.ending.name, cancelled.rested], ['AbortError', []])
  assert.deepEqual((await request([streaming(thought, new Error('broken'))])).rested, ['account0'])
})

const fine = streaming(chat(say('Fine.')))
const refusal = (status, message) => () => Response.json({ error: { message } }, { status })

for (const [error, status] of [
  [{ type: 'rate_limit_reached_error', message: 'slow down' }, 429],
  [{ code: '1302', message: '您当前使用该API的并发数过高' }, 429],
  [{ code: 'insufficient_quota', message: 'pay up' }, 402],
  [{ message: 'engine overloaded' }, 503],
  [{ code: 'Throttling', message: 'try later' }, 429],
  [{ http_code: '429', message: 'wait' }, 429],
  [{ code: 403, message: 'usage limit reached' }, 403],
]) {
  test(`"${error.message}" in the stream is handled as HTTP ${status} is`, async () => {
    const outcome = async (first) => {
      const { content, rested } = await request([first, fine], { accounts: 2 })
      return [content, rested.length]
    }
    const asHttp = await outcome(refusal(status, error.message))
    assert.deepEqual(asHttp[0], ['text:Fine.'])
    assert.deepEqual(await outcome(streaming({ events: [{ error }] })), asHttp)
  })
}

test('a rate limit is known inside another error and under the key error_msg, and a full context is no overload', async () => {
  const attempts = async (event) => (await request([streaming({ events: [event] }), fine], { accounts: 2 })).sent.length
  assert.equal(await attempts({ error: { error: { type: 'rate_limit_error', message: 'slow down' } } }), 2)
  assert.equal(await attempts({ error_code: 336501, error_msg: 'Rate limit reached for RPM' }), 2)
  assert.equal(await attempts({ error: { message: 'the input exceeds the context capacity' } }), 1)
})

test("a fault of Claude's server ends the reply with a code on which DSH asks again", async () => {
  const broken = then(anthropicCut(['text', 'Half']), { type: 'error', error: { type: 'api_error', message: 'Internal server error' } })
  assert.equal((await request([streaming(broken)], { vendor: 'claude' })).ending.code, 'SERVER')
})

for (const [form, thoughtOf] of Object.entries({ reasoning_text: (words) => [{ reasoning_text: words }], 'think tags': (words) => ['<think>', words, '</think>'].map(say) })) {
  test(`a thought in ${form} about an outage is not taken for the vendor's notice`, async () => {
    const thought = 'Their site is currently unavailable.'
    const { content, rested } = await request([streaming(chat(...thoughtOf(thought), say('Check DNS.')))])
    assert.deepEqual([content, rested], [[`reasoning:${thought}`, 'text:Check DNS.'], []])
  })

  test(`DSH asks again if the connection breaks during a thought in ${form}, but not after a cancel`, async () => {
    const thought = chatCut(...thoughtOf('Let me see.'))
    const { ending, rested } = await request([streaming(thought, connectionReset())])
    assert.deepEqual([ending.code, rested], ['TRANSPORT', []])
    // DSH cancels with a reason that is no Error.
    const cause = { kind: 'user' }
    assert.equal((await request([streaming(thought, cause)])).ending, cause)
  })
}

test('after text, a rate limit ends the reply with a code on which DSH asks again', async () => {
  const { ending, rested } = await request([streaming({ events: [...chatCut(say('Half')).events, { error: { code: 429, message: 'slow down' } }] })])
  assert.deepEqual([ending, rested], [{ code: 'RATE_LIMIT', message: 'slow down' }, []])
})

test('the sentinel reads four deltas of reasoning, as it does without the patch', async () => {
  const outcome = async (...pieces) => (await request([streaming(chat(...pieces.map(think))), fine], { accounts: 2 })).content
  assert.deepEqual(await outcome('Our systems', ' are', ' experiencing', ' heavy load'), ['text:Fine.'])
  assert.deepEqual(await outcome('Our', ' systems', ' are', ' experiencing', ' heavy load'), ['reasoning:Our systems are experiencing heavy load'])
})

for (const [word, response] of Object.entries({
  PROHIBITED_CONTENT: { promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } },
  SAFETY: { candidates: [{ finishReason: 'SAFETY' }] },
  MAX_TOKENS: { candidates: [{ finishReason: 'MAX_TOKENS' }] },
  MALFORMED_FUNCTION_CALL: { candidates: [{ finishReason: 'MALFORMED_FUNCTION_CALL' }] },
})) {
  test(`Antigravity reports ${word} and rests no account`, async () => {
    const { ending, rested } = await request([streaming({ events: [{ response }] })], { vendor: 'antigravity' })
    assert.match(ending.message, new RegExp(word))
    assert.deepEqual(rested, [])
  })
}

const planned = { model: 'kimi-k2', messages: [user('q'), assistant(reasoning('plan'), text('Looking.'), toolCall('a')), toolResult('a')] }
const fieldsIn = ({ sent }) => sent.map(({ messages }) => messages[1].reasoning_content)
const customVendor = (apiBase, id = 'mine') => createChatVendor({ id, apiBase })

test('GLM gets its reasoning back', async () => {
  assert.deepEqual(fieldsIn(await request([fine], { vendor: 'glm', options: planned })), ['plan'])
})

test('a custom vendor gets the field by its address, whatever it and its model are called', async () => {
  for (const [apiBase, id, field] of [
    ['https://api.kimi.com/coding/v1', 'mine', 'plan'],
    ['https://API.moonshot.cn:443/v1/', 'mine', 'plan'],
    ['https://open.bigmodel.cn/api/paas/v4', 'mine', 'plan'],
    ['https://api.groq.example/v1', 'kimi', undefined],
    ['https://api.kimi.com.example/kimi.com/', 'mine', undefined],
  ]) {
    assert.deepEqual(fieldsIn(await request([fine], { vendor: customVendor(apiBase, id), options: planned })), [field], apiBase)
  }
})

test("a vendor made for Kimi's address gets the field at another one only if it is the provider kimi", async () => {
  for (const [id, field] of [['kimi', 'plan'], ['mine', undefined]]) {
    const vendor = customVendor('https://api.kimi.com/coding/v1', id)
    assert.deepEqual(fieldsIn(await request([fine], { vendor, config: { apiBase: 'http://proxy.example/v1' }, options: planned })), [field])
  }
})

test('Kimi behind a proxy is known by its refusal, once, and for that model only', async () => {
  const vendor = customVendor('http://proxy.example/v1')
  const kimi = ({ messages }) => (messages[1].reasoning_content ? fine() : refusal(400, 'reasoning_content is missing in assistant tool call message at index 1')())
  const first = await request([kimi], { vendor, options: planned })
  assert.deepEqual([fieldsIn(first), first.content], [[undefined, 'plan'], ['text:Fine.']])
  assert.deepEqual(fieldsIn(await request([kimi], { vendor, options: planned })), ['plan'])
  assert.deepEqual(fieldsIn(await request([fine], { vendor, options: { ...planned, model: 'other' } })), [undefined])

  const moved = await request([refusal(400, "property 'reasoning_content' is unsupported"), fine], { vendor, options: planned })
  assert.deepEqual(fieldsIn(moved), ['plan', undefined])
})

test('any other refusal is not answered with the field, even if it quotes its name', async () => {
  const question = 'what is reasoning_content?'
  const options = { ...planned, messages: [...planned.messages, user(question)] }
  for (const message of ['no such model', `invalid input: "${question}"`]) {
    const result = await request([refusal(400, message)], { vendor: customVendor('http://proxy.example/v1'), options })
    assert.deepEqual([fieldsIn(result), result.ending.status], [[undefined], 400])
  }
})

test('a demand for the field is understood in other words, with another status, and inside a stream', async () => {
  for (const demand of [
    refusal(400, 'assistant message with tool_calls must include reasoning_content'),
    refusal(400, '请回传 reasoning_content'),
    refusal(502, 'The `reasoning_content` in the thinking mode must be passed back to the API.'),
    streaming({ events: [{ error: { message: 'reasoning_content is missing' } }] }),
  ]) {
    const result = await request([demand, fine], { vendor: customVendor('http://proxy.example/v1'), options: planned })
    assert.deepEqual([fieldsIn(result), result.content], [[undefined, 'plan'], ['text:Fine.']])
  }
})

test('what was learned of a vendor is forgotten when its address changes or a request fails', async () => {
  const vendor = customVendor('http://proxy.example/v1')
  const send = async (responses, config) => fieldsIn(await request(responses, { vendor, config, options: planned }))
  assert.deepEqual(await send([refusal(400, 'reasoning_content is missing'), fine]), [undefined, 'plan'])
  assert.deepEqual(await send([fine], { apiBase: 'http://strict.example/v1' }), [undefined])
  assert.deepEqual(await send([refusal(400, 'bad request')]), ['plan'])
  assert.deepEqual(await send([fine]), [undefined])
})

for (const vendor of ['kimi', 'glm']) {
  test(`${vendor} stops sending the field to a host that refuses it`, async () => {
    const options = { ...planned, model: 'hosted elsewhere' }
    assert.deepEqual(fieldsIn(await request([refusal(400, 'Unknown name "reasoning_content"'), fine], { vendor, options })), ['plan', undefined])
    assert.deepEqual(fieldsIn(await request([fine], { vendor, options })), [undefined])
  })

  test(`${vendor} gets its reasoning back under its namespaced id`, async () => {
    assert.deepEqual(fieldsIn(await request([fine], { vendor, options: { ...planned, provider: `subscriptions-${vendor}` } })), ['plan'])
  })
}

test("Claude's call ids keep their bytes as the history grows", () => {
  const messages = ['read:0', 'gemini_call_1', 'gemini_call_1', 'read_0'].flatMap((id) => [assistant(toolCall(id)), toolResult(id)])
  const idsOf = (count) => anthropicPayload({ messages: messages.slice(0, count) }).messages.map(({ content: [part] }) => part.id ?? part.tool_use_id)
  assert.deepEqual(idsOf(8), ['read_0', 'gemini_call_1', 'gemini_call_1_2', 'read_0_2'].flatMap((id) => [id, id]))
  assert.deepEqual(idsOf(4), idsOf(8).slice(0, 4))
})
