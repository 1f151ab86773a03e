// Sessions that were recorded with the fault, as the page shows them once the guard is installed.
import assert from 'node:assert/strict'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { test } from 'node:test'
import { installGuard, recordSession } from '../harness/damaged-session.js'
import { createHome, until } from '../harness/index.js'
import { TURN, longSession } from '../harness/long-session.js'
import { storeSessions } from '../stored/index.js'
import { copiedBy, notes, notice, shownIn } from './guard.js'
import { confirm, launch, message, newContext, openPage, press, rewriteScript } from './page.js'
import { screenshot } from './screenshot.js'

const LIST_FILES = { name: 'glob', arguments: { pattern: '*.txt' } }
const TURNS = 40
const rows = (page, kind) => page.locator(`[data-chat-flow-kind=${kind}]:visible`)
const answers = (page) => page.locator('[data-chat-group-part=response]:visible')

/** Unfolds every turn and every thought, and returns the text of the thoughts. */
async function thoughts(page) {
  for (const within of ['[data-chat-flow-kind=turn-process]', '[data-chat-group-key]']) {
    const folded = page.locator(`${within} [aria-expanded=false]:not(:disabled):visible`)
    while (await folded.count() > 0) await folded.first().click()
  }
  return (await shownIn(page.locator('[data-chat-group-part=reasoning]:visible'))).map((text) => text.replace(/^Think /, ''))
}

