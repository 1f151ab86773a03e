import assert from 'node:assert/strict'
import { test } from 'node:test'
import { recallFrom } from '../harness/recall.js'
import { launch, newContext, openPage, promptSeq, recallHome } from './page.js'

test('a streamed token renders nothing of ours', async (t) => {
  const home = await recallHome(t)
  const dsh = await home.boot()
  const id = await dsh.newSession()
  await dsh.prompt(id, 'one')
  await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'two')))

  const context = await newContext(t, await launch(t))
  const page = await openPage(context, dsh, id)
  const profiler = await context.newCDPSession(page)
  await profiler.send('Profiler.enable')
  await profiler.send('Profiler.startPreciseCoverage', { callCount: true })
  await page.reload()

  /** How often each function of our bundle has run since this was last asked. */
  async function calls() {
    const { result } = await profiler.send('Profiler.takePreciseCoverage')
    const functions = result.filter(({ url }) => url.includes('/dsh-channel-guard/')).flatMap((script) => script.functions)
    return functions.map(({ functionName, ranges }) => [functionName, ranges[0].count]).filter(([, count]) => count > 0)
  }

  // The first word makes the reply's row, and the others only change it. They differ, or Subscriptions would cut the reply.
  const [rest, end] = [Promise.withResolvers(), Promise.withResolvers()]
  home.kimi.reply({ say: ['first ', rest.promise, ...Array.from({ length: 2000 }, (_, at) => `word${at} `), 'last'], stall: end.promise })
  await dsh.send(id, 'three')
  await page.getByText('first', { exact: true }).waitFor()
  assert((await calls()).some(([name]) => name === 'Curtain'), 'the profiler sees our bundle')
  rest.resolve()
  await page.getByText(/word1999 last/).waitFor()
  const streamed = await calls()
  end.resolve()

  t.diagnostic(`calls during 2,001 tokens: ${JSON.stringify(streamed)}`)
  // This host offers every event to every kind of row, and runs every selector once a frame. Both are one comparison.
  const perToken = streamed.filter(([name, count]) => name && count > 2000).map(([name]) => name)
  assert.deepEqual(perToken.sort(), ['match'])
  assert.deepEqual(streamed.filter(([name]) => /^[A-Z]|hiddenRows/.test(name)), [], 'no component ran')
})
