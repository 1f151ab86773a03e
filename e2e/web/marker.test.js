import assert from 'node:assert/strict'
import { test } from 'node:test'
import { until } from '../harness/index.js'
import { longSession } from '../harness/long-session.js'
import { recallFrom } from '../harness/recall.js'
import { storedSession } from '../recall/stored.js'
import { undrawnMarker, withOtherPlugins } from './other-plugins.js'
import { expectRows, launch, message, newContext, openPage, promptSeq, recallHome } from './page.js'

const TURN = ['user', 'assistant-step', 'turn-tail']
const MARKER = 'channel-guard-recall'
const turns = (count) => Array(count).fill(TURN).flat()

test('the marker', async (t) => {
  const home = await recallHome(t)
  const browser = await launch(t)
  const storedId = await storedSession(home)
  const long = await longSession(home, await home.boot(), 70)
  const { dsh } = long

  await t.test('has the kept turns above it after a long recall, with no click', async (t) => {
    await recallFrom(dsh, long.sessionId, long.prompts[4])
    const page = await openPage(await newContext(t, browser), dsh, long.sessionId)
    await expectRows(page, [...turns(4), MARKER])
    const pagesLoaded = await page.evaluate(() => performance.getEntriesByName(new URL('/api/session.history', location).href).length)
    assert.equal(pagesLoaded, 2, 'one request brings all that the first page lacks')
    assert.equal(await page.getByText('Question 10', { exact: true }).count(), 0, 'a recalled message that it brings is not drawn')
    await page.getByText(/^66 turns recalled on /).waitFor()
    await page.getByRole('button', { name: 'Load earlier' }).waitFor({ state: 'detached' })
    assert.equal(await page.getByText('Loading the earlier turns').count(), 0)
  })

  await t.test('needs one click on "Load earlier" when it lies further back', async (t) => {
    for (let turn = 0; turn < 26; turn++) await dsh.send(long.sessionId, `later ${turn}`)
    await until(() => home.kimi.requests.at(-1).messages.at(-1).content === 'later 25', 'the later turns')
    const page = await openPage(await newContext(t, browser), dsh, long.sessionId)
    await page.getByRole('button', { name: 'Load earlier' }).click()
    await expectRows(page, [...turns(4), MARKER, ...turns(26)])
  })

  await t.test('leaves the loading to the user when it fails', async (t) => {
    const page = await openPage(await newContext(t, browser), dsh, long.sessionId)
    let loads = 0
    await page.route('**/api/session.history', (route) => (++loads === 1 ? route.fallback() : route.abort()))
    await page.getByRole('button', { name: 'Load earlier' }).click()
    await page.getByText(/turns recalled on /).waitFor()
    await page.getByText('Loading the earlier turns').waitFor({ state: 'detached' })
    assert.equal(loads, 4)
    await page.unroute('**/api/session.history')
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

    const copies = [[0, turns(3)], [1, [...TURN, MARKER, ...turns(2)]], [1, [...TURN, MARKER, ...turns(2)]]]
    const titles = new Set()
    for (const [at, rows] of copies) {
      const tab = await openPage(context, dsh, id)
      await tab.getByRole('button', { name: 'Open a copy' }).nth(at).click()
      await expectRows(tab, rows)
      titles.add(await until(async () => (await tab.title()).match(/^Copy \(.+\): Test session.*/)?.[0], "the copy's title"))
      await tab.close()
    }
    assert.equal(titles.size, 3, [...titles].join('\n'))
  })

  await t.test('hides the turns of recalls that the first release stored, and opens a copy with them', async (t) => {
    const page = await openPage(await newContext(t, browser), dsh, storedId)
    await expectRows(page, [...TURN, MARKER, ...TURN, MARKER, ...TURN, MARKER])
    for (const kept of ['one', 'four', 'five']) await message(page, kept).waitFor()
    await page.getByText(/^2 turns recalled on /).waitFor()
    assert.equal(await page.getByText('was not sent').count(), 0)
    await page.getByRole('button', { name: 'Open a copy' }).first().click()
    await expectRows(page, turns(3))
    await message(page, 'three').waitFor()
  })

  await t.test('hides its turns even where the host has not drawn it', async (t) => {
    const id = await dsh.newSession()
    await dsh.prompt(id, 'one')
    await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'two')))
    await dsh.prompt(id, 'three')
    const context = await newContext(t, browser)
    await withOtherPlugins(undrawnMarker)(context)
    await expectRows(await openPage(context, dsh, id), turns(2))
  })
})
