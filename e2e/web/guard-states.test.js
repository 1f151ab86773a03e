// The card and the notice in every state, language and width. One DSH serves the page, and the test stands in for its status.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { createHome } from '../harness/index.js'
import { PROTECTED, STATES } from './guard-states.js'
import { assertCoversNothing, assertWhole, badge, card, fakeStatus, notice, openPlugin, runCommand } from './guard.js'
import { launch, newContext, openPage } from './page.js'
import { screenshot } from './screenshot.js'

const VIEWS = [
  { locale: 'en-US', viewport: { width: 1280, height: 900 }, colorScheme: 'light' },
  { locale: 'zh-CN', viewport: { width: 1280, height: 900 }, colorScheme: 'dark' },
  { locale: 'en-US', viewport: { width: 390, height: 664 }, colorScheme: 'dark' },
  { locale: 'zh-CN', viewport: { width: 390, height: 664 }, colorScheme: 'light' },
]

/** The names that stay in Latin letters on a Chinese page. */
const NAMES = /dsh plugin .*|@goodandready\S*|dsh-kimi-channel-guard|DSH_CHANNEL_GUARD_BINARY|Channel Guard|Subscriptions|DSH|Kimi|GLM|Qwen|Copilot|Chat|Claude|Gemini|Antigravity|Codex|Grok|Node\.js|\bGo\b/g

const stateNamed = (name) => STATES.find((it) => it.name === name).state

test('every state of the guard', async (t) => {
  const home = await createHome(t)
  await home.plugin('add', await home.pack(join(import.meta.dirname, 'announcer')))
  const dsh = await home.boot()
  const browser = await launch(t)

  await t.test('before a workspace is chosen, the notice covers nothing', async (t) => {
    for (const view of [VIEWS[0], VIEWS[2]]) {
      const context = await newContext(t, browser, view)
      await fakeStatus(context, stateNamed('unsupported'))
      const page = await openPage(context, dsh)
      await notice(page).getByText('cannot patch Subscriptions 0.9.6').click()
      await screenshot(page, `welcome-${view.viewport.width}`)
      await assertCoversNothing(page)
      await page.close()
    }
  })

  const session = await dsh.newSession()
  await dsh.command(session, '/channel-guard')
  await dsh.prompt(session, 'Hello')

  for (const view of VIEWS) {
    await t.test(`in ${view.locale} at ${view.viewport.width} px`, async (t) => {
      const context = await newContext(t, browser, view)
      const show = await fakeStatus(context, PROTECTED)
      const page = await openPage(context, dsh, session)
      await card(page).getByText('12', { exact: true }).click()

      for (const { name, state, english, chinese } of STATES) {
        await show(page, state)
        await card(page).filter({ hasText: view.locale === 'zh-CN' ? chinese : english }).waitFor()
        const hasProblem = state.problems.length > 0
        await notice(page).waitFor({ state: hasProblem ? 'visible' : 'detached' })
        await screenshot(page, `${view.locale}-${view.viewport.width}-${name}`)

        for (const shown of hasProblem ? [card(page), notice(page)] : [card(page)]) {
          const text = await shown.innerText()
          assert.doesNotMatch(text, /sidecar|ReferenceError|Users|undefined|[{}]|brand-new|\w\.[a-z]+-[a-z]/, name)
          if (view.locale === 'zh-CN') assert.doesNotMatch(text.replace(NAMES, ''), /[a-z]/i, name)
          await assertWhole(shown)
        }
        if (hasProblem) await assertCoversNothing(page)
      }
    })
  }

  await t.test("beside the plugin's name, green means that nothing needs doing", async (t) => {
    for (const view of [VIEWS[1], VIEWS[0]]) {
      const context = await newContext(t, browser, view)
      const show = await fakeStatus(context, PROTECTED)
      const page = await openPage(context, dsh, session)
      await openPlugin(page)
      const green = []
      for (const { name, state, english, chinese } of STATES) {
        await show(page, state)
        await card(page).filter({ hasText: view.locale === 'zh-CN' ? chinese : english }).waitFor()
        if (await badge(page).getAttribute('data-tone') === 'success') green.push(name)
        if (name.startsWith('unsupported')) await screenshot(page, `plugins-${view.locale}-${name}`)
      }
      assert.deepEqual(green, ['protected', 'not-needed'])
      await page.setViewportSize(VIEWS[2].viewport)
      await show(page, stateNamed('unsupported'))
      await card(page).locator('code').waitFor()
      await screenshot(page, `plugins-${view.locale}-390`)
      await assertWhole(card(page))
      await page.close()
    }
  })

  await t.test('a dismissed notice stays away in every tab and after a reload, until the state changes', async (t) => {
    const context = await newContext(t, browser)
    const failing = { ...stateNamed('permission'), problems: [...stateNamed('permission').problems, { code: 'rival' }] }
    const show = await fakeStatus(context, failing)
    const other = await openPage(context, dsh, session)
    await notice(other).waitFor()
    const page = await openPage(context, dsh, session)
    await notice(page).getByRole('button', { name: 'Dismiss' }).click()
    await notice(other).waitFor({ state: 'detached' })
    await other.close()

    /** Shows a state, and tells whether there is a notice once the card has drawn it. */
    async function hasNotice(state, words) {
      await show(page, state)
      await card(page).getByText(words).first().waitFor()
      return await notice(page).count() > 0
    }
    await page.reload()
    await card(page).waitFor()
    assert.equal(await hasNotice(failing, 'no permission'), false)
    // DSH is restarted and finds the same problem.
    assert.equal(await hasNotice(stateNamed('checking'), 'Checking'), false)
    assert.equal(await hasNotice(failing, 'no permission'), false)

    await show(page, stateNamed('disk-full'))
    await notice(page).getByText('The disk is full.').waitFor()
    await show(page, failing)
    await notice(page).getByText('no permission').waitFor()
  })

  await t.test('in a new session and in the Trajectory tab, the notice covers nothing', async (t) => {
    const context = await newContext(t, browser, VIEWS[2])
    await fakeStatus(context, stateNamed('unsupported'))
    const page = await openPage(context, dsh, session)
    await page.getByRole('tab', { name: 'Trajectory' }).click()
    await screenshot(page, 'trajectory-390')
    await notice(page).getByRole('button', { name: 'Dismiss' }).click({ trial: true })
    await page.getByRole('button', { name: /new session/i }).first().click()
    await page.locator('[data-phase=hero] .dcg-notice').waitFor()
    await screenshot(page, 'new-session-390')
    assert.equal(await notice(page).count(), 1)
    await assertCoversNothing(page)
  })

  await t.test('on a phone, the notice makes room for a card that was just asked for', async (t) => {
    const context = await newContext(t, browser, VIEWS[2])
    await fakeStatus(context, stateNamed('unsupported'))
    const page = await openPage(context, dsh, session)
    await notice(page).getByRole('button', { name: 'Copy command' }).click({ trial: true })
    await runCommand(page, '/channel-guard status')
    await notice(page).getByRole('button', { name: 'Copy command' }).waitFor({ state: 'hidden' })
    await screenshot(page, 'card-and-notice-390')
    assert.equal(await notice(page).innerText(), 'Channel Guard cannot patch Subscriptions 0.9.6.')
  })
})
