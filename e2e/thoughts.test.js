// In a real DSH, every model gets its own thoughts back in the form in which it sent them, and no other model does.
// SUBSCRIPTIONS_DIR may name a real Subscriptions whose entry leads the same providers to the loopback server.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { APPLIED, cli, replies } from './harness/guard.js'
import { createHome } from './harness/index.js'
import { recallFrom } from './harness/recall.js'

const glob = (pattern, id) => ({ id, name: 'glob', arguments: { pattern } })

/** A request's replies, whatever its format. */
const repliesIn = ({ messages, request, input }) => (messages ?? request?.contents ?? input).filter(({ role }) => role === 'assistant' || role === 'model')

/** What a reply is sent as having said, without any thought in tags. */
function answerOf({ content, parts = content }) {
  const text = Array.isArray(parts) ? parts.filter(({ thought }) => !thought).map((part) => part.text ?? '').join('') : parts ?? ''
  return text.replace(/^<think>.*<\/think>\n\n/, '')
}

/** How each provider's reply must carry a thought. The loopback vendors check that the signatures are the right ones. */
const forms = {
  kimi: (reply) => reply.reasoning_content,
  glm: (reply) => reply.reasoning_content,
  'my-proxy': (reply) => reply.reasoning_content,
  ollama: (reply) => reply.reasoning,
  minimax: (reply) => /^<think>(.*)<\/think>\n\n/.exec(reply.content)?.[1],
  copilot: (reply) => reply.reasoning_opaque && reply.reasoning_text,
  openrouter: (reply) => reply.reasoning_details?.length === 2 && reply.reasoning_details[0].text,
  claude: ({ content: [first, second] }) => second?.type === 'redacted_thinking' && first.thinking,
  // Gemini's thought is inside its signature.
  antigravity: ({ parts }) => parts.filter((part) => part.thoughtSignature?.startsWith('signed-')).length === 1 && 'a signature',
}

/** After each start of DSH, Kimi behind a proxy has to ask once for the field on the other models' turns. */
const refusalsOf = (provider) => (provider === 'my-proxy' ? [400] : [])

const thoughtsOf = (provider) => [1, 2, 3].map((step) => `Secret ${step} of ${provider}.`)
const expectedOf = (provider) => thoughtsOf(provider).map((thought) => (provider === 'antigravity' ? 'a signature' : thought))

