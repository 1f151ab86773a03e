import assert from 'node:assert/strict'
import { test } from 'node:test'
import { until } from '../harness/index.js'
import { ask, recallFrom } from '../harness/recall.js'
import { delegatingWrapper, plainRenderer, rendererWithChildSlots, rewriteClient, withOtherPlugins } from './other-plugins.js'
import { confirm, launch, message, newContext, openPage, press, promptSeq, recallHome } from './page.js'
import { MARKER, expectChat } from './recall-helpers.js'

test('the buttons on a message', async (t) => {
  const home = await recallHome(t)
  const browser = await launch(t)
  const dsh = await home.boot()

  async function open(t, options, prepare) {
    const id = await dsh.newSession()
    const seq = promptSeq(await dsh.prompt(id, 'one'))
    const context = await newContext(t, browser, options)
    await prepare?.(context)
    const page = await openPage(context, dsh, id)
    return { id, seq, page, row: message(page, 'one') }
  }

  await t.test("show when DSH's own do, and are as large", async (t) => {
    const { id, page, row } = await open(t)
    const [recall, copy] = ['Recall', 'Copy'].map((name) => row.getByRole('button', { name }))
    const isShown = (button) => button.evaluate((element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
    await until(() => isShown(recall), "the last message's buttons")
    await page.evaluate(() => document.body.style.setProperty('--dsh-content-font-delta', '4px'))
    for (const part of ['', 'svg']) {
      const [ours, its] = await Promise.all([recall, copy].map((button) => (part ? button.locator(part) : button).boundingBox()))
      assert.deepEqual([ours.width, ours.height, ours.y], [its.width, its.height, its.y])
    }
    await dsh.prompt(id, 'two')
    await until(async () => !await isShown(recall) && !await isShown(copy), 'the buttons to go')
    await row.hover()
    await until(() => isShown(recall), 'the buttons under the pointer')
  })

  await t.test('work by keyboard alone', async (t) => {
    const { page, row } = await open(t)
    const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent)
    await row.getByRole('button', { name: 'Recall' }).waitFor({ state: 'attached' })
    await page.getByRole('tab', { name: 'Trajectory' }).focus()
    for (let stops = 0; await focused() !== 'Edit and resend'; stops++) {
      assert(stops < 10, 'Tab never reached the button')
      await page.keyboard.press('Tab')
    }
    await page.keyboard.press('Tab')
    await page.keyboard.press('Enter')
    assert.equal(await focused(), 'Cancel')
    await page.keyboard.press('Escape')
    assert.equal(await focused(), 'Recall')

    await page.keyboard.press('Shift+Tab')
    await page.keyboard.press('Enter')
    await page.getByRole('dialog').getByText(/^1 turn,/).waitFor()
    await page.keyboard.type(' more')
    await page.keyboard.press('Control+Enter')
    await message(page, 'one more').waitFor()
  })

  await t.test('work by touch, in Chinese', async (t) => {
    const { page, row } = await open(t, { hasTouch: true, isMobile: true, locale: 'zh-CN' })
    await row.getByRole('button', { name: '撤回' }).tap()
    await page.getByRole('dialog').getByText('1 轮对话').waitFor()
    await page.getByRole('dialog').getByRole('button', { name: '撤回' }).tap()
    await page.getByRole('button', { name: '打开副本' }).waitFor()
  })

  await t.test('join the renderer of another plugin', async (t) => {
    const { page } = await open(t, {}, withOtherPlugins(plainRenderer))
    await confirm(await press(message(page, 'other draws one'), 'Recall'), 'Recall')
    await expectChat(page, [MARKER])
  })

  await t.test('join a renderer with child slots, as DSH 0.2.2 has, and leave its slots working', async (t) => {
    const { page, row } = await open(t, {}, withOtherPlugins(rendererWithChildSlots))
    await row.getByRole('button', { name: 'Recall' }).waitFor({ state: 'attached' })
    await row.getByText('nobody before').waitFor()
    await row.hover()
    assert.deepEqual(await row.locator('[data-clock] button').evaluateAll((all) => all.map((it) => it.ariaLabel)), ['Edit and resend', 'Recall', 'Copy', 'Share'])

    await page.evaluate(() => globalThis.addOrigin())
    await row.getByText('from user, by way of inject').waitFor()
    await row.getByText('nested badge').waitFor()
    await page.evaluate(() => globalThis.removeOrigin())
    await row.getByText('nobody before').waitFor()

    await confirm(await press(row, 'Recall'), 'Recall')
    await expectChat(page, [MARKER])
  })

  for (const [where, priority] of [['above', -10], ['below', -1]]) {
    await t.test(`share a renderer with child slots with a wrapper ${where} ours`, async (t) => {
      const { page, row } = await open(t, {}, withOtherPlugins(rendererWithChildSlots, delegatingWrapper(priority)))
      await row.getByRole('button', { name: 'Recall' }).waitFor({ state: 'attached' })
      await row.getByText('nobody before').waitFor()
      assert.equal(await row.getByText('wrapped by another').count(), 1)
      assert.equal(await page.locator('[data-slot-error]').count(), 0)
    })
  }

  const hostsThatLack = [
    ["today's way to define a row", (source) => source.replace('const recall = recallService(ctx);', 'throw new Error("changed"); $&'), 'a way to add the marker'],
    ['slots.entries', (source) => source.replaceAll('slots.entries', 'slots.missing').replace('["entries"', '["missing"'), 'slots.missing'],
    ['Modal', (source) => source.replaceAll('Modal', 'Missing'), 'the component Missing'],
    ['uiConversation', (source) => source.replaceAll('"uiConversation"', '"missing"'), 'uiConversation.events'],
    ['shell.overlay', (source) => source.replaceAll('shell.overlay', 'shell.missing'), 'the slot shell.missing'],
    ["today's view of the chat", (source) => source.replace('target === "chat"', 'target === "missing"'), 'a view of the chat'],
    ['the locale service', (source) => source.replaceAll('"locale"', '"missing"'), 'missing.register'],
  ]
  await t.test('give no report of a missing feature on this DSH', async (t) => {
    // Reports are made in order, so one that is provoked shows that none came before it.
    await open(t, {}, rewriteClient((source) => source.replace('"commandUi")?.directory?.resolve', '"commandUi")?.missing')))
    await dsh.printed(/lacks commandUi.directory/)
    assert.equal(dsh.stderr.match(/Not available/g).length, 1, dsh.stderr)
  })
  for (const [what, change, need] of hostsThatLack) {
    await t.test(`go, and DSH says why, on a host without ${what}`, async (t) => {
      const { id, page, row } = await open(t, {}, rewriteClient(change))
      await dsh.printed(new RegExp(`Not available on DSH [\\w.-]+: recalling and editing messages, because its page lacks ${need}`))
      await dsh.prompt(id, 'two')
      await message(page, 'two').waitFor()
      assert.equal(await row.locator('button').count(), 1)
    })
  }

  await t.test('go, and DSH says why, when the wrapped message cannot be drawn', async (t) => {
    const { row } = await open(t, {}, rewriteClient((source) => source.replace('function Message({ recall, row, children }) {', '$& throw new Error("new props");')))
    await dsh.printed(/lacks a way to wrap "user" rows \(Error: new props\)/)
    await row.getByRole('button', { name: 'Copy' }).waitFor()
  })

  await t.test('go when their row is disabled, while recalled turns stay hidden', async (t) => {
    const { id, page, row } = await open(t)
    await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'two')))
    const openCopy = page.getByRole('button', { name: 'Open a copy' })
    await openCopy.waitFor()

    await home.disable('channel-guard-recall')
    await until(() => ask(dsh, { action: 'ping' }).then(() => false, () => true))
    await openCopy.waitFor({ state: 'detached' })
    assert.equal(await row.locator('button').count(), 1)
    await page.reload()
    await expectChat(page, ['one', 'OK', MARKER])
  })
})
