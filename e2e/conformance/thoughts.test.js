// A thought's way from the parser to the next request, and the way back after a refusal: in Node, from the rotation down.
// SUBSCRIPTIONS_DIR may name a real Subscriptions to patch a copy of, in place of the stand-in.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { TRUE_BLOCKS } from '../../patch/js/turns.js'
import { patchedCopy, sse } from '../harness/patched.js'
import { vendors } from '../harness/vendors.js'
import { assistant, call, chat, google, reasoning, say, text, then, think, toolCall, toolResult, user } from './notation.mjs'

const dir = await patchedCopy({ after }, process.env.SUBSCRIPTIONS_DIR)
const load = (file) => import(pathToFileURL(join(dir, 'lib', file)))
const { streamWithRotation } = await load('stream-rotate.js')
const { createChatVendor } = await load('vendors/chat-vendor.js')
const { anthropicPayload, googleContents, openaiMessages } = await load('messages.js')

const streaming = ({ events }) => () => new Response(sse(events))
const refusal = (message, status = 400) => () => new Response(JSON.stringify({ error: { message } }), { status })
const fine = streaming(chat(say('Fine.')))

/** The message that DSH would store, frozen as it is there. */
function messageOf(chunks, { provider, model }) {
  const { reason, replayState } = chunks.at(-1)
  const content = [...Map.groupBy(chunks.filter(({ type }) => type.endsWith('-delta')), ({ index }) => index).values()].map((deltas) => {
    const joined = deltas.map((delta) => delta.text ?? delta.argumentsDelta).join('')
    const [{ type, id, name }] = deltas
    return type === 'tool-call-delta' ? { ...toolCall(id, name), arguments: joined } : { type: type.replace('-delta', ''), text: joined }
  }).filter(({ type }) => type !== 'tool-call' || reason.kind !== 'max-tokens')
  return JSON.parse(JSON.stringify({ role: 'assistant', content, source: { kind: 'model', provider, model, replayState } }), (_, value) => Object.freeze(value))
}

let sessions = 0

/** A conversation with one model. Unless it is given a model, it has one of which nothing has been learned. */
class Session {
  constructor(provider = 'mine', model = `model-${sessions}`, messages = [user('q')]) {
    this.options = { provider, model, sessionId: `session-${sessions++}` }
    this.messages = [...messages]
    this.accounts = [{ ref: 'account', hasToken: true }]
    this.rests = 0
  }

  /** Makes one request, which the `responses` answer in turn, and goes on from its reply. Returns the bodies that were sent. */
  async ask(...responses) {
    const { provider } = this.options
    const { streamOnce } = provider === 'mine' ? createChatVendor({ id: provider, apiBase: 'http://proxy.example/v1' }) : await load(`vendors/${provider.replace('subscriptions-', '')}.js`)
    const sent = []
    async function fetchImpl(_, init) {
      sent.push(JSON.parse(init.body))
      return (responses[sent.length - 1] ?? responses.at(-1))(sent.at(-1))
    }
    this.error = undefined
    const { signal } = new AbortController()
    try {
      const chunks = await Array.fromAsync(streamWithRotation({
        accounts: this.accounts,
        onCooldown: () => this.rests++,
        cooldownMs: 60_000,
        // Subscriptions copies each message and its list of content.
        options: { ...this.options, signal, messages: this.messages.map((message) => ({ ...message, content: [...message.content] })) },
        streamOnce: (_, options) => streamOnce({ blob: { accessToken: 'x', projectId: 'p', paidTierId: 't' }, options, config: {}, fetchImpl, signal }),
      }))
      this.error = chunks.at(-1).reason.failure
      if (this.error) return sent
      this.reply = messageOf(chunks, this.options)
      const calls = this.reply.content.filter(({ type }) => type === 'tool-call')
      this.messages.push(this.reply, ...(calls.length ? calls.map(({ id }) => toolResult(id)) : [user('more')]))
    } catch (error) {
      this.error = error
    }
    return sent
  }

