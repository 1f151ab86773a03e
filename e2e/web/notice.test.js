import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { createHome } from '../harness/index.js'
import { launch, newContext, openPage } from './page.js'

const notice = (page) => page.getByRole('alert').filter({ hasText: 'Channel Guard' })

test('the status notice', async (t) => {
  const browser = await launch(t)

  await t.test('appears in every tab without a reload, can be dismissed, and goes after the restart', async (t) => {
    const home = await createHome(t, { subscriptions: false })
    await home.disable('channel-guard-recall')
    const dsh = await home.boot()
    const context = await newContext(t, browser)

    // DSH holds a connection for each tab, which leaves one of the browser's six for everything else.
    const pages = []
    while (pages.length < 5) pages.push(await openPage(context, dsh))
    const statusOf = async () => (await (await context.waitForEvent('response', (it) => it.url().endsWith('channel-guard.status') && it.ok())).json()).result.value
    const request = await context.waitForEvent('request', (it) => it.url().endsWith('channel-guard.status'))
    assert.deepEqual(request.postDataJSON().payload, {}, 'the page does not ask for its request to be held')
    assert.equal((await statusOf()).notice, null)
    assert.equal(await notice(pages[0]).count(), 0)

    await home.plugin('add', await home.subscriptions())
    for (const page of pages) await notice(page).getByText('Restart DSH to load the patch.').waitFor()

    await notice(pages[0]).getByRole('button', { name: 'Dismiss' }).click()
    await notice(pages[0]).waitFor({ state: 'detached' })
    assert(await notice(pages[1]).isVisible())

    await home.restart(dsh)
    assert.equal((await statusOf()).notice, null)
    for (const page of pages) await notice(page).waitFor({ state: 'detached' })
  })

  await t.test('the slash command answers in a session with no turns', async (t) => {
    const home = await createHome(t)
    const dsh = await home.boot()
    const session = await dsh.newSession()
    await dsh.command(session, '/channel-guard restore')
    const page = await openPage(await newContext(t, browser), dsh, session)
    await page.getByText('/channel-guard restore', { exact: true }).waitFor()
    await page.getByText('the guard is off until').first().waitFor()
  })

  await t.test('says why the sidecar cannot start, as text', async (t) => {
    const home = await createHome(t, { sidecar: false })
    const dsh = await home.boot({ env: { DSH_CHANNEL_GUARD_BINARY: join(home.dir, '<b>no such sidecar') } })
    const page = await openPage(await newContext(t, browser, { locale: 'zh-CN' }), dsh)
    await notice(page).getByText('后台程序无法启动').waitFor()
    await notice(page).getByText('<b>no such sidecar').waitFor()
  })
})
