// The fault, and the live guard that covers for it until the patch is loaded.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { conforms, poll, replies, scriptToolTurn, stateWhere } from './harness/guard.js'
import { checkout, createHome } from './harness/index.js'
import { endingOf, manage } from './harness/live.js'

test('without the guard, the answer is stored as reasoning and the first tool call vanishes', async (t) => {
  const home = await createHome(t, { guard: false })
  await assert.rejects(conforms(home))
  const dsh = await home.boot()
  const session = await dsh.newSession()

  home.kimi.reply({ think: 'Hm. ', say: 'Hello.' })
  assert.deepEqual(replies(await dsh.prompt(session, 'Hi')), [['reasoning: Hm. Hello.']])
  scriptToolTurn(home)
  assert.deepEqual(replies(await dsh.prompt(session, 'Any text files?')), [['reasoning: I should look.']])
})

test('with no sidecar at all', async (t) => {
  const home = await createHome(t, { sidecar: 'no-such-sidecar' })
  const dsh = await home.boot()
  const session = await dsh.newSession()
  const glob = { name: 'glob', arguments: { pattern: '*.txt' } }

  await t.test('a reply keeps its answer', async () => {
    home.kimi.reply({ think: 'Hm.', say: 'Hello.' })
    assert.deepEqual(replies(await dsh.prompt(session, 'Hi')), [['reasoning: Hm.', 'text: Hello.']])
  })

  await t.test("no call after Kimi's thought ends the session, and Kimi is told nothing that it did not say", async () => {
    for (const [reply, kept] of [[{ think: 'Look.' }, ['reasoning: Look.']], [{ think: 'Again.', say: 'Let me look.' }, ['reasoning: Again.', 'text: Let me look.']]]) {
      home.kimi.reply({ ...reply, calls: [glob] })
      const events = await dsh.prompt(session, 'Any text files?')
      assert.deepEqual([replies(events), endingOf(events)], [[kept], 'call-stopped'])
      assert.ok(!events.some(({ type }) => type === 'tool/call'), 'the tool did not run')
    }
    assert.deepEqual(replies(await dsh.prompt(session, 'hi')), [['text: OK']])
    assert.deepEqual(home.kimi.requests.map(({ status }) => status), [200, 200, 200, 200])
    const said = home.kimi.requests.at(-1).messages.filter(({ role }) => role === 'assistant').map(({ content }) => content)
    assert.deepEqual(said, ['Hm.Hello.', 'Look.', 'Again.Let me look.'])
    const { repliesParted, callsStopped } = (await poll(dsh, { sessionId: session })).session
    assert.deepEqual({ repliesParted, callsStopped }, { repliesParted: 2, callsStopped: 2 })
  })

  await t.test('two calls with one id leave a session that DSH can open again', async () => {
    const sessionId = await dsh.newSession()
    await dsh.call('session/selectModel', { sessionId, provider: 'glm', model: 'glm-model' })
    home.kimi.reply({ think: 'Both.', calls: [{ ...glob, id: 'same' }, { ...glob, id: 'same', arguments: { pattern: '*.md' } }] })
    assert.deepEqual(replies(await dsh.prompt(sessionId, 'Look twice')), [['reasoning: Both.', 'tool-call: glob', 'tool-call: glob'], ['text: OK']])
    const restarted = await home.restart(dsh)
    assert.deepEqual(replies(await restarted.prompt(sessionId, 'Still there?')), [['text: OK']])
  })
})

test('a provider that is not Subscriptions', async (t) => {
  const home = await createHome(t, { subscriptions: false })
  await home.plugin('add', await home.pack(join(checkout, 'e2e/provider')))
  const dsh = await home.boot()

  let turns = 0
  async function stream(chunks) {
    const events = await dsh.prompt(await dsh.newSession(), JSON.stringify(chunks))
    const [, seen] = await dsh.printed(/streamed (.*)\n/, { times: ++turns })
    return { seen: JSON.parse(seen), message: events.find(({ type }) => type === 'assistant/message').data.message }
  }
  const thought = { type: 'reasoning', text: 'Hm.' }
  const answer = { type: 'text', text: 'Hello.' }
  const block = (index, content) => [
    { type: 'block-start', index, blockType: content.type },
    { type: `${content.type}-delta`, index, text: content.text },
    { type: 'block-end', index, block: content },
  ]
  const usage = { type: 'usage', usage: { inputTokens: 3, outputTokens: 2 } }
  const finish = (replayState) => ({ type: 'finish', reason: { kind: 'stop' }, replayState })

  await t.test('has the very chunks of a sound stream passed on', async () => {
    const replayState = { response: { id: 'r1' }, blocks: [{ signature: 's' }, {}] }
    const chunks = [...block(4, thought), ...block(1, answer), usage, finish(replayState)]
    const { seen, message } = await stream(chunks)
    assert.deepEqual(seen, chunks.map((chunk) => ({ chunk, same: true })))
    assert.deepEqual(message.content, [thought, answer])
    assert.deepEqual(message.source.replayState, replayState)
  })

  await t.test("has a call stopped that it mixed into Kimi's thought, with no word of patching Subscriptions as the cure", async () => {
    const sessionId = await dsh.newSession()
    await dsh.call('session/selectModel', { sessionId, provider: 'scripted', model: 'kimi-k3' })
    const call = { type: 'tool-call-delta', index: 0, id: 'call_1', name: 'glob', argumentsDelta: '{}' }
    const events = await dsh.prompt(sessionId, JSON.stringify([...block(0, thought).slice(0, 2), call, { type: 'finish', reason: { kind: 'tool-calls' } }]))
    turns++
    assert.deepEqual([replies(events), endingOf(events)], [[['reasoning: Hm.']], 'call-stopped-elsewhere'])
  })

  await t.test('has colliding blocks parted, with their ends, usage and replay state', async () => {
    const { seen, message } = await stream([...block(0, thought), ...block(0, answer), usage, finish({ response: { id: 'r2' } })])
    assert.deepEqual(seen.slice(0, 3).map(({ same }) => same), [true, true, true])
    assert.deepEqual(seen.at(-2), { chunk: usage, same: true })
    assert.deepEqual(message.content, [thought, answer])
    assert.deepEqual(message.source.replayState.response, { id: 'r2' })
  })

  await t.test('needs no patch, until Subscriptions is added beside it', async () => {
    assert.equal((await poll(dsh)).protection, 'no-subscriptions')
    await manage(dsh, 'installBundle', { spec: await home.subscriptions() })
    assert.equal((await stateWhere(dsh, ({ protection }) => protection !== 'checking')).protection, 'protected')
  })
})
