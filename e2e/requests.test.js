// The whole request path in a real DSH: no answer or call is lost, doubled or silently cut on its way from the vendor.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { call, chatCut } from './conformance/notation.mjs'
import { APPLIED, replies } from './harness/guard.js'
import { createHome, until } from './harness/index.js'
import { streamed } from './harness/streamed.js'

const glob = { name: 'glob', arguments: { pattern: '*.txt' } }
const endingOf = (events) => events.findLast(({ type }) => type === 'turn/end').data.reason

test('the request path, on the first boot with the guard', async (t) => {
  const home = await createHome(t)
  const dsh = await home.boot()
  await dsh.printed(APPLIED)
  const { kimi } = home
  t.beforeEach(() => {
    kimi.forget()
    kimi.requests.length = 0
  })

  const use = (sessionId, provider) => dsh.call('session/selectModel', { sessionId, provider, model: provider === 'kimi' ? 'kimi-text' : `${provider}-model` })
  async function sessionWith(provider) {
    const session = await dsh.newSession()
    await use(session, provider)
    return session
  }
  /** One turn, which the scripted replies answer. */
  function turn(session, ...script) {
    kimi.reply(...script)
    return dsh.prompt(session, 'Go on')
  }

  await t.test('a banner and a table pass, and a thought that loops ends as an error', async () => {
    const session = await sessionWith('kimi')
    const [banner, table] = [`# ${'-'.repeat(24)}`, `${'| --- '.repeat(6)}|`]
    const ordinary = await turn(session, { think: banner, say: table, calls: [glob] }, { say: 'Done.' })
    assert.deepEqual(replies(ordinary), [[`reasoning: ${banner}`, `text: ${table}`, 'tool-call: glob'], ['text: Done.']])

    const looping = await turn(session, { think: Array(400).fill('Wait, let me check that again. ') })
    assert.match(JSON.stringify(endingOf(looping)), /"error".*runaway loop/)
  })

  await t.test('a call whose connection breaks runs once', async () => {
    const session = await sessionWith('kimi')
    const { events } = chatCut(...['{"pattern"', ':', '"*.txt', '"', '}'].map((piece, at) => call(0, at ? null : 'first', at ? null : 'glob', piece)))
    const added = await turn(session, { events, reset: streamed(dsh, session, '*.txt') }, { think: 'Once more.', calls: [glob] }, { say: 'Done.' })
    assert.deepEqual(replies(added), [['reasoning: Once more.', 'tool-call: glob'], ['text: Done.']])
    assert.deepEqual(['assistant/attempt', 'tool/call'].map((wanted) => added.filter(({ type }) => type === wanted).length), [1, 1])
  })

  await t.test('after Stop, the only account answers the next message', async () => {
    const session = await sessionWith('kimi')
    kimi.reply({ think: 'Half a thought', stall: true })
    await dsh.send(session, 'Go on')
    await streamed(dsh, session, 'Half a thought')
    await dsh.call('session/cancel', { sessionId: session })
    await until(async () => (await dsh.events(session)).some(({ type }) => type === 'turn/end'), 'the cancel')
    assert.deepEqual(replies(await turn(session, { say: 'Here.' })), [['text: Here.']])
  })

  await t.test("a bad ending before any answer is an error with the vendor's word", async () => {
    for (const [provider, reply, word] of [
      ['kimi', { body: '{"error":{"message":"no credit left"}}' }, 'no credit left'],
      ['claude', { events: [{ type: 'message_delta', delta: { stop_reason: 'refusal' } }] }, 'refusal'],
      ['antigravity', { events: [{ response: { promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } } }] }, 'PROHIBITED_CONTENT'],
    ]) {
      // Antigravity asks twice, and the others leave a reply over.
      kimi.forget()
      assert.match(JSON.stringify(endingOf(await turn(await sessionWith(provider), reply, reply))), new RegExp(`"error".*${word}`))
    }
  })

  await t.test("a reply that is only reasoning is replayed, and Kimi's calls go on to Claude", async () => {
    const session = await sessionWith('kimi')
    const withKimisId = { calls: [{ ...glob, id: 'glob:0' }] }
    await turn(session, withKimisId, withKimisId, { think: 'The port is 8443.' })
    await use(session, 'claude')
    assert.deepEqual(replies(await turn(session, { say: 'Hello.' })), [['text: Hello.']])
    const parts = kimi.requests.at(-1).messages.flatMap(({ content }) => content)
    assert.deepEqual(parts.flatMap((part) => part.id ?? part.tool_use_id ?? []), ['glob_0', 'glob_0', 'glob_0_2', 'glob_0_2'])
    assert.ok(parts.some(({ text }) => text === 'The port is 8443.'))
  })
})