test('damaged replies in the page', async (t) => {
  const home = await createHome(t, { guard: false, sidecar: true })
  const stored = await storeSessions(home)
  let dsh = await home.boot()
  const damaged = await recordSession(home, dsh)
  const awkward = await recordSession(home, dsh, [
    ['Say it in HTML', { think: 'Plain tags.', say: '<img src=x onerror="throw 1">中文 😀' }],
    ['Two calls', { think: 'Both at once.', calls: [{ ...LIST_FILES, name: '<b>first</b>' }, LIST_FILES] }],
  ])
  const withCall = await recordSession(home, dsh, [['Look', { think: 'Look first.', say: 'Looking.', calls: [LIST_FILES] }]])
  const looping = await recordSession(home, dsh, [['Go on and on', { think: 'Hm.', say: ['A good start.', ...Array(40).fill(' again')] }]])
  const onlyThought = await recordSession(home, dsh, [['Six times seven?', { think: 'That is 42.' }]])
  const long = await longSession(home, dsh, TURNS, { replies: [{ think: 'Hm.', say: ['Answer **', TURN, '**.'] }] })
  dsh = long.dsh

  const browser = await launch(t)
  const context = await newContext(t, browser, { viewport: { width: 1280, height: 1500 }, permissions: ['clipboard-read', 'clipboard-write'] })
  async function open(t, sessionId, within = context) {
    const page = await openPage(within, dsh, sessionId)
    t.after(() => page.close())
    return page
  }

  const cancelled = await dsh.newSession()
  // Subscriptions holds back the first few pieces.
  home.kimi.reply({ think: [...'Half a thought'], stall: true })
  await dsh.send(cancelled, 'Think')
  const watching = await openPage(context, dsh, cancelled)
  await watching.getByText('Half a thought').first().waitFor({ state: 'attached' })
  await watching.close()
  await dsh.call('session/cancel', { sessionId: cancelled })
  await until(async () => (await dsh.events(cancelled)).some(({ type }) => type === 'turn/end'), 'the cancel')
  // Without the patch, a cancel rests the account.
  await rm(join(home.env.DSH_HOME, 'subscriptions-rests.json'), { force: true })

  const recorded = await dsh.events(damaged)
  dsh = await installGuard(home, dsh)

  for (const [how, sessionId] of Object.entries({ 'stored by this DSH': damaged, 'migrated from DSH 0.1.0': stored.damaged })) {
    await t.test(`are drawn as DSH draws any answer, with a mark, when ${how}`, async (t) => {
      const page = await open(t, sessionId)
      await notes(page).nth(3).waitFor()
      await screenshot(page, `recovered-${how.split(' ')[0]}`)
      const [first, rich, late] = await shownIn(answers(page))
      assert.deepEqual([first, late], ['The capital is Canberra.', 'Six.'])
      assert.match(rich, /^City People Canberra/)
      assert.equal(await answers(page).first().locator('strong').innerText(), 'Canberra')
      assert.equal(await answers(page).nth(1).locator('table tr').count(), 3)
      assert.match(await answers(page).nth(1).locator('pre').innerText(), /^cities\.sort/)
      assert.deepEqual(await shownIn(notes(page)), [
        'Answer recovered by Channel Guard',
        'Answer recovered by Channel Guard',
        'Thought separated by Channel Guard',
        'The model called the tool glob in this turn, but the call was lost and never ran.',
      ])
      const [fold, note] = [await rows(page, 'turn-process').nth(3).boundingBox(), await notes(page).nth(3).boundingBox()]
      assert.ok(note.y >= fold.y + fold.height, 'the note is clear of the row that folds its turn')

      assert.equal(await copiedBy(rows(page, 'turn-tail').nth(0), 'Copy'), 'The capital is **Canberra**.')
      assert.equal(await copiedBy(rows(page, 'turn-tail').nth(2), 'Copy'), 'Six.')
      assert.deepEqual(await thoughts(page), [
        'The user asks about Australia. Many would say Sydney, but that is wrong.',
        'A small table, and then one line of code.',
        'The territories do not count.',
        'I should list the files.',
      ])
    })
  }

  await t.test('are shown without anything being written', async () => {
    const written = (events) => events.filter(({ type }) => type !== 'session/end-seed')
    assert.deepEqual(written(await dsh.events(damaged)), written(recorded))
  })

  await t.test('show the split that the model gets', async (t) => {
    const { sessionId: fork } = await dsh.call('session/fork', { sessionId: withCall })
    home.kimi.reply({ think: 'A sound thought.', say: 'A sound answer.' })
    await dsh.prompt(fork, 'Go on')
    const heard = home.kimi.requests.at(-1).messages.find(({ role }) => role === 'assistant')
    const page = await open(t, fork)
    assert.deepEqual(await thoughts(page), [heard.reasoning_content, 'A sound thought.'])
    assert.deepEqual(await shownIn(answers(page)), [heard.content, 'A sound answer.'])
    assert.equal(heard.content, 'Looking.')
    assert.equal(await notes(page).count(), 1)
  })

  await t.test('keep markup as text, and name only the call that was lost', async (t) => {
    const page = await open(t, awkward, await newContext(t, browser, { locale: 'zh-CN' }))
    assert.equal((await shownIn(answers(page)))[0], '<img src=x onerror="throw 1">中文 😀')
    assert.deepEqual(await shownIn(notes(page)), ['回答已由 Channel Guard 找回', '模型在本轮调用了 <b>first</b> 工具，但调用丢失，没有执行。'])
  })

  await t.test("say that the rest is missing where Subscriptions' loop detector cut one", async (t) => {
    const page = await open(t, looping)
    await screenshot(page, 'loop-detector')
    assert.match((await shownIn(answers(page)))[0], /^A good start\. again/)
    assert.match((await shownIn(notes(page)))[0], /This reply stopped early ?Subscriptions took it for a runaway loop and cut it off, so the rest is missing\./)
  })

  await t.test('leave a thought that was cancelled as it is', async (t) => {
    const page = await open(t, cancelled)
    assert.match((await thoughts(page)).join(), /^Half a thought/)
    assert.deepEqual([await answers(page).count(), await notes(page).count()], [0, 0])
  })

  await t.test('leave a finished reply that is only a thought under Think, and say where to look', async (t) => {
    const page = await open(t, onlyThought)
    assert.deepEqual(await shownIn(notes(page)), ['The model wrote no separate answer. All that it wrote is in its thought.'])
    await screenshot(page, 'only-a-thought')
    assert.deepEqual([await thoughts(page), await answers(page).count()], [['That is 42.'], 0])
  })

  await t.test('in rows that load later', async (t) => {
    const page = await open(t, long.sessionId)
    assert.ok(await answers(page).count() < TURNS)
    await page.getByRole('button', { name: 'Load earlier' }).click()
    await until(async () => await notes(page).count() === TURNS, 'a mark under every reply')
    assert.deepEqual((await shownIn(answers(page))).slice(2), Array.from({ length: TURNS - 2 }, (_, at) => `Answer ${at + 3}.`))
  })

  await t.test('can be branched from, and are hidden with their notes by a recall', async (t) => {
    const page = await open(t, damaged)
    await confirm(await press(message(page, 'Compare it'), 'Recall'), 'Recall')
    await until(async () => await notes(page).count() === 1, 'only the first note')

    await rows(page, 'turn-tail').getByRole('button', { name: /branch/i }).click()
    await page.locator('[data-chat-flow-kind=channel-guard-recall]').waitFor({ state: 'detached' })
    await notes(page).waitFor()
    assert.deepEqual(await shownIn(answers(page)), ['The capital is Canberra.'])
  })

  // DSH remembers the missing feature, so there is a notice from here on.
  await t.test('are left as DSH draws them where it offers no safe way, and the user is told', async (t) => {
    const context = await newContext(t, browser)
    await rewriteScript(context, 'dsh-client-ui-conversation', (source) => source.replace('this.resolve(definition)', 'Object.freeze($&)'))
    const page = await open(t, stored.damaged, context)
    await notice(page).getByText(/Off: .*showing recovered answers/).waitFor()
    await dsh.printed(/Not available on DSH \S+: showing (the )?recovered answers/)
    assert.deepEqual([await page.getByText('The capital is').filter({ visible: true }).count(), await notes(page).filter({ hasText: 'Channel Guard' }).count()], [0, 0])
  })
})
