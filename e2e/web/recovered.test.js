// Sessions that were recorded with the fault, as the page shows them once the guard is installed.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { DAMAGED_TURNS, installGuard, recordSession } from '../harness/damaged-session.js'
import { createHome, until } from '../harness/index.js'
import { TURN, longSession } from '../harness/long-session.js'
import { notice } from './guard.js'
import { confirm, expectRows, launch, message, newContext, openPage, press } from './page.js'
import { screenshot } from './screenshot.js'

const LIST_FILES = { name: 'glob', arguments: { pattern: '*.txt' } }
const rows = (page, kind) => page.locator(`[data-chat-flow-kind=${kind}]:visible`)
const replies = (page) => rows(page, 'assistant-step')
const notes = (page) => rows(page, 'channel-guard-recovered')
/** The text of each reply, with its line breaks as spaces. A closed thought reads "Think" and its first line. */
const shown = async (page) => (await replies(page).allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim())

test('damaged replies in the page', async (t) => {
  const home = await createHome(t, { guard: false, sidecar: true })
  let dsh = await home.boot()
  const damaged = await recordSession(home, dsh, [...Object.values(DAMAGED_TURNS), ['Thanks', { say: 'You are welcome.' }]])
  const awkward = await recordSession(home, dsh, [
    ['Say it in HTML', { think: 'Plain tags.', say: '<img src=x onerror="throw 1">中文 😀' }],
    ['Two calls', { think: 'Both at once.', calls: [{ ...LIST_FILES, name: '<b>first</b>' }, LIST_FILES] }],
  ])
  const withCall = await recordSession(home, dsh, [['Look', { think: 'Look first.', say: 'Looking.', calls: [LIST_FILES] }]])

  const onlyThought = await recordSession(home, dsh, [['Six times seven?', { think: 'That is 42.' }]])

  const cancelled = await dsh.newSession()
  home.kimi.reply({ think: 'Half a thought', stall: true })
  await dsh.send(cancelled, 'Think')
  await until(async () => (await dsh.events(cancelled)).some(({ data }) => data.chunk?.text === 'Half a thought'), 'the thought')
  await dsh.call('session/cancel', { sessionId: cancelled })
  await until(async () => (await dsh.events(cancelled)).some(({ type }) => type === 'turn/end'), 'the cancel')

  const long = await longSession(home, dsh, 40, { replies: [{ think: 'Hm.', say: ['Answer **', TURN, '**.'] }] })
  const recorded = await long.dsh.events(damaged)
  dsh = await installGuard(home, long.dsh)
  const browser = await launch(t)

  await t.test('are drawn as DSH draws any answer, with a mark, and nothing is written', async (t) => {
    const context = await newContext(t, browser, { viewport: { width: 1280, height: 1500 }, permissions: ['clipboard-read', 'clipboard-write'] })
    const page = await openPage(context, dsh, damaged)
    const [first, rich, late, lost, sound] = await shown(page)
    assert.equal(first, 'Think The user asks about Australia. The capital is Canberra.')
    assert.match(rich, /^Think A small table, and then one line of code\. City People Canberra/)
    assert.deepEqual([late, lost, sound], ['Six. Think The territories do not count.', 'Think I should list the files.', 'You are welcome.'])
    assert.equal(await replies(page).first().locator('strong').innerText(), 'Canberra')
    assert.equal(await replies(page).nth(1).locator('table tr').count(), 3)
    assert.match(await replies(page).nth(1).locator('pre').innerText(), /^cities\.sort/)
    assert.deepEqual(await notes(page).allInnerTexts(), [
      'Answer recovered by Channel Guard',
      'Answer recovered by Channel Guard',
      'Thought separated by Channel Guard',
      'The model called the tool glob here, but the call was lost and never ran.',
    ])
    await screenshot(page, 'recovered')

    const copied = async (at) => {
      await rows(page, 'turn-tail').nth(at).getByRole('button', { name: 'Copy' }).click()
      await rows(page, 'turn-tail').nth(at).getByRole('button', { name: 'Copied' }).waitFor()
      return page.evaluate(() => navigator.clipboard.readText())
    }
    assert.equal(await copied(0), 'The capital is **Canberra**.')
    assert.equal(await copied(2), 'Six.')

    await replies(page).first().getByText('Think', { exact: true }).click()
    await replies(page).first().getByText(/but that is wrong\.$/).waitFor()
    assert.deepEqual((await dsh.events(damaged)).filter(({ type }) => type !== 'session/end-seed'), recorded.filter(({ type }) => type !== 'session/end-seed'))
  })

  await t.test('show the split that the model gets', async (t) => {
    const { sessionId: fork } = await dsh.call('session/fork', { sessionId: withCall })
    home.kimi.reply({ think: 'A sound thought.', say: 'A sound answer.' })
    await dsh.prompt(fork, 'Go on')
    const heard = home.kimi.requests.at(-1).messages.find(({ role }) => role === 'assistant')
    const page = await openPage(await newContext(t, browser), dsh, fork)
    assert.deepEqual(await shown(page), [`Think ${heard.reasoning_content} ${heard.content}`, 'Think A sound thought. A sound answer.'])
    assert.equal(heard.content, 'Looking.')
    assert.equal(await notes(page).count(), 1)
  })

  await t.test('keep markup as text, and name only the call that was lost', async (t) => {
    const page = await openPage(await newContext(t, browser, { locale: 'zh-CN' }), dsh, awkward)
    assert.match((await shown(page))[0], /<img src=x onerror="throw 1">中文 😀$/)
    assert.deepEqual(await notes(page).allInnerTexts(), ['回答已由 Channel Guard 找回', '模型在这里调用了 <b>first</b> 工具，但调用丢失，没有执行。'])
  })

  await t.test('leave a thought that was cancelled as it is', async (t) => {
    const page = await openPage(await newContext(t, browser), dsh, cancelled)
    assert.deepEqual(await shown(page), ['Think Half a thought Stopped'])
    assert.equal(await notes(page).count(), 0)
  })

  await t.test('leave a finished reply that is only a thought under Think, and say where to look', async (t) => {
    const page = await openPage(await newContext(t, browser), dsh, onlyThought)
    assert.deepEqual(await shown(page), ['Think That is 42.'])
    assert.deepEqual(await notes(page).allInnerTexts(), ['The model wrote no separate answer. All that it wrote is in its thought.'])
    await screenshot(page, 'only-a-thought')
  })

  await t.test('in rows that load later', async (t) => {
    const page = await openPage(await newContext(t, browser), dsh, long.sessionId)
    assert.ok(await replies(page).count() < 40)
    await page.getByRole('button', { name: 'Load earlier' }).click()
    await until(async () => await notes(page).count() === 40, 'a mark under every reply')
    assert.deepEqual((await shown(page)).slice(2), Array.from({ length: 38 }, (_, at) => `Think Hm. Answer ${at + 3}.`))
  })

  await t.test('can be branched from, and are hidden with their notes by a recall', async (t) => {
    const page = await openPage(await newContext(t, browser), dsh, damaged)
    await confirm(await press(message(page, 'Compare it'), 'Recall'), 'Recall')
    await expectRows(page, ['user', 'assistant-step', 'channel-guard-recovered', 'turn-tail', 'channel-guard-recall'])

    await rows(page, 'turn-tail').getByRole('button', { name: /branch/i }).click()
    await expectRows(page, ['user', 'assistant-step', 'channel-guard-recovered', 'turn-tail'])
    assert.match((await shown(page))[0], /The capital is Canberra\.$/)
  })

  // DSH remembers the missing feature, so there is a notice from here on.
  await t.test('are left as DSH draws them where it offers no safe way, and the user is told', async (t) => {
    const context = await newContext(t, browser)
    await context.route(/dsh-client-ui-conversation\/client\.js/, async (route) => {
      const source = await (await route.fetch()).text()
      await route.fulfill({ contentType: 'text/javascript', body: source.replace('register(assistantDefinition)', 'register(Object.freeze(assistantDefinition))') })
    })
    const page = await openPage(context, dsh, damaged)
    await notice(page).getByText('Off: showing recovered answers.').waitFor()
    await dsh.printed(/Not available on DSH \S+: showing the recovered answers/)
    assert.deepEqual([(await shown(page))[0], await notes(page).count()], ['Think The user asks about Australia.', 0])
  })

  await t.test('cost no render while a reply streams, and neither do the card and the notice', async (t) => {
    await dsh.command(awkward, '/channel-guard')
    const context = await newContext(t, browser)
    const page = await openPage(context, dsh, awkward)
    const profiler = await context.newCDPSession(page)
    await profiler.send('Profiler.enable')
    await profiler.send('Profiler.startPreciseCoverage', { callCount: true })
    await page.reload()
    await notice(page).waitFor()
    await page.getByText('In this session').waitFor()
    /** The functions of our bundle that have run since this was last asked. */
    async function called() {
      const { result } = await profiler.send('Profiler.takePreciseCoverage')
      const functions = result.filter(({ url }) => url.includes('/dsh-channel-guard/')).flatMap((script) => script.functions)
      return functions.filter(({ ranges }) => ranges[0].count > 0).map(({ functionName }) => functionName)
    }

    const [rest, end] = [Promise.withResolvers(), Promise.withResolvers()]
    home.kimi.reply({ say: ['first word ', rest.promise, ...Array.from({ length: 500 }, (_, at) => `w${at} `), 'last'], stall: end.promise })
    await dsh.send(awkward, 'Stream')
    await page.getByText('first word', { exact: true }).waitFor()
    const ours = ['recoverReply', 'Note', 'InDock', 'Answer']
    const whileOpening = await called()
    assert.deepEqual(ours.filter((name) => whileOpening.includes(name)), ours)
    rest.resolve()
    await page.getByText(/w499 last/).waitFor()
    const whileStreaming = await called()
    end.resolve()
    assert.deepEqual(ours.filter((name) => whileStreaming.includes(name)), [])
  })
})
