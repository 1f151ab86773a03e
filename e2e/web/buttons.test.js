import assert from 'node:assert/strict'
import { test } from 'node:test'
import { until } from '../harness/index.js'
import { ask, confirm, expectRows, launch, message, newContext, openPage, press, promptSeq, recallHome } from './page.js'

const MARKER = 'channel-guard-recall'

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

  /** Rewrites our bundle, or adds another plugin's code to its `apply`, on the way to the page. */
  const rewrite = (change) => (context) => context.route('**/plugins/dsh-channel-guard/client.js*', async (route) => {
    const source = await (await route.fetch()).text()
    const body = change(source)
    assert.notEqual(body, source)
    await route.fulfill({ contentType: 'text/javascript', body })
  })

  await t.test('take no room until hovered, and move nothing', async (t) => {
    const { row } = await open(t)
    const recall = row.getByRole('button', { name: 'Recall' })
    const layout = async () => [await row.boundingBox(), await row.getByRole('button', { name: 'Copy' }).boundingBox()]
    await recall.waitFor({ state: 'attached' })
    const atRest = await layout()
    assert(await recall.isHidden())
    await row.hover()
    assert(await recall.isVisible())
    assert.deepEqual(await layout(), atRest)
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
    await page.getByRole('button', { name: '恢复为新会话' }).waitFor()
  })

  await t.test('join the renderer of another plugin', async (t) => {
    const other = `root.inject(['slots'], (ctx) => void ctx.slots.inject('conversation.chat.node', () => ctx.slots.register(
      { name: 'conversation.chat.node', key: 'user', priority: -1, inject: () => ({ who: 'other' }) },
      ({ who, node }) => require('react').createElement('p', null, who, ' draws ', node.data.content[0].text))));`
    const { page } = await open(t, {}, rewrite((source) => source.replace('function apply(root) {', `$&${other}`)))
    await confirm(await press(message(page, 'other draws one'), 'Recall'), 'Recall')
    await expectRows(page, [MARKER])
  })

  for (const api of ['slots.entries', '.Modal', '"conversationEvents', 'connection"]']) {
    await t.test(`go, and the chat stays, on a host without ${api.replace(/^\W+|\W+$/g, '')}`, async (t) => {
      const { id, page, row } = await open(t, {}, rewrite((source) => source.replaceAll(api, api.replace(/\w+(?=\W*$)/, 'missing'))))
      await dsh.prompt(id, 'two')
      await message(page, 'two').waitFor()
      assert.equal(await row.locator('button').count(), 1)
    })
  }

  await t.test('go when their row is disabled, while recalled turns stay hidden', async (t) => {
    const { id, page, row } = await open(t)
    await ask(dsh, { action: 'recall', sessionId: id, seq: promptSeq(await dsh.prompt(id, 'two')), turns: 1 })
    const restore = page.getByRole('button', { name: 'Restore as a new session' })
    await restore.waitFor()

    await home.disable('channel-guard-recall')
    await until(() => ask(dsh, { action: 'ping' }).then(() => false, () => true))
    await page.evaluate(() => dispatchEvent(new Event('focus')))
    await restore.waitFor({ state: 'detached' })
    assert.equal(await row.locator('button').count(), 1)
    await page.reload()
    await expectRows(page, ['user', 'assistant-step', 'turn-tail', MARKER])
  })
})
