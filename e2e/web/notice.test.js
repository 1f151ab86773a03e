// The notice, with the real host half and sidecar behind it. guard-states.test.js has its words and layout in every state.
import assert from 'node:assert/strict'
import { glob, readFile, writeFile } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { test } from 'node:test'
import { APPLIED } from '../harness/guard.js'
import { createHome } from '../harness/index.js'
import { assertCoversNothing, copiedBy, headline, notice, openPlugin } from './guard.js'
import { composer, launch, newContext, openPage } from './page.js'
import { screenshot } from './screenshot.js'

const CLIPBOARD = { permissions: ['clipboard-read', 'clipboard-write'] }

/** A release whose functions are constants runs as before, and no patch block can wrap them. */
async function makeFunctionsConstant(dir) {
  for await (const file of glob(join(dir, 'lib/**/*.js'))) {
    await writeFile(file, (await readFile(file, 'utf8')).replace(/^export ((?:async )?function\*?) (\w+)/gm, 'export const $2 = $1 '))
  }
}

/** The card shows when the page has the state. A notice would then be drawn with the composer. */
async function assertNoNotice(page, state) {
  await openPlugin(page)
  await headline(page, state)
  await page.getByRole('button', { name: /new session/i }).last().click()
  await composer(page).click({ force: true })
  assert.equal(await notice(page).count(), 0)
}

test('the notice', async (t) => {
  const browser = await launch(t)

  await t.test('tells every tab of an unsupported release and the way back, and stays dismissed', async (t) => {
    const home = await createHome(t)
    await home.disable('channel-guard-recall')
    let dsh = await home.boot()
    await dsh.printed(APPLIED)
    const context = await newContext(t, browser, CLIPBOARD)

    const pages = [await openPage(context, dsh), await openPage(context, dsh)]
    let page = pages[1]
    assert.equal(await notice(page).count(), 0)

    await home.plugin('add', await home.subscriptions({ version: '2.0.0', edit: makeFunctionsConstant }))
    for (const each of pages) await notice(each).getByText('Channel Guard cannot patch Subscriptions 2.0.0.').waitFor()
    assert.match(await notice(page).innerText(), /DSH is still running the patched version/)

    // It is dismissed while the old version still runs, and comes back when Kimi really breaks.
    await notice(page).getByRole('button', { name: 'Dismiss' }).click()
    await notice(pages[0]).waitFor({ state: 'detached' })
    await Promise.all(pages.map((each) => each.close()))
    dsh = await home.restart(dsh)
    page = await openPage(context, dsh)
    await notice(page).getByText('Kimi cannot use tools after thinking').waitFor()
    await screenshot(page, 'unsupported')
    assert.match(await notice(page).innerText(), /Version 1\.0\.0 was the last one patched here/)
    assert.doesNotMatch(await notice(page).innerText(), /Error|node_modules|reinstall/i)
    assert.match(await copiedBy(notice(page), 'Copy command'), /^dsh plugin --profile web add ["']?@goodandready\/dsh-subscriptions@1\.0\.0["']?$/)
    await assertCoversNothing(page)

    await notice(page).getByRole('button', { name: 'Dismiss' }).click()
    await page.close()
    await assertNoNotice(await openPage(context, await home.restart(dsh)), 'Not protected')
  })

  await t.test('says nothing to someone who has no Subscriptions', async (t) => {
    const home = await createHome(t, { subscriptions: false })
    const page = await openPage(await newContext(t, browser), await home.boot())
    await assertNoNotice(page, 'No Subscriptions')
  })

  await t.test('says why the background program cannot start, and leaves its path to the report', async (t) => {
    const home = await createHome(t, { sidecar: false })
    const dsh = await home.boot({ env: { DSH_CHANNEL_GUARD_BINARY: join(home.dir, '<b>no such program') } })
    const page = await openPage(await newContext(t, browser, { locale: 'zh-CN', ...CLIPBOARD }), dsh)
    await notice(page).getByText('后台程序无法运行').waitFor()
    assert.match(await notice(page).innerText(), /请修正或删除该变量/)
    assert.doesNotMatch(await notice(page).innerText(), /no such program/)
    assert.match(await copiedBy(notice(page), '复制诊断报告'), /<b>no such program/)

    // DSH draws its composer anew for someone who comes back from another page.
    await openPlugin(page)
    await page.getByRole('button', { name: /新建?会话/ }).last().click()
    await composer(page).waitFor()
    await screenshot(page, 'notice-after-plugins')
    await notice(page).getByText('后台程序无法运行').waitFor()
  })

  await t.test('says that the background program is being built', { skip: process.platform === 'win32' }, async (t) => {
    const home = await createHome(t, { sidecar: false })
    // A Go whose build lasts for as long as DSH does.
    await writeFile(join(home.dir, 'go'), '#!/bin/sh\nwhile kill -0 $PPID 2>/dev/null; do sleep 1; done\n', { mode: 0o755 })
    const dsh = await home.boot({ env: { PATH: home.dir + delimiter + home.env.PATH } })
    const page = await openPage(await newContext(t, browser), dsh)
    await notice(page).getByText('Channel Guard is building its background program.').waitFor()
  })
})
