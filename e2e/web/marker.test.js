import assert from 'node:assert/strict'
import { test } from 'node:test'
import { until } from '../harness/index.js'
import { longSession } from '../harness/long-session.js'
import { recallFrom } from '../harness/recall.js'
import { calling, sessionWith } from '../recall/helpers.js'
import { storedSession } from '../recall/stored.js'
import { storeSessions } from '../stored/index.js'
import { undrawnMarker, withOtherPlugins } from './other-plugins.js'
import { launch, message, newContext, openPage, promptSeq, recallHome } from './page.js'
import { MARKER, expectChat } from './recall-helpers.js'

const turns = (...prompts) => prompts.flatMap((prompt) => [prompt, 'OK'])
const FIRST_FOUR = ['Question {turn}', 'Answer {turn}.', 'Question {turn}', 'Answer {turn}.', 'Question 3', 'Answer 3.', 'Question 4', 'Answer 4.']
const LATER = Array.from({ length: 26 }, (_, turn) => `later ${turn}`)

test('the marker', async (t) => {
  const home = await recallHome(t)
  const browser = await launch(t)
  const storedId = await storedSession(home)
  const migrated = await storeSessions(home)
  const long = await longSession(home, await home.boot(), 70)
  const { dsh } = long

  await t.test('has the kept turns above it after a long recall, with no click', async (t) => {
    await recallFrom(dsh, long.sessionId, long.prompts[4])
    const page = await openPage(await newContext(t, browser), dsh, long.sessionId)
    await expectChat(page, [...FIRST_FOUR, MARKER])
    assert.equal(await page.getByText('Question 10', { exact: true }).count(), 0, 'a recalled message that it brings is not drawn')
    await page.getByText(/^66 turns recalled on /).waitFor()
    await page.getByRole('button', { name: 'Load earlier' }).waitFor({ state: 'detached' })
  })

  await t.test('has the kept turn above it after a recall of two turns of 30 calls each', async (t) => {
    const [id] = await sessionWith(dsh, 'one')
    const seqs = []
    for (const text of ['two', 'three']) {
      for (let call = 0; call < 30; call++) home.kimi.reply(calling('todo_write', { todos: [{ content: `step ${call}`, status: 'pending' }] }))
      seqs.push(promptSeq(await dsh.prompt(id, text)))
    }
    await recallFrom(dsh, id, seqs[0])
    await expectChat(await openPage(await newContext(t, browser), dsh, id), [...turns('one'), MARKER])
  })

  await t.test('needs one click on "Load earlier" when it lies further back', async (t) => {
    for (const text of LATER) await dsh.send(long.sessionId, text)
    await until(() => JSON.stringify(home.kimi.requests.at(-1).messages).includes('later 25'), 'the later turns')
    const page = await openPage(await newContext(t, browser), dsh, long.sessionId)
    await page.getByRole('button', { name: 'Load earlier' }).click()
    await expectChat(page, [...FIRST_FOUR, MARKER, ...turns(...LATER)])
  })

  await t.test('leaves the loading to the user when it fails', async (t) => {
    const page = await openPage(await newContext(t, browser), dsh, long.sessionId)
    let loads = 0
    await page.route('**/api/session/page', (route) => (++loads === 2 ? route.abort() : route.fallback()))
    await page.getByRole('button', { name: 'Load earlier' }).click()
    await page.getByText(/turns recalled on /).waitFor()
    await until(() => loads === 2, "the marker's own load")
    await page.getByRole('button', { name: 'Load earlier' }).click()
    await message(page, 'Question 4').waitFor()
  })

  await t.test('says how many turns and when, and gives each copy its own title', async (t) => {
    const id = await dsh.newSession()
    const prompt = async (text) => promptSeq(await dsh.prompt(id, text))
    await prompt('one')
    const two = await prompt('two')
    await prompt('three')
    await recallFrom(dsh, id, two)
    await prompt('four')
    await recallFrom(dsh, id, await prompt('five'))

    const context = await newContext(t, browser, { timezoneId: 'UTC' })
    const page = await openPage(context, dsh, id)
    const clocks = (await dsh.events(id)).filter(({ surfaceOp }) => surfaceOp?.op).map(({ time }) => new Date(time).toISOString().slice(11, 16))
    await page.getByText(new RegExp(`^2 turns recalled on \\w+ \\d+, ${clocks[0]}$`)).waitFor()
    await page.getByText(new RegExp(`^1 turn recalled on \\w+ \\d+, ${clocks[1]}$`)).waitFor()

    const copies = [[0, turns('one', 'two', 'three')], [1, [...turns('one'), MARKER, ...turns('four', 'five')]]]
    const titles = new Set()
    for (const [at, rows] of copies) {
      const tab = await openPage(context, dsh, id)
      await tab.getByRole('button', { name: 'Open a copy' }).nth(at).click()
      await expectChat(tab, rows)
      titles.add(await until(async () => (await tab.title()).match(/^Copy \d+: Test session/)?.[0], "the copy's title"))
      await tab.close()
    }
    assert.equal(titles.size, 2, [...titles].join('\n'))
  })

  await t.test('hides the turns of recalls that the first release stored, and opens a copy with them', async (t) => {
    const page = await openPage(await newContext(t, browser), dsh, storedId)
    await expectChat(page, [...turns('one'), MARKER, ...turns('four'), MARKER, ...turns('five'), MARKER])
    await page.getByText(/^2 turns recalled on /).waitFor()
    assert.equal(await page.getByText('was not sent').count(), 0)
    await page.getByRole('button', { name: 'Open a copy' }).first().click()
    await expectChat(page, turns('one', 'two', 'three'))
  })

  await t.test('is the same in the sessions, copies and branches that release 0.2 stored', async (t) => {
    const context = await newContext(t, browser)
    const upToFour = [...turns('one'), MARKER, 'four', 'Noted.', MARKER]
    for (const [name, rows] of Object.entries({
      recalls: upToFour,
      copy: [...upToFour, ...turns('six')],
      branchAtEnd: [...upToFour, ...turns('in the branch')],
      branchBeforeSecret: turns('one'),
      branchAtSecret: [...turns('one'), MARKER],
      edited: [...turns('one'), MARKER, ...turns('two')],
    })) {
      const page = await openPage(context, dsh, migrated[name])
      await expectChat(page, rows)
      await page.getByText('SECRET').first().waitFor({ state: 'detached' })
      await page.close()
    }
  })

  await t.test('hides its turns even where the host has not drawn it', async (t) => {
    const id = await dsh.newSession()
    await dsh.prompt(id, 'one')
    await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'two')))
    await dsh.prompt(id, 'three')
    const context = await newContext(t, browser)
    await withOtherPlugins(undrawnMarker)(context)
    await expectChat(await openPage(context, dsh, id), turns('one', 'three'))
  })
})
