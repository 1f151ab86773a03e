// Never worse than no guard. The same seeded sessions are played in the real DSH, with no guard and with each state of ours.
//
// SEEDS=FIRST-LAST picks other sessions, and a single seed also prints its turns. SUBSCRIPTIONS_DIR names a package to use in
// place of the stand-in, whose entry must register the same providers.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { standIn } from '../harness/patched.js'
import { compare } from './rules.js'
import { scriptFor } from './scripts.js'
import { NO_GUARD, play, STATES } from './states.js'

const { SEEDS = '1-44', SUBSCRIPTIONS_DIR = standIn } = process.env
const [first, last = first] = SEEDS.split('-').map(Number)
const scripts = Array.from({ length: last - first + 1 }, (_, at) => scriptFor(first + at))

test('no state of the guard is worse than none', { concurrency: 2 }, async (t) => {
  const playedBare = play(t, SUBSCRIPTIONS_DIR, NO_GUARD, scripts)

  const seesHarm = t.test('with no guard, the sessions meet each kind of harm', { skip: scripts.length < 44 }, async () => {
    const sessions = await playedBare
    const turns = sessions.flatMap((session) => session.turns)
    assert.ok(turns.some(({ replies }) => replies.some((block) => /^reasoning: .*word-/.test(block))), 'an answer is hidden')
    assert.ok(turns.some(({ ran }) => ran.length > 0), 'a call runs')
    assert.ok(turns.some(({ requests }) => requests.some(({ refusal }) => refusal)), 'a request is refused')
    assert.ok(turns.some(({ restMinutes }) => restMinutes[0] > 0), 'an account rests')
    assert.ok(sessions.some(({ loadError }) => /repeats advertised tool call/.test(loadError)), 'a log cannot be loaded')
  })

  const comparisons = STATES.map((state) => t.test(state.name, async (t) => {
    const [bare, ours] = await Promise.all([playedBare, play(t, SUBSCRIPTIONS_DIR, state, scripts)])
    if (scripts.length === 1) console.dir({ script: scripts[0], bare: bare[0], [state.name]: ours[0] }, { depth: null })

    const breaches = scripts.flatMap((script, at) => compare(script, bare[at], ours[at], state))
    const { unintended = [], ...intended } = Object.groupBy(breaches, ({ exception }) => exception ?? 'unintended')
    for (const [exception, allowed] of Object.entries(intended)) t.diagnostic(`${allowed.length} times: ${exception}`)
    assert.deepEqual(unintended.map(({ seed, turn, rule, detail }) => `seed ${seed}, turn ${turn}: ${rule}: ${detail}`), [])
  }))
  await Promise.all([seesHarm, ...comparisons])
})