  get request() {
    return { ...this.options, messages: this.messages }
  }
}

/** A session that has had one reply. */
async function havingReplied(provider, stream) {
  const session = new Session(provider)
  await session.ask(streaming(stream))
  assert.equal(session.error, undefined)
  return session
}

const read = call(0, 'a', 'read', '{}')
const sentRead = [{ id: 'a', type: 'function', function: { name: 'read', arguments: '{}' } }]
const detail = (fields) => ({ reasoning_details: [fields] })
const extra_content = { google: { thought_signature: 's' } }

for (const [name, deltas, expected] of [
  ['tags, with their white space', [say('\n<thi'), say('nk>\nplan\n</think>\n\n'), say('Yes.')], { content: '\n<think>\nplan\n</think>\n\nYes.' }],
  ['tags before a call', [say('<think>plan</think>\n\n'), read], { content: '<think>plan</think>\n\n', tool_calls: sentRead }],
  ['empty tags', [say('<think></think>Yes.')], { content: '<think></think>Yes.' }],
  ['tags and no answer', [say('<think>plan</think>')], { content: '<think>plan</think>' }],
  ['a tag that is never closed', [say('<think>plan. Yes.')], { content: '<think>plan. Yes.' }],
  ['a tag that a call ends', [say('<think>plan'), read], { content: '<think>plan', tool_calls: sentRead }],
  ['tags and a field at once', [say('<think>'), { content: 'plan', reasoning: 'plan' }, say('</think>Yes.')], { content: '<think>plan</think>Yes.' }],
  ['a field, and tags that are only text', [think('plan'), say('<think>a</think>')], { content: '<think>a</think>', reasoning_content: 'plan' }],
  ['reasoning_content', [think('plan'), read], { content: null, reasoning_content: 'plan', tool_calls: sentRead }],
  ['reasoning after the answer', [say('Yes.'), { reasoning: 'plan' }], { content: 'Yes.', reasoning: 'plan' }],
  ['two fields at once', [{ reasoning: 'plan', ...think('plan') }, say('Yes.')], { content: 'Yes.', reasoning_content: 'plan' }],
  ["Copilot's pair", [{ reasoning_text: 'plan' }, { ...read, reasoning_opaque: 's' }], { content: null, reasoning_text: 'plan', reasoning_opaque: 's', tool_calls: sentRead }],
  ['an opaque thought alone', [{ ...say('Yes.'), reasoning_opaque: 's' }], { content: 'Yes.', reasoning_opaque: 's' }],
  ["Google's signature on a call", [{ tool_calls: [{ ...read.tool_calls[0], extra_content }] }], { content: null, tool_calls: [{ ...sentRead[0], extra_content }] }],
  [
    'details in fragments, with a late signature',
    [
      ...['pl', 'an'].map((piece) => ({ reasoning: piece, ...detail({ type: 'reasoning.text', text: piece, signature: '', index: 0 }) })),
      detail({ type: 'reasoning.text', signature: 's1', index: 0 }),
      { reasoning: 'next', ...detail({ type: 'reasoning.text', text: 'next', index: 0 }) },
      say('Yes.'),
      detail({ type: 'reasoning.text', signature: 's2' }),
      ...['x', 'y'].map((data) => detail({ type: 'reasoning.encrypted', data })),
      ...['only ', 'here'].map((summary) => detail({ type: 'reasoning.summary', summary })),
    ],
    {
      content: 'Yes.',
      reasoning: 'plannext',
      reasoning_details: [
        { type: 'reasoning.text', text: 'plan', signature: 's1', index: 0 },
        { type: 'reasoning.text', text: 'next', signature: 's2', index: 0 },
        { type: 'reasoning.encrypted', data: 'x' },
        { type: 'reasoning.encrypted', data: 'y' },
        { type: 'reasoning.summary', summary: 'only here' },
      ],
    },
  ],
]) {
  test(`a chat vendor gets back ${name}`, async () => {
    const { request, reply } = await havingReplied('mine', chat(...deltas))
    assert.deepEqual(openaiMessages(request)[1], { role: 'assistant', ...expected })
    assert.doesNotMatch(JSON.stringify(reply.source), /plan|Yes/)
  })
}