test('thoughts go back to the model that wrote them', async (t) => {
  const source = process.env.SUBSCRIPTIONS_DIR
  const home = await createHome(t, { subscriptions: !source })
  if (source) await home.plugin('add', await home.pack(source))
  let dsh = await home.boot()
  await dsh.printed(APPLIED)
  const { kimi } = home

  const use = (sessionId, provider, model = provider === 'kimi' ? 'kimi-text' : `${provider}-model`) => dsh.call('session/selectModel', { sessionId, provider, model })

  /** One turn, which must end with the script's last answer. Returns its events and its requests. */
  async function turn(sessionId, ...script) {
    kimi.forget()
    const before = kimi.requests.length
    kimi.reply(...script)
    const events = await dsh.prompt(sessionId, 'Go on.')
    assert.equal(replies(events).at(-1)?.at(-1).replace(/\s+/, ' '), `text: ${script.at(-1).say}`, JSON.stringify(events.at(-1)))
    return { events, requests: kimi.requests.slice(before) }
  }

  function toolLoop(sessionId, provider) {
    const [first, second, third] = thoughtsOf(provider).map((thought) => [thought.slice(0, 4), thought.slice(4)])
    // Kimi numbers its calls anew in each reply.
    const id = (number) => (provider === 'kimi' ? `glob:${number}` : undefined)
    return turn(
      sessionId,
      { think: first, calls: [glob('*.a', id(0)), glob('*.b', id(1))] },
      { think: second, say: 'Once more.', calls: [glob('*.c', id(0)), glob('*.d', id(1))] },
      { think: third, say: 'None.' },
    )
  }

  /** Asks a provider in a session that has its tool loop, and checks the request. */
  async function assertGetsItsOwn(sessionId, provider) {
    await use(sessionId, provider)
    const { requests } = await turn(sessionId, { say: 'Hello.' })
    assert.deepEqual(requests.map(({ status }) => status), [...refusalsOf(provider), 200], provider)
    const request = requests.at(-1)
    const sent = repliesIn(request)
    assert.deepEqual(sent.map(forms[provider] ?? (() => undefined)).filter(Boolean), forms[provider] ? expectedOf(provider) : [], provider)
    assert.doesNotMatch(sent.map(answerOf).join(), /Secret/, provider)
    const others = Object.keys(forms).filter((other) => other !== provider)
    assert.doesNotMatch(JSON.stringify(request), new RegExp(`of (${others.join('|')})\\.`), provider)
    if (!['copilot', 'openrouter', 'claude', 'antigravity'].includes(provider)) assert.doesNotMatch(JSON.stringify(request), /signed-/, provider)
  }

  const session = await dsh.newSession()
  const everyProvider = [...Object.keys(forms), 'codex', 'my-strict']

  for (const provider of Object.keys(forms)) {
    await t.test(`${provider} takes over the session and runs a loop of three steps with parallel calls`, async () => {
      await use(session, provider)
      const { events, requests } = await toolLoop(session, provider)
      assert.equal(events.filter(({ type }) => type === 'tool/call').length, 4)
      assert.deepEqual(requests.map(({ status }) => status), [...refusalsOf(provider), 200, 200, 200])

      const steps = requests.slice(-3).map(repliesIn)
      assert.deepEqual(steps.map((sent) => sent.map(forms[provider]).filter(Boolean)), [0, 1, 2].map((count) => expectedOf(provider).slice(0, count)))
      assert.deepEqual(steps[2].slice(-2).map(answerOf), ['', 'Once more.'])
      assert.equal(JSON.stringify(steps[2].slice(0, -1)), JSON.stringify(steps[1]))

      const states = events.filter(({ type }) => type === 'assistant/message').map(({ data }) => data.message.source.replayState)
      assert.deepEqual(states.map(({ state }) => state.response.version), [1, 1, 1])
      assert.doesNotMatch(JSON.stringify(states), /Secret|Once more/)
    })
  }

  await t.test('after a restart, each takes the session back', async () => {
    dsh = await home.restart(dsh)
    for (const provider of everyProvider) await assertGetsItsOwn(session, provider)
  })

  await t.test('in a branch, and after a recall', async () => {
    const { sessionId: branch } = await dsh.call('session/fork', { sessionId: session })
    await assertGetsItsOwn(branch, 'claude')
    const { events } = await turn(branch, { think: 'Secret to forget.', say: 'Noted.' })
    await recallFrom(dsh, branch, events.find(({ type, data }) => type === 'user/message' && data.source.kind === 'user').seq)
    for (const provider of ['claude', 'antigravity']) await assertGetsItsOwn(branch, provider)
  })

  await t.test('a vendor that refuses its own thoughts gets one request with them', async () => {
    const strict = await dsh.newSession()
    await use(strict, 'my-strict')
    assert.deepEqual((await toolLoop(strict, 'my-strict')).requests.map(({ status }) => status), [200, 400, 200, 200])
  })

  await t.test("a thought that was cut off after a tool's result leaves no gap that Mistral would refuse", async () => {
    const strict = await dsh.newSession()
    await use(strict, 'my-strict')
    kimi.reply({ calls: [glob('*.a')] }, { events: [{ choices: [{ delta: { reasoning: 'Half a thought' }, finish_reason: 'length' }] }] })
    await dsh.prompt(strict, 'Look.')
    const { requests } = await turn(strict, { say: 'Hello.' })
    assert.deepEqual(requests.map((request) => repliesIn(request).map(answerOf)), [['', '…']])
  })

  await t.test('with the guard uninstalled, the blocks that it left go on', async () => {
    await dsh.stop()
    await home.plugin('remove', 'dsh-channel-guard')
    dsh = await home.boot()
    await assertGetsItsOwn(session, 'claude')
  })

  await t.test('with the blocks restored too, the session opens and goes on', async () => {
    await dsh.stop()
    await cli(home, 'restore')
    dsh = await home.boot()
    await use(session, 'glm')
    const { requests } = await turn(session, { say: 'Hello.' })
    assert.match(repliesIn(requests[0]).map(answerOf).join(), /Secret 1 of claude/)
    assert.doesNotMatch(JSON.stringify(requests), /signed-/)
  })
})
