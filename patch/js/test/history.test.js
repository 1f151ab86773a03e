import assert from 'node:assert/strict'
import { test } from 'node:test'
import { claude, isolateChatHistory, isolateHistory } from '../history.js'
import { chatRecorder, withTrace } from '../recorders.js'
import { Reply } from '../reply.js'
import { replayStateOf } from '../thoughts.js'

const turn = (name) => ({ role: 'assistant', content: [{ type: 'reasoning', text: `why ${name}` }, { type: 'text', text: name }] })
const joined = (content) => content.map((block) => block.text ?? '').join('')
const chatBuilder = ({ messages }) => messages.map(({ role, content }) => ({ role, content: joined(content) }))

test('reasoning stays with its own turn when the builder drops another', () => {
  const dropFirst = (request) => chatBuilder(request).slice(1)
  const sent = isolateChatHistory(dropFirst)({ messages: ['one', 'two', 'three'].map(turn) }, { includeReasoning: true })
  assert.deepEqual(sent.map((message) => message.reasoning_content), ['why two', 'why three'])
})

test('the provider decides who gets reasoning_content', () => {
  const messages = [turn('one'), { role: 'assistant', content: [{ type: 'text', text: 'two' }] }]
  const fields = (provider) => isolateChatHistory(chatBuilder)({ provider, model: 'kimi-k2', messages }).map((message) => message.reasoning_content)
  assert.deepEqual(fields('kimi'), ['why one', ''])
  assert.deepEqual(fields('glm'), ['why one', undefined])
  assert.deepEqual([fields('subscriptions-kimi'), fields('subscriptions-glm')], [fields('kimi'), fields('glm')])
  assert.deepEqual(fields('groq'), [undefined, undefined])
})

const call = { type: 'tool-call', id: 'a' }
const signed = (...content) => ({ role: 'assistant', content, source: { replayState: { blocks: content.map((block, at) => ({ signature: `${block.type}${at}` })) } } })

/** A Claude builder that looks up a signature only when it meets reasoning, and sends `textOf(content)` as the answer. */
const signingBuilder = (textOf) => ({ messages }) => ({
  messages: messages.map(({ role, content, source }) => ({
    role,
    content: [
      ...content.flatMap(({ type, text }, at) => (type === 'reasoning' && source?.replayState ? [{ type: 'thinking', thinking: text, ...source.replayState.blocks[at] }] : [])),
      ...(textOf(content) ? [{ type: 'text', text: textOf(content) }] : []),
      ...content.filter((block) => block.type === 'tool-call'),
    ],
  })),
})

for (const [habit, textOf] of [['joins', joined], ['apart', (content) => joined(content.filter((block) => block.type === 'text')).trim()]]) {
  test(`signed thinking is kept, in its place and out of the answer, when the builder ${habit}`, () => {
    const messages = [signed(...turn('one').content), turn('two'), signed({ type: 'text', text: '\n' }, { type: 'reasoning', text: 'look' }, call)]
    assert.deepEqual(isolateHistory(signingBuilder(textOf), habit)({ messages }).messages.map((message) => message.content), [
      [{ type: 'thinking', thinking: 'why one', signature: 'reasoning0' }, { type: 'text', text: 'one' }],
      [{ type: 'text', text: 'two' }],
      [{ type: 'thinking', thinking: 'look', signature: 'reasoning1' }, call],
    ])
  })
}

test('a builder that does not read signatures is given no reasoning', () => {
  assert.deepEqual(isolateHistory(chatBuilder, 'joins')({ messages: [signed(...turn('one').content)] }), [{ role: 'assistant', content: 'one' }])
})

test("a state or a thought of Subscriptions' own wins over ours", () => {
  const reply = new Reply()
  reply.add({ type: 'reasoning-delta', index: 0, text: 'why' })
  const finish = { type: 'finish', reason: { kind: 'stop' } }
  assert.equal(withTrace(finish, chatRecorder(), reply).replayState.response.kind, 'dsh-channel-guard')
  assert.equal(withTrace({ ...finish, replayState: 'theirs' }, chatRecorder(), reply).replayState, 'theirs')

  const traced = (trace) => ({ messages: [{ ...turn('one'), source: { replayState: replayStateOf(trace) } }] })
  const content = [{ type: 'thinking', thinking: 'theirs' }]
  const parts = [{ type: 'reasoning', length: 7, signature: 'ours' }]
  assert.equal(isolateHistory(() => ({ messages: [{ role: 'assistant', content }] }), 'apart', claude)(traced({ format: 'claude', parts })).messages[0].content, content)
  const withField = () => [{ role: 'assistant', content: 'one', reasoning: 'theirs' }]
  assert.deepEqual(isolateChatHistory(withField)(traced({ format: 'chat', field: 'reasoning' })), withField())
})

test("a chat builder's own field is kept on every turn, and an answer that it does more than join is still clean", () => {
  const messages = Array.from({ length: 20 }, (_, at) => turn(`${at}`))
  const thoughtOf = (content) => content.find(({ type }) => type === 'reasoning')?.text
  const withField = (request) => request.messages.map(({ role, content }) => ({ role, content: content.map(({ text }) => text).join('\n'), mine: thoughtOf(content) }))
  assert.deepEqual(isolateChatHistory(withField)({ messages }), messages.map((_, at) => ({ role: 'assistant', content: `${at}`, mine: `why ${at}` })))
})
