// How replies end in a real DSH, without the guard and with it: a passing failure locks no account, and no answer vanishes.
// SUBSCRIPTIONS_DIR may name a real Subscriptions to install in place of the stand-in.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { anthropicCut, call, chatCut, endsWith, googleCut, say, then, think } from './conformance/notation.mjs'
import { APPLIED, replies } from './harness/guard.js'
import { createHome } from './harness/index.js'
import { standIn } from './harness/patched.js'
import { streamed } from './harness/streamed.js'

const only = (event) => ({ events: [event] })
const endingOf = (events) => events.findLast(({ type }) => type === 'turn/end').data.reason
const answerOf = (events) => replies(events).flat().filter((block) => block.startsWith('text: ')).join().slice('text: '.length)
const finishOf = ({ data }) => data.stream.at(-1).chunk.reason

/** A DSH with Subscriptions, whose `turn` takes a session through one turn that the scripted replies answer. */
async function boot(t, { guard }) {
  const home = await createHome(t, { subscriptions: false, guard })
  await home.plugin('add', await home.pack(process.env.SUBSCRIPTIONS_DIR ?? standIn))
  const host = { home, dsh: await home.boot() }
  if (guard) await host.dsh.printed(APPLIED)
  host.turn = (session, ...script) => {
    home.kimi.forget()
    home.kimi.reply(...script)
    return host.dsh.prompt(session, 'Go on')
  }
  /** The session is given a title, since the success of a request for one would lift a rest. */
  host.sessionWith = async (provider) => {
    const sessionId = await host.dsh.newSession()
    await host.dsh.call('session/selectModel', { sessionId, provider, model: provider === 'kimi' ? 'kimi-text' : `${provider}-model` })
    await host.dsh.call('session/rename', { sessionId, title: 'A title' })
    return sessionId
  }
  return host
}

const WHOLE = { say: 'Whole.' }
const overload = only({ error: { type: 'engine_overloaded_error', message: 'try later' } })
const stopsWith = (stop_reason) => ({ type: 'message_delta', delta: { stop_reason } })

/** Each is sent once, and the vendor is then healthy again. `bare` is the turn's answer without the guard. */
const passingFailures = [
  { provider: 'claude', name: 'a rate limit', reply: only({ type: 'error', error: { type: 'rate_limit_error', message: 'slow down' } }), bare: '' },
  { provider: 'glm', name: 'error 1302', reply: only({ error: { code: '1302', message: '并发数过高' } }), bare: '' },
  { provider: 'glm', name: 'network_error', reply: then(chatCut(say('Step o')), endsWith('network_error'), '[DONE]'), bare: 'Step o' },
  { provider: 'kimi', name: 'a limit on concurrency', reply: only({ error: { type: 'rate_limit_reached_error', message: 'max concurrency: 1' } }), bare: '' },
  { provider: 'kimi', name: 'a cut in a thought', reply: chatCut(think('Let me see.')), bare: '' },
  { provider: 'kimi', name: 'an empty body', reply: { body: '' }, bare: '' },
  { provider: 'antigravity', name: 'error 429', reply: only({ error: { code: 429, message: 'exhausted' } }), bare: 'Whole.' },
  { provider: 'antigravity', name: 'error 500', reply: only({ error: { code: 500, message: 'Internal error' } }), bare: 'Whole.' },
  { provider: 'antigravity', name: 'RECITATION', reply: only({ response: { candidates: [{ finishReason: 'RECITATION' }] } }), bare: 'Whole.' },
]

/** Each ends for good after the answer "Useful.". `isKeptBare` says whether that stays without the guard. */
const finalEndings = [
  { provider: 'glm', cause: 'filter', reply: then(chatCut(say('Useful.')), endsWith('sensitive'), '[DONE]'), isKeptBare: true },
  { provider: 'kimi', cause: 'filter', reply: then(chatCut(say('Useful.')), endsWith('content_filter'), '[DONE]'), isKeptBare: false },
  { provider: 'kimi', cause: 'loop', reply: { say: ['Useful.', ...Array(400).fill(' And again.')] }, isKeptBare: true },
  { provider: 'claude', cause: 'filter', reply: then(anthropicCut(['text', 'Useful.']), stopsWith('refusal')), isKeptBare: true },
  { provider: 'antigravity', cause: 'filter', reply: then(googleCut([{ text: 'Useful.' }]), { candidates: [{ finishReason: 'SAFETY' }] }), isKeptBare: false },
  {
    provider: 'codex',
    cause: 'filter',
    reply: { events: [{ type: 'response.output_text.delta', delta: 'Useful.' }, { type: 'response.incomplete', response: { incomplete_details: { reason: 'content_filter' } } }] },
    isKeptBare: false,
  },
]

/** A thought whose connection is reset once DSH has it. */
const brokenThought = (dsh, session) => ({ ...chatCut(think('Half a thought')), reset: streamed(dsh, session, 'Half a thought') })

