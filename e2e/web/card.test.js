// The card of /channel-guard, with the real host half and sidecar behind it. guard-states.test.js has its words and layout in every state.
import assert from 'node:assert/strict'
import { rename, rm, writeFile } from 'node:fs/promises'
import { test } from 'node:test'
import { DAMAGED_TURNS, installGuard, recordSession } from '../harness/damaged-session.js'
import { sources } from '../harness/guard.js'
import { createHome, until } from '../harness/index.js'
import { card, copiedBy, headline, notes, notice, runCommand, shownIn } from './guard.js'
import { composer, confirm, launch, message, newContext, openPage, press } from './page.js'
import { screenshot } from './screenshot.js'

const lines = (page, list) => shownIn(card(page).last().getByRole('list', { name: list }).getByRole('listitem'))

test('the card of /channel-guard', async (t) => {
  const home = await createHome(t, { guard: false, sidecar: true })
  const unguarded = await home.boot()
  const session = await recordSession(home, unguarded)
  const original = await sources(home.subscriptionsDir)
  const dsh = await installGuard(home, unguarded)
  const context = await newContext(t, await launch(t), { permissions: ['clipboard-read', 'clipboard-write'] })
  const page = await openPage(context, dsh, session)

  await t.test('gives the state, the providers and what was recovered', async () => {
    await runCommand(page, '/channel-guard STATUS')
    await headline(page, 'Protected')
    await card(page).getByText('In this session').waitFor()
    await screenshot(page, 'card')
    assert.match(await card(page).innerText(), /Subscriptions \d\S+\s+Channel Guard \d/)
    assert.equal((await lines(page, 'Providers'))[0], 'Kimi Protected')
    assert.deepEqual(await lines(page, 'In this session'), ['In this session', 'Answers recovered 3', 'Earlier tool calls found lost 1'])
    assert.equal(await notice(page).count(), 0)
  })

  await t.test('copies a report with no conversation text', async () => {
    const report = await copiedBy(card(page), 'Copy report')
    const state = JSON.parse(report.match(/```json\n(.*)\n```/s)[1])
    assert.deepEqual([state.protection, state.session.answersRecovered], ['protected', 3])
    assert.doesNotMatch(report, /Canberra|Australia|glob|Test session/)
  })

  await t.test('turns the guard off and on, at once', async () => {
    await card(page).getByRole('button', { name: 'Turn off' }).click()
    await headline(page, 'Turned off')
    assert.deepEqual(await sources(home.subscriptionsDir), original)
    // The new state may be pushed before the button has its answer.
    await card(page).getByRole('button', { name: 'Turn on' }).waitFor()
    assert.equal(await page.evaluate(() => document.activeElement.textContent), 'Turn on')

    // A reply that is damaged while the page is open is recovered as soon as it ends.
    home.kimi.reply({ think: 'A new thought.', say: 'A **new** answer.' })
    await dsh.prompt(session, 'Again')
    await page.locator('strong', { hasText: /^new$/ }).waitFor()
    await notes(page).nth(4).waitFor()
    await card(page).getByText('4', { exact: true }).waitFor()

    await card(page).getByRole('button', { name: 'Turn on' }).click()
    await headline(page, 'Protected')
    home.kimi.reply(DAMAGED_TURNS.lostCall[1], { say: 'The call ran.' })
    await dsh.prompt(session, 'Files?')
    await page.getByText('The call ran.').waitFor()
  })

  await t.test('comes into view each time, counts no recalled turn, and is open only once after a reload', async () => {
    await confirm(await press(message(page, 'Compare it'), 'Recall'), 'Recall')
    await runCommand(page, '/channel-guard Restore')
    await headline(page, 'Turned off')
    await message(page, 'capital of Australia').scrollIntoViewIfNeeded()
    await runCommand(page, '/channel-guard --force')
    await page.getByText('That is not one of the command’s words.').waitFor()
    const last = card(page).last()
    await last.getByText('In this session').waitFor()
    assert.deepEqual((await lines(page, 'In this session')).slice(1), ['Answers recovered 1'])
    const isAboveComposer = (element) => element.getBoundingClientRect().bottom <= document.querySelector('[data-composer-input]').getBoundingClientRect().top
    await until(() => last.evaluate(isAboveComposer), 'the whole card to be in view')

    await page.reload()
    await last.getByText('In this session').waitFor()
    await screenshot(page, 'card-twice')
    assert.equal(await card(page).count(), 1)
    await page.getByRole('button', { name: 'Show the current state' }).click()
    assert.equal(await card(page).count(), 2)
  })

  await t.test("needs one Enter, though DSH's menu is open, and still takes a word after a space", async (t) => {
    const session = await dsh.newSession()
    await dsh.prompt(session, 'Hello')
    const page = await openPage(context, dsh, session)
    t.after(() => page.close())
    await composer(page).pressSequentially('/channel-guard')
    await page.getByRole('option', { name: /channel-guard/ }).waitFor()
    await composer(page).press('Enter')
    await headline(page, 'Turned off')
    await until(() => composer(page).evaluate((field) => field.textContent === '' && field === document.activeElement), 'an empty composer with the focus')

    await composer(page).pressSequentially('/channel-guard on')
    await composer(page).press('Enter')
    await headline(page, 'Protected')
    assert.deepEqual(await page.locator('.dcg-command > .dcg-marker').allInnerTexts(), ['/channel-guard', '/channel-guard on'])
  })

  await t.test('stays on show when the turn in which it was asked for is folded', async (t) => {
    const session = await dsh.newSession()
    const end = Promise.withResolvers()
    home.kimi.reply({ ...DAMAGED_TURNS.lostCall[1], stall: end.promise }, { think: 'None.', say: 'No files.' })
    const asked = home.kimi.requests.length
    const turn = dsh.prompt(session, 'Files?')
    await until(() => home.kimi.requests.length > asked, 'the request')
    await dsh.command(session, '/channel-guard')
    end.resolve()
    await turn
    await dsh.prompt(session, 'Thanks')

    const page = await openPage(context, dsh, session)
    t.after(() => page.close())
    await page.locator('[data-turn-process="1"][aria-expanded=false]').waitFor()
    await headline(page, 'Protected')
    await screenshot(page, 'card-in-a-folded-turn')
  })

  await t.test('does not hold a command that once failed against the present state', async (t) => {
    const session = await dsh.newSession()
    // A file in place of the state directory makes the command fail.
    await rename(home.stateDir, `${home.stateDir}.aside`)
    await writeFile(home.stateDir, '')
    assert.equal((await dsh.command(session, '/channel-guard restore')).kind, 'error')
    await rm(home.stateDir)
    await rename(`${home.stateDir}.aside`, home.stateDir)
    await dsh.api('channel-guard.apply')

    const page = await openPage(context, dsh, session)
    t.after(() => page.close())
    await headline(page, 'Protected')
    await page.getByText('The command failed when it was run.').click()
    await screenshot(page, 'card-after-a-failed-command')
    assert.equal(await page.locator('.dcg-problem').count(), 0)
  })

  await t.test('answers in a session with no turns, and says so when DSH is gone', async () => {
    const empty = await dsh.newSession()
    await dsh.command(empty, '/channel-guard apply')
    const page = await openPage(context, dsh, empty)
    await headline(page, 'Protected')
    await card(page).getByText('No reply has needed repair.').waitFor()

    await context.route('**/channel-guard.restore', (route) => route.abort())
    await card(page).getByRole('button', { name: 'Turn off' }).click()
    await card(page).getByRole('alert').getByText('That did not work.').waitFor()
    await dsh.api('channel-guard.restore')
    await headline(page, 'Turned off')
    assert.equal(await card(page).getByRole('alert').count(), 0)

    await dsh.stop()
    await headline(page, 'Not answering')
  })
})
