import assert from 'node:assert/strict'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { test } from 'node:test'
import { DAMAGED_TURNS, installGuard, recordSession } from '../harness/damaged-session.js'
import { checkout, createHome } from '../harness/index.js'
import { recallFrom } from '../harness/recall.js'
import { notice } from './guard.js'
import { launch, newContext, openPage, promptSeq } from './page.js'

/** Reloads the page under the profiler. Resolves to a function that gives how often each function of ours has run since it was last called. */
async function countCalls(page) {
  const bundle = (await readFile(join(checkout, 'plugin/client.js'), 'utf8')).trim()
  const devtools = await page.context().newCDPSession(page)
  await devtools.send('Profiler.enable')
  await devtools.send('Profiler.startPreciseCoverage', { callCount: true })
  await page.reload()
  return async () => {
    const { result } = await devtools.send('Profiler.takePreciseCoverage')
    const script = result.find(({ url }) => url.includes('dsh-channel-guard'))
    // DSH serves the bundles of many plugins as one script.
    const start = (await (await page.request.get(script.url)).text()).indexOf(bundle)
    assert.notEqual(start, -1)
    const isOurs = ({ startOffset, count }) => count > 0 && startOffset >= start && startOffset < start + bundle.length
    return script.functions.filter(({ ranges }) => isOurs(ranges[0])).map(({ functionName, ranges }) => [functionName, ranges[0].count])
  }
}

test('a streamed token renders nothing of ours, with a marker, a note, the card and the notice on show', async (t) => {
  const home = await createHome(t, { guard: false, sidecar: true })
  const unguarded = await home.boot()
  const id = await recordSession(home, unguarded, [DAMAGED_TURNS.answerInThought])
  const dsh = await installGuard(home, unguarded)
  await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'two')))
  await dsh.command(id, '/channel-guard')
  await dsh.api('channel-guard.missing-guard', { missing: [{ feature: 'healing', need: 'a reason for a notice' }] })

  const page = await openPage(await newContext(t, await launch(t)), dsh, id)
  const calls = await countCalls(page)
  await notice(page).waitFor()
  await page.getByText('In this session').waitFor()

  // The first word makes the reply's row, and the others only change it. They differ, or Subscriptions would cut the reply.
  const [rest, end] = [Promise.withResolvers(), Promise.withResolvers()]
  home.kimi.reply({ say: ['first ', rest.promise, ...Array.from({ length: 300 }, (_, at) => `word${at} `), 'last'], stall: end.promise })
  const counted = page.waitForResponse((response) => response.url().endsWith('channel-guard.status') && response.request().postData().includes(id))
  await dsh.send(id, 'three')
  await page.getByText('first', { exact: true }).waitFor()
  await (await counted).finished()
  const components = ['Marker', 'Notes', 'Card', 'Notice']
  const whileOpening = (await calls()).map(([name]) => name)
  assert.deepEqual(components.filter((name) => whileOpening.includes(name)), components)

  rest.resolve()
  await page.getByText(/word299 last/).waitFor()
  const streamed = await calls()
  end.resolve()

  t.diagnostic(`calls during 301 tokens: ${JSON.stringify(streamed)}`)
  // DSH runs every selector for each token. Those have no name, and are one comparison each, as is the turn rail's `getSnapshot`.
  assert.deepEqual(streamed.filter(([name, count]) => name && name !== 'getSnapshot' && count > 300), [])
  assert.deepEqual(streamed.filter(([name]) => /^[A-Z]|recalledKeys|keptTurns|recoverReply/.test(name)), [], 'no component ran')
})
