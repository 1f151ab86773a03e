// The guard on DSH's Plugins page, from adding it there to removing it, with the real host half and sidecar.
import assert from 'node:assert/strict'
import { rm } from 'node:fs/promises'
import { test } from 'node:test'
import { poll, sources, watchers } from '../harness/guard.js'
import { checkout, createHome, until } from '../harness/index.js'
import { badge, card, flip, headline, openPlugin, openPlugins } from './guard.js'
import { launch, newContext, openPage } from './page.js'
import { screenshot } from './screenshot.js'

const SUBSCRIPTIONS = '@goodandready/dsh-subscriptions'

async function addPlugin(page, tarball) {
  await openPlugins(page)
  await page.getByRole('button', { name: 'Add plugin' }).click()
  await page.getByRole('dialog').getByRole('textbox').first().fill(tarball)
  await page.getByRole('dialog').getByRole('button', { name: 'Install', exact: true }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Enable now' }).click()
}

test('the Plugins page', async (t) => {
  const home = await createHome(t, { guard: false, subscriptions: false, sidecar: true })
  const dsh = await home.boot()
  const page = await openPage(await newContext(t, await launch(t)), dsh)
  const button = (name) => card(page).getByRole('button', { name })
  async function expectState(text) {
    await headline(page, text)
    assert.equal(await badge(page).innerText(), text)
  }

  await t.test('shows the state to someone who has just added the guard, and names each component', async () => {
    await addPlugin(page, await home.pack(checkout))
    await expectState('No Subscriptions')
    const switches = await page.locator('[data-plugin-rows]').getByRole('switch').evaluateAll((all) => all.map((it) => it.ariaLabel))
    assert.deepEqual(switches, ['Enable component Protection', 'Enable component Recall and edit'])
  })

  await t.test('follows Subscriptions as it is added, switched off and switched on', async () => {
    await addPlugin(page, await home.subscriptions())
    await openPlugin(page, SUBSCRIPTIONS)
    assert.deepEqual([await card(page).count(), await page.getByText(/^(Protected|Checking…|No Subscriptions)$/).count()], [0, 0])
    await openPlugin(page)
    await expectState('Protected')
    await screenshot(page, 'plugins-protected')

    for (const [isOn, state] of [[false, 'Subscriptions is off'], [true, 'Protected']]) {
      await openPlugin(page, SUBSCRIPTIONS)
      await flip(page, /^Enable (?!component)/, isOn)
      await openPlugin(page)
      await expectState(state)
    }
  })

  await t.test('leaves the patch in place while the component is switched off, and says so', async () => {
    const patched = await sources(home.subscriptionsDir)
    await flip(page, 'Enable component Protection', false)
    await expectState('Protection is switched off')
    await screenshot(page, 'plugins-switched-off')
    assert.deepEqual(await sources(home.subscriptionsDir), patched)
    await flip(page, 'Enable component Protection', true)
    await expectState('Protected')
  })

  await t.test('takes a double click on "Turn off" as one, however slow it is', async () => {
    await button('Turn off').click()
    await button('Turn on').waitFor()
    const asked = []
    page.on('request', (request) => request.url().endsWith('channel-guard.apply') && asked.push(request))
    await button('Turn on').hover()
    await page.mouse.down({ clickCount: 2 })
    await page.mouse.up({ clickCount: 2 })
    await expectState('Turned off')
    assert.deepEqual([(await poll(dsh)).protection, asked], ['off', []])
    await button('Turn on').click()
    await expectState('Protected')
  })

  await t.test('has buttons that work after the state directory was deleted', async () => {
    for (const [name, state] of [['Turn off', 'Turned off'], ['Turn on', 'Protected']]) {
      await rm(home.stateDir, { recursive: true, maxRetries: 10 })
      await button(name).click()
      await expectState(state)
      assert.equal(await card(page).getByRole('alert').count(), 0)
    }
  })

  await t.test('revives a background program that kept stopping', { skip: process.platform === 'win32' }, async () => {
    await until(async () => {
      for (const { pid } of await watchers(home)) process.kill(pid, 'SIGKILL')
      return await button('Try again').count() > 0
    }, 'the guard to give up')
    await screenshot(page, 'plugins-no-sidecar')
    assert.notEqual(await badge(page).getAttribute('data-tone'), 'success')
    await button('Try again').click()
    await button('Try again').waitFor({ state: 'detached' })
    await button('Turn off').waitFor()
    await expectState('Protected')
  })

  await t.test('goes with the plugin, and comes back with it', async () => {
    await flip(page, 'Enable Channel Guard', false)
    await card(page).waitFor({ state: 'detached' })
    await flip(page, 'Enable Channel Guard', true)
    await expectState('Protected')
  })
})