test('without the guard', async (t) => {
  const { dsh, turn, sessionWith } = await boot(t, { guard: false })

  await t.test('a passing failure costs at most its turn', async () => {
    for (const { provider, name, reply, bare } of passingFailures) {
      const session = await sessionWith(provider)
      assert.deepEqual([answerOf(await turn(session, reply, WHOLE)), answerOf(await turn(session, WHOLE))], [bare, 'Whole.'], `${provider}, ${name}`)
    }
  })

  await t.test('an answer that ends badly stays only sometimes', async () => {
    for (const { provider, cause, reply, isKeptBare } of finalEndings) {
      assert.equal(answerOf(await turn(await sessionWith(provider), reply)).startsWith('Useful.'), isKeptBare, `${provider}, ${cause}`)
    }
  })

  await t.test('a connection that breaks in a thought locks the account', async () => {
    const session = await sessionWith('kimi')
    assert.match(endingOf(await turn(session, brokenThought(dsh, session))).error.message, /terminated/)
    assert.match(endingOf(await turn(session, WHOLE)).error.message, /no usable subscription account/)
  })
})

test('with the guard', async (t) => {
  const host = await boot(t, { guard: true })
  const { home: { kimi }, dsh, turn, sessionWith } = host
  let keptSession

  for (const { provider, name, reply } of passingFailures) {
    await t.test(`${provider} is asked again after ${name}`, async () => {
      const session = await sessionWith(provider)
      assert.deepEqual([answerOf(await turn(session, reply, WHOLE)), answerOf(await turn(session, WHOLE))], ['Whole.', 'Whole.'])
    })
  }

  await t.test('so is a vendor whose connection breaks in a thought', async () => {
    const session = await sessionWith('kimi')
    const events = await turn(session, brokenThought(dsh, session), WHOLE)
    assert.deepEqual([replies(events), finishOf(events.find(({ type }) => type === 'assistant/attempt')).channelGuard.cause], [[['text: Whole.']], 'connection'])
  })

  await t.test("when the retries run out, the turn ends with the vendor's words, and the log has the best attempt", async () => {
    const session = await sessionWith('kimi')
    const events = await turn(session, then(chatCut(say('Half an answer')), ...overload.events), ...Array(5).fill(overload))
    assert.deepEqual(endingOf(events).error, { code: 'SERVER', message: 'The vendor is overloaded or has a fault (try later). Try again shortly, or pick another model.' })
    assert.match(JSON.stringify(events.find(({ type }) => type === 'assistant/attempt')), /Half an answer/)
    assert.equal(answerOf(await turn(session, WHOLE)), 'Whole.')
  })

  await t.test('a full context makes DSH compact the session and ask again', async () => {
    const session = await sessionWith('kimi')
    for (const topic of ['one', 'two']) await turn(session, { say: Array.from({ length: 2000 }, (_, at) => `${topic} ${at}`).join() })
    const events = await turn(session, only({ error: { type: 'invalid_request_error', message: 'Your request exceeded model token limit' } }), { say: 'A summary.' }, WHOLE)
    assert.deepEqual([kimi.requests.slice(-3).map(({ purpose }) => purpose), answerOf(events)], [['turn', 'compaction', 'turn'], 'Whole.'])
  })

  for (const { provider, cause, reply } of finalEndings) {
    await t.test(`${provider}'s answer outlives the cause "${cause}", for the user and for the model`, async () => {
      const session = await sessionWith(provider)
      const events = await turn(session, reply)
      assert.match(answerOf(events), /^Useful\./)
      assert.equal(finishOf(events.find(({ type }) => type === 'assistant/message')).channelGuard.cause, cause)

      assert.equal(answerOf(await turn(session, WHOLE)), 'Whole.')
      const sent = JSON.stringify(kimi.requests.at(-1))
      assert.match(sent, /Useful\./)
      assert.doesNotMatch(sent, /channelGuard|content filter|runaway/)
    })
  }

  await t.test('the unfinished call of a kept reply does not run', async () => {
    keptSession = await sessionWith('kimi')
    const events = await turn(keptSession, then(chatCut(think('Plan.'), say('Useful.'), call(0, 'a', 'glob', '')), endsWith('sensitive'), '[DONE]'))
    assert.deepEqual([replies(events), events.filter(({ type }) => type === 'tool/call')], [[['reasoning: Plan.', 'text: Useful.']], []])
  })

  await t.test('its session opens and goes on once the guard is gone', async () => {
    await dsh.stop()
    await host.home.plugin('remove', 'dsh-channel-guard')
    host.dsh = await host.home.boot()
    assert.equal(answerOf(await host.dsh.events(keptSession)), 'Useful.')
    assert.equal(answerOf(await turn(keptSession, WHOLE)), 'Whole.')
  })
})
