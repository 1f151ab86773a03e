// A session that was recorded with the fault replays rightly once the guard is installed.
import assert from 'node:assert/strict'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { test } from 'node:test'
import { DAMAGED_TURNS } from './harness/damaged-session.js'
import { replies } from './harness/guard.js'
import { checkout, createHome, until } from './harness/index.js'
import { storeSessions } from './stored/index.js'

const glob = { name: 'glob', arguments: { pattern: '*.txt' } }
const history = (home) => home.kimi.requests.at(-1).messages
  .filter(({ role }) => role === 'assistant')
  .map((turn) => [turn.reasoning_content, turn.content ?? null, turn.tool_calls?.length ?? 0])

test('damaged turns are healed after a restart, in a fork and after a migration, and nothing is written for it', async (t) => {
  const home = await createHome(t, { guard: false, sidecar: true })
  await home.plugin('add', await home.pack(join(checkout, 'e2e/provider')))
  const stored = await storeSessions(home)
  let dsh = await home.boot()
  const session = await dsh.newSession()
  await dsh.call('session/selectModel', { sessionId: session, provider: 'kimi', model: 'kimi-vision' })
  const ask = async (reply) => {
    home.kimi.reply(reply)
    return replies(await dsh.prompt(session, 'Go on'))[0]
  }

  assert.deepEqual(await ask({ think: ['Count ', 'pears.'], say: ['Si', 'x.'] }), ['reasoning: Count pears.Six.'])
  assert.deepEqual(await ask({ say: 'Seven.', thinkLate: 'Or eight?' }), ['text: Seven.Or eight?'])
  assert.deepEqual(await ask({ think: 'Swallowed.', calls: [glob] }), ['reasoning: Swallowed.'])
  home.kimi.reply({ think: 'Half a thought', stall: true })
  await dsh.send(session, 'Go on')
  await dsh.printed(/thought Half a thought/)
  await dsh.call('session/cancel', { sessionId: session })
  await until(async () => (await dsh.events(session)).at(-1).type === 'turn/end', 'the cancel')
  assert.ok((await dsh.events(session)).some(({ data }) => data.interrupted))
  // Subscriptions rests the account after a cancel.
  await rm(join(home.env.DSH_HOME, 'subscriptions-rests.json'), { force: true })
  // Last, because Kimi refuses every unpatched request that follows a call.
  assert.deepEqual(await ask({ think: 'Look first.', say: 'Looking.', calls: [glob] }), ['reasoning: Look first.Looking.', 'tool-call: glob'])
  assert.equal(home.kimi.requests.at(-1).status, 400)
  const recorded = await dsh.events(session)

  await dsh.stop()
  await home.plugin('add', await home.pack(checkout))
  dsh = await home.boot()

  const healed = [['Count pears.', 'Six.', 0], ['Or eight?', 'Seven.', 0], ['Look first.', 'Looking.', 1]]
  await ask({ think: 'Fine.', say: 'Done.' })
  assert.deepEqual(history(home), healed)
  const first = home.kimi.requests.at(-1).messages
  await ask({ say: 'Again.' })
  assert.equal(JSON.stringify(home.kimi.requests.at(-1).messages.slice(0, first.length)), JSON.stringify(first))

  const events = await dsh.events(session)
  assert.deepEqual(events.slice(0, recorded.length), recorded)
  assert.doesNotMatch(JSON.stringify(events.slice(recorded.length)), /plugin:dsh-channel-guard|Six\./)

  const { sessionId: fork } = await dsh.call('session/fork', { sessionId: session })
  await dsh.prompt(fork, 'And here?')
  assert.deepEqual(history(home).slice(0, 3), healed)

  await dsh.prompt(stored.damaged, 'And in a log that DSH 0.1.0 wrote?')
  const { answerInThought, richAnswerInThought, thoughtInAnswer } = DAMAGED_TURNS
  const asSaid = ([, { think, thinkLate, say }]) => [[think ?? thinkLate].flat().join(''), [say].flat().join(''), 0]
  assert.deepEqual(history(home), [answerInThought, richAnswerInThought, thoughtInAnswer].map(asSaid))

  await dsh.stop()
  await home.plugin('remove', 'dsh-channel-guard')
  dsh = await home.boot()
  await ask({ say: 'Bye.' })
  assert.deepEqual(history(home).slice(0, 5).map(([, answer]) => answer), ['Count pears.Six.', 'Seven.Or eight?', 'Swallowed.', 'Half a thought', null])
})
