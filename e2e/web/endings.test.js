// What the page says of a reply that stopped early, with the real patch between it and the vendor.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { APPLIED } from '../harness/guard.js'
import { createHome } from '../harness/index.js'
import { assertWhole, copiedBy, notes, shownIn } from './guard.js'
import { launch, newContext, openPage } from './page.js'
import { screenshot } from './screenshot.js'

const saying = (content) => ({ choices: [{ delta: { content } }] })
const endingWith = (reason) => ({ choices: [{ delta: {}, finish_reason: reason }] })
const OVERLOADED = { error: { type: 'overloaded_error', message: '<b>Overloaded</b>' } }
const BEST = 'The **best** start.\n\n```js\nlet a\n```'

test('replies that stop early', async (t) => {
  const home = await createHome(t)
  const dsh = await home.boot()
  await dsh.printed(APPLIED)
  const browser = await launch(t)
  const session = await dsh.newSession()
  await dsh.prompt(session, 'Hello')
  const page = await openPage(await newContext(t, browser, { permissions: ['clipboard-read', 'clipboard-write'], viewport: { width: 1200, height: 1500 } }), dsh, session)

  /** Runs a turn, and resolves to its rows once the page has drawn its end. */
  async function turn(prompt, ...replies) {
    home.kimi.reply(...replies)
    const { data } = (await dsh.prompt(session, prompt)).find(({ type }) => type === 'turn/end')
    const rows = page.locator(`[data-chat-turn="${data.turn}"]`)
    await rows.and(page.locator('[data-chat-flow-kind=turn-tail]')).waitFor({ state: 'attached' })
    return rows
  }

  await t.test('keep their answer, with the cause and the next step in place of "token limit"', async () => {
    const rows = await turn('Filtered', { events: [saying('A useful start.'), endingWith('sensitive'), '[DONE]'] })
    const text = (await shownIn(rows)).join(' ')
    assert.match(text, /A useful start\..*This reply stopped early ?The vendor's content filter stopped the reply\. Reword the message/)
    assert.doesNotMatch(text, /token limit/)
    assert.equal(await copiedBy(rows, 'Copy', -1), 'A useful start.')
  })

  await t.test("keep DSH's own row at a real token limit", async () => {
    const rows = await turn('Long', { events: [saying('Long.'), endingWith('length'), '[DONE]'] })
    await rows.getByText('Output token limit reached').waitFor()
    assert.equal(await notes(rows).count(), 0)
  })

  await t.test('leave no note when a retry succeeds', async () => {
    const rows = await turn('Busy', { events: [saying('A lost start'), OVERLOADED] }, { say: 'Whole.' })
    assert.equal(await notes(rows).count(), 0)
  })

  await t.test('offer the best attempt when the retries run out', async () => {
    home.kimi.fallback = () => ({ events: [OVERLOADED] })
    const rows = await turn('Overloaded', { events: [saying('The'), OVERLOADED] }, { events: [saying(BEST), OVERLOADED] })
    await screenshot(page, 'endings')
    assert.equal(await notes(rows).locator('details strong').innerText(), 'best')
    assert.equal(await copiedBy(notes(rows), 'Copy attempt'), BEST)
    assert.match((await shownIn(notes(rows)))[0], /This turn failed ?The vendor is overloaded or has a fault\. Try again shortly.* Reported: <b>Overloaded<\/b>$/)
    assert.equal(await rows.getByText('This turn failed').count(), 1)
  })

  await t.test("leave an error that is not the guard's to DSH", async () => {
    const rows = await turn('Refused', { status: 400 })
    await rows.getByText(/scripted failure/).waitFor()
    assert.equal(await notes(rows).count(), 0)
  })

  await t.test('are explained in Chinese too, from the stored log', async (t) => {
    const context = await newContext(t, browser, { locale: 'zh-CN', colorScheme: 'dark', viewport: { width: 390, height: 1600 } })
    const page = await openPage(context, dsh, session)
    await notes(page).nth(1).waitFor()
    await screenshot(page, 'endings-zh')
    const [kept, failed] = await shownIn(notes(page))
    assert.match(kept, /^回复提前结束 ?服务商的内容过滤中止了回复。请换个说法/)
    assert.match(failed, /^最完整的一次尝试.*本轮运行失败 ?服务商过载或出现故障。请稍后重试/)
    await assertWhole(notes(page).first())
  })
})

test('a call that the live guard stopped is explained', async (t) => {
  const home = await createHome(t, { sidecar: false })
  const dsh = await home.boot({ env: { DSH_CHANNEL_GUARD_BINARY: join(home.dir, 'no such program') } })
  const session = await dsh.newSession()
  home.kimi.reply({ think: 'I should look.', calls: [{ name: 'glob', arguments: { pattern: '*.txt' } }] })
  await dsh.prompt(session, 'Files?')
  const page = await openPage(await newContext(t, await launch(t)), dsh, session)
  await notes(page).waitFor()
  await screenshot(page, 'call-stopped')
  assert.match((await shownIn(notes(page)))[0], /^This (reply stopped early|turn failed) ?Channel Guard did not run the model’s tool call\..* use another model for tools\.$/)
  assert.equal(await page.getByText('token limit').count(), 0)
})