const claudeBlocks = [
  { type: 'thinking', thinking: 'plan', signature: 's1' },
  { type: 'redacted_thinking', data: 's2' },
  { type: 'text', text: 'One.' },
  { type: 'thinking', thinking: '', signature: 's3' },
  { type: 'tool_use', id: 'a', name: 'read', input: {} },
  { type: 'thinking', thinking: 'next', signature: 's4' },
  { type: 'text', text: 'Two.' },
  { type: 'tool_use', id: 'b', name: 'list', input: {} },
]

const claudeStream = (blocks, stop_reason = 'end_turn') => ({
  events: [
    ...blocks.flatMap(({ thinking, signature, text: words, input, ...block }, index) => [
      { type: 'content_block_start', index, content_block: block },
      ...[
        thinking && { type: 'thinking_delta', thinking },
        signature && { type: 'signature_delta', signature },
        words && { type: 'text_delta', text: words },
        input && { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      ].filter(Boolean).map((delta) => ({ type: 'content_block_delta', index, delta })),
    ]),
    { type: 'message_delta', delta: { stop_reason } },
  ],
})

test('Claude gets the same blocks, each in its place', async () => {
  assert.deepEqual(anthropicPayload((await havingReplied('claude', claudeStream(claudeBlocks))).request).messages[1].content, claudeBlocks)
})

test('Claude gets no thinking that is unsigned, no blank text, and no call of a reply that was cut short', async () => {
  const [signed, , answer, , use] = claudeBlocks
  const { request } = await havingReplied('claude', claudeStream([signed, { type: 'text', text: '\n' }, { type: 'thinking', thinking: 'half' }, answer, use], 'max_tokens'))
  assert.deepEqual(anthropicPayload(request).messages[1].content, [signed, answer])
})

const functionCall = (name) => ({ functionCall: { name, args: {} } })
const PLACEHOLDER = 'skip_thought_signature_validator'

for (const [name, came, expected] of [
  [
    'on the first of parallel calls',
    [{ thought: true, text: 'plan' }, { text: 'One' }, { text: '.' }, { ...functionCall('read'), thoughtSignature: 's' }, functionCall('list')],
    [{ text: 'One.' }, { ...functionCall('read'), thoughtSignature: 's' }, functionCall('list')],
  ],
  ['on an empty last part', [{ text: 'One.' }, { text: '', thoughtSignature: 's' }], [{ text: 'One.' }, { text: '', thoughtSignature: 's' }]],
  [
    'on a thought, as from the Claude models of Antigravity',
    [{ thought: true, text: 'pl' }, { thought: true, text: 'an' }, { thought: true, text: '', thoughtSignature: 's' }, functionCall('read')],
    [{ thought: true, text: 'plan', thoughtSignature: 's' }, { ...functionCall('read'), thoughtSignature: PLACEHOLDER }],
  ],
]) {
  test(`Gemini gets back a signature ${name}`, async () => {
    assert.deepEqual(googleContents((await havingReplied('antigravity', google(...came.map((part) => [part])))).request).contents[1].parts, expected)
  })
}

for (const [provider, build, stream] of [
  ['mine', openaiMessages, chat({ reasoning_text: 'plan', reasoning_opaque: 'SIGNED' }, say('Yes.'), read)],
  ['claude', anthropicPayload, claudeStream([{ ...claudeBlocks[0], signature: 'SIGNED' }, { type: 'text', text: 'Yes.' }, claudeBlocks[4]])],
  ['antigravity', googleContents, google([{ thought: true, text: 'plan' }, { text: 'Yes.' }, { ...functionCall('read'), thoughtSignature: 'SIGNED' }])],
]) {
  test(`${build.name} sends nothing signed to another, or with a message that has changed`, async (t) => {
    const { request, reply } = await havingReplied(provider, stream)
    const isSigned = (changes, builder = build) => JSON.stringify(builder({ ...request, ...changes })).includes('SIGNED')
    const withReply = (changes) => ({ messages: request.messages.with(1, { ...reply, ...changes }) })
    assert.equal(isSigned({}), true)

    assert.deepEqual([isSigned({ provider: 'other' }), isSigned({ model: 'other' })], [false, false])
    for (const other of [openaiMessages, anthropicPayload, googleContents]) assert.equal(isSigned({}, other), other === build)
    const edits = [reasoning('plot'), text('Yet.'), { ...reply.content[2], arguments: '[]' }].map((block, at) => reply.content.with(at, block))
    for (const content of edits) assert.equal(isSigned(withReply({ content })), false)

    // After a fallback, DSH names the provider that was asked, and not the one that answered.
    const mislabelled = withReply({ source: { ...reply.source, provider: 'asked' } })
    assert.deepEqual([isSigned({ ...mislabelled, provider: 'asked' }), isSigned(mislabelled)], [false, true])
    const laterVersion = { response: { ...reply.source.replayState.response, version: 2 } }
    assert.equal(isSigned(withReply({ source: { ...reply.source, replayState: laterVersion } })), false)

    globalThis[TRUE_BLOCKS] = () => () => edits[1]
    t.after(() => delete globalThis[TRUE_BLOCKS])
    assert.equal(isSigned({}), false)
  })
}

test('traces of version 1 are read as they were stored', () => {
  const stored = (provider, trace) => ({
    provider,
    model: 'm',
    messages: [{
      ...assistant(reasoning('plan'), text('Yes.'), toolCall('a')),
      source: { provider, model: 'm', replayState: { kind: 'dsh-subscriptions.replay', state: { response: { kind: 'dsh-channel-guard', version: 1, ...trace } } } },
    }],
  })
  const digest = 2764269147
  const parts = [{ type: 'reasoning', length: 4, signature: 's' }, { type: 'text', length: 4 }, { type: 'tool-call' }]
  assert.deepEqual(anthropicPayload(stored('claude', { format: 'claude', digest, parts })).messages[0].content[0], { type: 'thinking', thinking: 'plan', signature: 's' })
  assert.deepEqual(googleContents(stored('antigravity', { format: 'gemini', digest, parts })).contents[0].parts[0], { thought: true, text: 'plan', thoughtSignature: 's' })
  assert.equal(openaiMessages(stored('mine', { format: 'chat', tags: ['<think>', '</think>'] }))[0].content, '<think>plan</think>Yes.')
  assert.deepEqual(openaiMessages(stored('mine', { format: 'chat', digest, field: 'reasoning', opaque: 'o', details: [{ text: [1, 3] }], extras: { a: extra_content } }))[0], {
    role: 'assistant', content: 'Yes.', reasoning: 'plan', reasoning_opaque: 'o', reasoning_details: [{ text: 'la' }], tool_calls: [{ ...sentRead[0], extra_content }],
  })
})

// A turn that was stored with no trace.
const planned = [user('q'), assistant(reasoning('plan'), text('Looking.'), toolCall('a')), toolResult('a')]
const fieldsIn = (sent) => sent.map(({ messages }) => messages[1].reasoning_content)

test("Kimi and GLM get a turn with no trace in their field, and Kimi gets an empty one for another's thought", async () => {
  for (const provider of ['kimi', 'glm', 'subscriptions-kimi', 'subscriptions-glm']) assert.deepEqual(fieldsIn(await new Session(provider, 'm', planned).ask(fine)), ['plan'])
  assert.deepEqual(fieldsIn(await new Session('mine', 'kimi-k2', planned).ask(fine)), [undefined])
  const { messages } = await havingReplied('mine', chat(think('plan'), read))
  assert.deepEqual([fieldsIn(await new Session('kimi', 'm', messages).ask(fine)), fieldsIn(await new Session('glm', 'm', messages).ask(fine))], [[''], [undefined]])
})

test('Kimi behind a proxy is known by its refusal, once, and for that model only', async () => {
  const kimi = ({ messages }) => (messages[1].reasoning_content ? fine : refusal('reasoning_content is missing in assistant tool call message at index 1'))()
  const send = async (model, ...responses) => fieldsIn(await new Session('mine', model, planned).ask(...responses))
  assert.deepEqual(await send('proxied', kimi), [undefined, 'plan'])
  assert.deepEqual(await send('proxied', kimi), ['plan'])
  assert.deepEqual(await send('other', fine), [undefined])
  // The proxy now leads to a vendor that does not say what it refuses.
  assert.deepEqual(await send('proxied', refusal('bad request'), fine), ['plan', undefined])
  assert.deepEqual(await send('proxied', fine), [undefined])
})

test('a demand for the field is understood in other words, with another status, and inside a stream', async () => {
  for (const demand of [
    refusal('assistant message with tool_calls must include reasoning_content'),
    refusal('请回传 reasoning_content'),
    refusal('The `reasoning_content` in the thinking mode must be passed back to the API.', 502),
    streaming({ events: [{ error: { message: 'reasoning_content is missing' } }] }),
  ]) {
    const session = new Session('mine', undefined, planned)
    assert.deepEqual([fieldsIn(await session.ask(demand, fine)), session.reply.content], [[undefined, 'plan'], [text('Fine.')]])
  }
})

test('a demand in unknown words is met even if some turns had the field', async () => {
  const session = await havingReplied('mine', chat(think('plan'), read))
  await session.ask(streaming(chat(call(0, 'b', 'read', '{}'))))
  const vendor = ({ messages }) => (messages[3].reasoning_content === '' ? fine : refusal('请回传 reasoning_content'))()
  assert.deepEqual(fieldsIn(await session.ask(vendor)), ['plan', undefined, 'plan'])
  assert.deepEqual(fieldsIn(await session.ask(vendor)), ['plan'])
})

test('a request to which nothing was added is not sent again, even if the error quotes the field', async () => {
  const question = 'what is reasoning_content?'
  for (const message of ['no such model', `invalid input: "${question}"`]) {
    const session = new Session('mine', undefined, [...planned, user(question)])
    assert.deepEqual([fieldsIn(await session.ask(refusal(message))), session.error.status], [[undefined], 400])
  }
})

test('a failure that is no refusal, or that comes after content, is not answered with another form', async () => {
  const session = await havingReplied('mine', chat(think('plan'), read))
  assert.equal((await session.ask(refusal('no such key', 401))).length, 1)
  assert.equal((await session.ask(streaming(then({ events: chat(say('Half')).events.slice(0, 1) }, { error: { message: 'invalid request' } })))).length, 1)
})

test('a refusal is known under another status by its words, and Kimi too has a way back from anything but its own field', async () => {
  const local = await havingReplied('mine', chat(think('plan'), read))
  assert.deepEqual(fieldsIn(await local.ask(refusal('Cannot pass both content and thinking in an assistant message', 501), fine)), ['plan', undefined])
  assert.equal((await (await havingReplied('kimi', chat(think('plan'), read))).ask(refusal('bad request'))).length, 1)
  const proxied = await havingReplied('kimi', chat({ reasoning_opaque: 's' }, read))
  assert.deepEqual((await proxied.ask(refusal('bad request'), fine)).map(({ messages }) => messages[1].reasoning_opaque), ['s', undefined])
})

test('Mistral gets a reply where a failed one left a gap after a result, and other vendors do not', async () => {
  const whyRefused = vendors['/strict/chat/completions'].refusal
  const mistral = (body) => (whyRefused(body) ? refusal(whyRefused(body)) : fine)()
  const contents = (sent) => sent.map(({ messages }) => messages.slice(3).map(({ content }) => content))
  const session = await havingReplied('mine', chat({ reasoning: 'plan' }, read))
  session.messages.push(user('again'))
  assert.deepEqual(contents(await session.ask(mistral)), [['again'], ['again'], ['…', 'again']])
  assert.deepEqual(contents(await session.ask(mistral)), [['…', 'again', 'Fine.', 'more']])
  assert.deepEqual(contents(await new Session('mine', undefined, [...planned, user('again')]).ask(fine)), [['again']])

  // The thoughts are tried again in vain, and their refusal does not hide the true cause.
  await session.ask((body) => refusal(whyRefused(body) ?? 'no such model')())
  assert.match(session.error.message, /no such model/)
})

test("the refusal of a request without the field does not hide why Kimi behind a proxy refused the one with it", async () => {
  for (const refuse of [refusal, (message) => streaming({ events: [{ error: { message } }] })]) {
    const kimi = (otherwise) => ({ messages }) => (messages[1].reasoning_content ? otherwise : refuse('reasoning_content is missing'))()
    const session = new Session('mine', undefined, planned)
    await session.ask(kimi(fine))
    assert.deepEqual(fieldsIn(await session.ask(kimi(refuse('invalid request: the image is too large')))), ['plan', undefined])
    assert.match(session.error.message, /too large/)
  }
})

test('a signature that Antigravity refuses inside the stream rests no account, though there is another', async () => {
  const session = await havingReplied('antigravity', google([{ ...functionCall('read'), thoughtSignature: 'stale' }]))
  session.accounts.push({ ref: 'other', hasToken: true })
  const refused = { events: [{ error: { code: 400, message: 'Corrupted thought signature.' } }] }
  await session.ask((body) => streaming(JSON.stringify(body).includes('stale') ? refused : google([{ text: 'Fine.' }]))())
  assert.deepEqual([session.reply.content, session.rests], [[text('Fine.')], 0])
})

test('a vendor that breaks on a thought with status 500 rests no account, and one that is broken anyway does', async () => {
  const broken = refusal('Internal Server Error', 500)
  const unsigned = refusal('Function call is missing a thought_signature')
  const withoutDetails = refusal('Gemini models require OpenRouter reasoning details to be preserved in each request')
  for (const [whenBare, status, rests] of [[fine, undefined, 0], [broken, 500, 1], [unsigned, 500, 1], [withoutDetails, 500, 1]]) {
    const session = await havingReplied('mine', chat({ reasoning_opaque: 's' }, read))
    await session.ask(({ messages }) => (messages[1].reasoning_opaque ? broken : whenBare)())
    assert.deepEqual([session.error?.status, session.rests], [status, rests])
  }
})

test('nothing is learned from a refusal that leaving the thoughts out does not end', async () => {
  const session = await havingReplied('mine', chat(think('plan'), read))
  assert.deepEqual([fieldsIn(await session.ask(refusal('no such model'))), session.error.status], [['plan', undefined], 400])
  assert.deepEqual(fieldsIn(await session.ask(fine)), ['plan'])
})

for (const provider of ['kimi', 'glm']) {
  test(`${provider} stops sending the field to a host that refuses it, until that asks for it`, async () => {
    const send = async (...responses) => fieldsIn(await new Session(provider, 'hosted elsewhere', planned).ask(...responses))
    assert.deepEqual(await send(refusal('Unknown name "reasoning_content"'), fine), ['plan', undefined])
    assert.deepEqual(await send(fine), [undefined])
    assert.deepEqual(await send(refusal('reasoning_content is missing'), fine), [undefined, 'plan'])
    assert.deepEqual(await send(fine), ['plan'])
  })
}

test('a vendor that refuses even a fresh thought gets no more in that session', async () => {
  const thinking = streaming(chat({ reasoning_opaque: 's' }, say('Yes.')))
  const vendor = ({ messages }) => (messages.some((message) => message.reasoning_opaque) ? refusal('bad request') : thinking)()
  const session = new Session()
  const counts = []
  for (let turn = 0; turn < 5; turn++) counts.push((await session.ask(vendor)).length)
  assert.deepEqual(counts, [1, 2, 2, 1, 1])

  const other = new Session('mine', session.options.model)
  await other.ask(thinking)
  assert.equal((await other.ask(fine))[0].messages[1].reasoning_opaque, 's')
})

test('after a compaction Claude refuses the thoughts from before it once, and gets those from after it', async () => {
  const { events, refusal: whyRefused } = vendors['/claude/v1/messages']
  const claude = (body) => (whyRefused(body) ? refusal(whyRefused(body)) : streaming({ events: events({ think: 'plan', say: 'Yes.' }, body) }))()
  const session = new Session('claude', 'claude-bound')
  const thoughtsSent = async () => (await session.ask(claude)).map(({ messages }) => messages.flatMap(({ content }) => content).filter(({ type }) => type === 'thinking').length)
  assert.deepEqual([await thoughtsSent(), await thoughtsSent(), await thoughtsSent()], [[0], [1], [2]])
  session.messages.splice(0, 3, user('a summary'))
  assert.deepEqual([await thoughtsSent(), await thoughtsSent(), await thoughtsSent()], [[2, 0], [1], [2]])
})

const steps = (...ids) => ids.flatMap((id) => [assistant(...[id].flat().map((each) => toolCall(each))), ...[id].flat().map(toolResult)])

test("Claude's call ids keep their bytes as the history grows", () => {
  const messages = steps('read:0', 'gemini_call_1', 'gemini_call_1', 'read_0')
  const idsOf = (count) => anthropicPayload({ messages: messages.slice(0, count) }).messages.map(({ content: [part] }) => part.id ?? part.tool_use_id)
  assert.deepEqual(idsOf(8), ['read_0', 'gemini_call_1', 'gemini_call_1_2', 'read_0_2'].flatMap((id) => [id, id]))
  assert.deepEqual(idsOf(4), idsOf(8).slice(0, 4))
})

test("a chat vendor's call ids change only where they repeat", () => {
  const sent = openaiMessages({ messages: steps('read:0', ['read:0', 'read:1'], ['read:0_2', 'read:0_2']) })
  const ids = ['read:0', 'read:0_2', 'read:1', 'read:0_2_2', 'read:0_2_3']
  assert.deepEqual([sent.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id), sent.flatMap((message) => message.tool_call_id ?? [])], [ids, ids])
})

