// The notice, with the real host half and sidecar behind it. guard-states.test.js has its words and layout in every state.
import assert from 'node:assert/strict'
import { glob, readFile, writeFile } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { test } from 'node:test'
import { APPLIED } from '../harness/guard.js'
import { createHome } from '../harness/index.js'
import { assertCoversNothing, copiedBy, notice } from './guard.js'
import { launch, newContext, openPage } from './page.js'
import { screenshot } from './screenshot.js'

const CLIPBOARD = { permissions: ['clipboard-read', 'clipboard-write'] }

/** A release whose functions are constants runs as before, and no patch block can wrap them. */
async function makeFunctionsConstant(dir) {
  for await (const file of glob(join(dir, 'lib/**/*.js'))) {
    await writeFile(file, (await readFile(file, 'utf8')).replace(/^export ((?:async )?function\*?) (\w+)/gm, 'export const $2 = $1 '))
  }
}

/** Waits until the page has been given a state that `isWanted`, and has asked again since, so that it has drawn it. */
async function polled(page, isWanted) {
  async function hasState(response) {
    if (!response.url().endsWith('channel-guard.status')) return false
    const body = await response.json().catch(() => undefined)
    return isWanted(body?.result.value ?? {})
  }
  await page.waitForResponse(hasState)
  await page.waitForResponse(hasState)
}

test('the notice', async (t) => {
  const browser = await launch(t)

  await t.test('tells every tab of an unsupported release and the way back, and stays dismissed', async (t) => {
    const home = await createHome(t)
    await home.disable('channel-guard-recall')
    let dsh = await home.boot()
    await dsh.printed(APPLIED)
    const context = await newContext(t, browser, CLIPBOARD)

    // DSH holds a connection for each tab, which leaves one of the browser's six for everything else.
    const pages = []
    while (pages.length < 5) pages.push(await openPage(context, dsh))
    const page = pages.at(-1)
    await polled(page, ({ protection }) => protection === 'protected')
    assert.equal(await notice(page).count(), 0)

    await home.plugin('add', await home.subscriptions({ version: '2.0.0', edit: makeFunctionsConstant }))
    for (const each of pages) await notice(each).getByText('Channel Guard cannot patch Subscriptions 2.0.0.').waitFor()
    await Promise.all(pages.slice(0, -1).map((other) => other.close()))
    assert.match(await notice(page).innerText(), /DSH is still running the patched version/)

    dsh = await home.restart(dsh)
    await notice(page).getByText('Kimi cannot use tools after thinking').waitFor()
    await screenshot(page, 'unsupported')
    assert.match(await notice(page).innerText(), /Version 1\.0\.0 was the last one patched here/)
    assert.doesNotMatch(await notice(page).innerText(), /Error|node_modules|reinstall/i)
    assert.match(await copiedBy(notice(page), 'Copy command'), /^dsh plugin --profile web add ["']?@goodandready\/dsh-subscriptions@1\.0\.0["']?$/)
    await assertCoversNothing(page)

    await notice(page).getByRole('button', { name: 'Dismiss' }).click()
    await home.restart(dsh)
    await page.reload()
    await polled(page, ({ disk }) => disk === 'unsupported')
    assert.equal(await notice(page).count(), 0)
  })

  await t.test('says nothing to someone who has no Subscriptions', async (t) => {
    const home = await createHome(t, { subscriptions: false })
    const page = await openPage(await newContext(t, browser), await home.boot())
    await polled(page, ({ protection }) => protection === 'no-subscriptions')
    assert.equal(await notice(page).count(), 0)
  })

  await t.test('says why the background program cannot start, and leaves its path to the report', async (t) => {
    const home = await createHome(t, { sidecar: false })
    const dsh = await home.boot({ env: { DSH_CHANNEL_GUARD_BINARY: join(home.dir, '<b>no such program') } })
    const page = await openPage(await newContext(t, browser, { locale: 'zh-CN', ...CLIPBOARD }), dsh)
    await notice(page).getByText('后台程序无法运行').waitFor()
    assert.match(await notice(page).innerText(), /请修正或删除该变量/)
    assert.doesNotMatch(await notice(page).innerText(), /no such program/)
    assert.match(await copiedBy(notice(page), '复制诊断报告'), /<b>no such program/)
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