test("Gemini's results are together under their calls' names, and a user's words follow them", () => {
  const messages = [user('q'), assistant(text('Two.'), toolCall('a'), toolCall('b', 'list')), toolResult('a'), user('and this'), toolResult('b'), ...steps('a')]
  const turns = googleContents({ messages }).contents.map(({ parts }) => parts.map((part) => part.text ?? (part.functionCall ?? part.functionResponse).name))
  assert.deepEqual(turns, [['q'], ['Two.', 'read', 'list'], ['read', 'list'], ['and this'], ['read'], ['read']])
})

test("a turn that is left out never puts a user's message straight after a tool's result", (t) => {
  const cancelled = assistant(reasoning('half'))
  globalThis[TRUE_BLOCKS] = () => (message) => (message === cancelled ? message.content : undefined)
  t.after(() => delete globalThis[TRUE_BLOCKS])
  const sentAfterResult = (...later) => openaiMessages({ messages: [...steps('a'), ...later] }).slice(2).map(({ content }) => content)
  assert.deepEqual(sentAfterResult(cancelled, user('q')), ['…', 'q'])
  assert.deepEqual(sentAfterResult(cancelled, assistant(), user('q'), cancelled, user('r')), ['…', 'q', 'r'])
  assert.deepEqual(sentAfterResult(cancelled, assistant(text('Yes.'))), ['Yes.'])
  assert.deepEqual(sentAfterResult(cancelled), [])
})
