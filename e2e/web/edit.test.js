import assert from 'node:assert/strict'
import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { test } from 'node:test'
import { until } from '../harness/index.js'
import { filePart, storedFiles } from '../recall/edit-helpers.js'
import { mention, sessionWith, turnEnded } from '../recall/helpers.js'
import { flip, openPlugin } from './guard.js'
import { PLACEHOLDER, composer, confirm, heard, imagePart, launch, message, newContext, openPage, png, press, recallHome } from './page.js'
import { screenshot } from './screenshot.js'

const shade = (level) => png(() => [level, 0, 0])
const file = (name, buffer) => ({ name, mimeType: 'image/png', buffer })
const prompts = (events) => events.filter(({ type, data }) => type === 'user/message' && data.source.kind === 'user').map(({ data }) => data)

const PHONE = { viewport: { width: 390, height: 664 } }

/** Waits for an element, and checks that its last line is on screen and under nothing else, without scrolling to it. */
async function expectInSight(locator) {
  assert(await locator.evaluate((element) => {
    const { left, bottom } = element.getBoundingClientRect()
    return element.contains(document.elementFromPoint(left + 2, bottom - 2))
  }), 'it is in sight')
}

/** Pastes or drops a file on an element. */
function hand(target, how, name, bytes) {
  return target.evaluate((element, [how, name, bytes]) => {
    const transfer = new DataTransfer()
    transfer.items.add(new File([new Uint8Array(bytes)], name, { type: name.endsWith('.png') ? 'image/png' : 'text/plain' }))
    const init = { bubbles: true, cancelable: true, clipboardData: transfer, dataTransfer: transfer }
    if (how === 'paste') element.dispatchEvent(new ClipboardEvent('paste', init))
    else for (const type of ['dragenter', 'dragover', 'drop']) element.dispatchEvent(new DragEvent(type, init))
  }, [how, name, [...bytes]])
}

test('edit and resend', async (t) => {
  const home = await recallHome(t)
  const browser = await launch(t)
  const dsh = await home.boot()

  /** Opens the edit dialog on the only message of a new session. */
  async function edit(t, content, options) {
    const id = await dsh.newSession()
    await dsh.prompt(id, typeof content === 'function' ? await content(id) : content)
    const page = await openPage(await newContext(t, browser, options), dsh, id)
    return { id, page, dialog: await press(message(page, ''), options?.locale === 'zh-CN' ? '编辑并重发' : 'Edit and resend') }
  }

  async function save(dialog) {
    const asked = home.kimi.requests.length
    await confirm(dialog, 'Save and resend')
    await until(() => home.kimi.requests.length > asked)
  }

  /** Saves, expecting a refusal that writes nothing and keeps the draft. */
  async function refuse({ id, dialog }, reason) {
    const replacements = async () => (await dsh.events(id)).filter(({ surfaceOp }) => surfaceOp?.op).length
    const [written, draft, images] = [await replacements(), await dialog.getByRole('textbox').inputValue(), await dialog.getByRole('img').count()]
    await dialog.getByRole('button', { name: 'Save and resend' }).click()
    await expectInSight(dialog.getByRole('alert').getByText(reason))
    assert.deepEqual([await replacements(), await dialog.getByRole('textbox').inputValue(), await dialog.getByRole('img').count()], [written, draft, images])
  }

  await t.test('keeps, removes and adds images and files, by picker, paste and drop, in their order', async (t) => {
    const { id, page, dialog } = await edit(t, async (id) => [
      imagePart('a1.png', shade(200)), await filePart(dsh, id, 'wrong.pdf', 'x'), imagePart('b.png', shade(90)),
      await filePart(dsh, id, 'kept.csv', 'y'), imagePart('a2.png', shade(200)), { type: 'text', text: 'before' },
    ], { timezoneId: 'Asia/Tokyo' })
    assert.equal(await dialog.getByRole('textbox').inputValue(), 'before')
    await until(() => dialog.getByRole('img', { name: 'b.png' }).evaluate((image) => image.naturalWidth))
    for (const name of ['a1.png', 'wrong.pdf']) await dialog.getByRole('button', { name: `Remove ${name}` }).click()

    // The draft has its own copy of a file that was picked.
    const onDisk = [join(home.dir, 'picked.png'), join(home.dir, 'right.pdf')]
    await Promise.all([writeFile(onDisk[0], shade(30)), writeFile(onDisk[1], 'the right one')])
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), dialog.getByRole('button', { name: 'Add images or files' }).click()])
    await chooser.setFiles(onDisk)
    await until(async () => await storedFiles(page) === 2, 'the copies')
    await Promise.all(onDisk.map((path) => rm(path)))

    await hand(dialog.getByRole('textbox'), 'paste', 'pasted.png', shade(140))
    await hand(dialog, 'drop', 'dropped.txt', Buffer.from('notes'))
    await dialog.getByRole('textbox').fill('after')
    await screenshot(page, 'edit-files')
    await save(dialog)

    const [original, resent] = prompts(await dsh.events(id))
    const attachments = resent.content.slice(0, -1).map(({ type, attachment }) => `${type} ${attachment.name}`)
    assert.deepEqual(attachments, ['image b.png', 'file kept.csv', 'image a2.png', 'image picked.png', 'file right.pdf', 'image pasted.png', 'file dropped.txt'])
    assert.deepEqual(resent.content.slice(0, 3), original.content.slice(2, 5))
    assert.equal(resent.content[4].attachment.bytes, 'the right one'.length)
    assert.equal(resent.source.clientTimeZone, 'Asia/Tokyo')
    assert.match(heard(home)[1], /kept\.csv.*right\.pdf.*dropped\.txt.*after/s)
    await message(page, 'after').getByText('dropped.txt').waitFor()
    assert.equal(await page.locator('[data-composer-card]').getByText('dropped.txt').count(), 0, 'the composer did not take the drop too')
  })

  await t.test('works on a message that is only an image, and refuses to send nothing', async (t) => {
    const session = await edit(t, [imagePart('only.png', shade(1))])
    await session.dialog.getByRole('button', { name: 'Remove only.png' }).click()
    await refuse(session, 'Write something')
    await hand(session.dialog, 'drop', 'other.png', shade(2))
    await save(session.dialog)
    assert.deepEqual(prompts(await dsh.events(session.id))[1].content.map(({ attachment }) => attachment.name), ['other.png'])
  })

  await t.test('names a refused image and its limit at once, in sight on a phone, until it is removed', async (t) => {
    const { dialog } = await edit(t, [imagePart('kept.png', shade(0)), { type: 'text', text: 'before' }], PHONE)
    await dialog.getByRole('textbox').fill(`my draft${'\n'.repeat(30)}`)
    const refused = [
      [file('broken.png', Buffer.from('not a picture')), /^broken.png is damaged, or is not an image/],
      [{ ...file('really-png.jpg', shade(1)), mimeType: 'image/jpeg' }, /^really-png.jpg is not the kind of image that its name says/],
      [file('heavy.png', Buffer.alloc(21 * 2 ** 20)), /^heavy.png is larger than [\d.]+ MiB/],
    ]
    for (const [image, reason] of refused) {
      await dialog.locator('input[type=file]').setInputFiles(image)
      await expectInSight(dialog.getByRole('alert').getByText(reason))
      assert(await dialog.getByRole('button', { name: 'Save and resend' }).isDisabled())
      await dialog.getByRole('button', { name: `Remove ${image.name}` }).click()
      assert.equal(await dialog.getByRole('alert').count(), 0)
    }

    // As many as the host allows in one batch, and so one too many beside the kept image.
    await dialog.locator('input[type=file]').setInputFiles(Array.from({ length: 20 }, (_, at) => file(`${at}.png`, shade(at + 1))))
    await expectInSight(dialog.getByRole('alert').getByText('at most 20 images'))
    await dialog.getByRole('button', { name: 'Remove 0.png' }).click()
    await save(dialog)
    assert.match(heard(home)[1], /^user: my draft( attachment:\S+){20}$/)
  })

  await t.test('refuses a command and a broken mention before anything is removed', async (t) => {
    const session = await edit(t, 'before', PHONE)
    const { dialog } = session
    const refused = [
      [`/plan design the cache${'\n'.repeat(30)}`, '/plan is a command'],
      ['/计划 设计缓存', '/计划 is a command'],
      ['/压缩', '/压缩 is a command'],
      [' /model ', '/model is a command'],
      ['see dsh-session:abc', '“dsh-session:abc” does not name a session'],
    ]
    for (const [text, reason] of refused) {
      await dialog.getByRole('textbox').fill(text)
      assert.equal(await dialog.getByRole('alert').count(), 0, 'a refusal goes with the text that it was about')
      await refuse(session, reason)
    }
    for (const text of ['/usr/bin is a folder', '/compact is slow', '/planning']) {
      await dialog.getByRole('textbox').fill(`  ${text}\n`)
      await save(dialog)
      assert.equal(heard(home)[1], `user: ${text}`)
      await turnEnded(dsh, session.id)
      await press(message(session.page, text), 'Edit and resend')
    }
  })

  await t.test('refuses a command that the tab has not heard of yet', async (t) => {
    const session = await edit(t, 'before')
    const { page } = session
    await page.route('**/commands/list', (route) => {
      const { rpcId } = route.request().postDataJSON()
      return route.fulfill({ json: { type: 'server-response', rpcId, result: { ok: true, value: [] } } })
    })
    await Promise.all([page.waitForResponse('**/commands/list'), page.reload()])
    await press(message(page, 'before'), 'Edit and resend')
    await page.unroute('**/commands/list')
    await session.dialog.getByRole('textbox').fill('/计划 设计缓存')
    await refuse(session, '/计划 is a command')
  })

  await t.test('fits a narrow screen in the dark theme, with long names', async (t) => {
    const [other] = await sessionWith(dsh, 'about apples')
    const { page, dialog } = await edit(t, async (id) => [
      imagePart('a.png', shade(200)), await filePart(dsh, id, `${'report_'.repeat(20)}.pdf`, 'x'),
      { type: 'text', text: `see ${mention('A_title_without_spaces_'.repeat(4), other)}` },
    ], { viewport: { width: 340, height: 664 }, colorScheme: 'dark' })
    await dialog.getByRole('checkbox').waitFor()
    await screenshot(page, 'edit-narrow-dark')
    const overflow = await dialog.locator('.dcg-scroll').evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)
    assert.equal(overflow, 0)
  })

  await t.test('goes and comes back with its switch on the Plugins page', async (t) => {
    const { page, dialog } = await edit(t, 'before')
    await confirm(dialog, 'Cancel')
    const plugins = await openPage(page.context(), dsh)
    await openPlugin(plugins)
    for (const checked of [false, true]) {
      await flip(plugins, 'Enable component Recall and edit', checked)
      await until(async () => await page.locator('.dcg-actions').count() === Number(checked), `the buttons to be ${checked ? 'there' : 'gone'}`)
    }
  })

  await t.test('shows which mentions will go, and sends those and no others', async (t) => {
    const [[apples], [pears]] = [await sessionWith(dsh, 'about apples'), await sessionWith(dsh, 'about pears')]
    const { id, page, dialog } = await edit(t, `waht of @notes.txt and ${mention('notes', apples)} or ${mention('Fruit', pears)}`)
    const [field, notes, fruit] = [dialog.getByRole('textbox'), dialog.getByRole('checkbox', { name: 'notes' }), dialog.getByRole('checkbox', { name: 'Fruit' })]
    const ticks = async () => [await notes.isChecked(), await fruit.isChecked()]
    assert.equal(await field.inputValue(), 'waht of @notes.txt and @notes or @Fruit')
    assert.deepEqual(await ticks(), [true, true])
    await field.fill('what of @notes.txt')
    assert.deepEqual(await ticks(), [false, false])
    await fruit.check()
    assert.equal(await field.inputValue(), 'what of @notes.txt @Fruit')
    await screenshot(page, 'edit-mentions')
    await save(dialog)
    assert.deepEqual(heard(home).join().match(/apples|pears/g), ['pears'])
    await turnEnded(dsh, id)

    await press(message(page, 'what of'), 'Edit and resend')
    await fruit.uncheck()
    await page.reload()
    await page.getByRole('button', { name: 'Open the draft' }).click()
    assert.equal(await fruit.isChecked(), false)
    await save(dialog)
    assert.deepEqual(heard(home), [`user: ${PLACEHOLDER}`, 'user: what of @notes.txt @Fruit'])
  })

  await t.test('in Chinese, refuses a command of the menu, and keeps a mention that runs into a word', async (t) => {
    const [design] = await sessionWith(dsh, 'about caches')
    const { page, dialog } = await edit(t, async (id) => [await filePart(dsh, id, '需求说明.pdf', 'x'), { type: 'text', text: `参考 ${mention('缓存设计', design)} 写测试` }], { locale: 'zh-CN' })
    await dialog.getByRole('textbox').fill('/计划 设计缓存')
    await dialog.getByRole('button', { name: '保存并重发' }).click()
    await dialog.getByRole('alert').getByText('/计划 是一条命令').waitFor()
    await screenshot(page, 'edit-command.zh')
    await dialog.getByRole('textbox').fill('参考 @缓存设计API部分写测试')
    assert(await dialog.getByRole('checkbox', { name: '缓存设计' }).isChecked())
    await confirm(dialog, '保存并重发')
    await until(() => /参考 @缓存设计API部分写测试.*about caches/s.test(heard(home).join()), 'the edit, with the other session')
  })

  await t.test('refuses while the agent runs or a prompt waits', async (t) => {
    const session = await edit(t, 'before')
    await session.dialog.getByRole('textbox').fill('my draft')
    const asked = home.kimi.requests.length
    home.kimi.reply({ say: 'Hm', stall: true })
    await dsh.send(session.id, 'running')
    await until(() => home.kimi.requests.length > asked)
    await refuse(session, 'busy')

    await dsh.send(session.id, 'waiting')
    await dsh.call('session/cancel', { sessionId: session.id })
    await until(async () => (await dsh.events(session.id)).at(-1).type === 'turn/end')
    await refuse(session, 'has changed')
    await refuse(session, 'waiting in the queue')
    await rm(join(home.env.DSH_HOME, 'subscriptions-rests.json'), { force: true })
  })

  await t.test('keeps the draft over Escape but not over Cancel, and keeps markup as text', async (t) => {
    const markup = '<img src=x onerror="throw 1"> {count} </style>'
    const { page, dialog } = await edit(t, [imagePart(`<b>{name}.png`, shade(1)), { type: 'text', text: markup }])
    await dialog.getByRole('button', { name: 'Remove <b>{name}.png' }).waitFor()
    await page.keyboard.type(' more')
    await page.keyboard.press('Escape')
    await press(message(page, ''), 'Edit and resend')
    assert.equal(await dialog.getByRole('textbox').inputValue(), `${markup} more`)
    await confirm(dialog, 'Cancel')
    await press(message(page, ''), 'Edit and resend')
    assert.equal(await dialog.getByRole('textbox').inputValue(), markup)
  })

  await t.test('stays open and keeps the focus, whatever the hands do', async (t) => {
    const { page, dialog } = await edit(t, [imagePart('wrong.png', shade(1)), { type: 'text', text: 'before' }])
    const focused = (locator) => until(() => locator.evaluate((element) => element === document.activeElement), 'the focus')
    await confirm(dialog, 'Cancel')
    await composer(page).click()
    await page.keyboard.type('begun')
    await press(message(page, ''), 'Edit and resend')
    await page.mouse.move(5, 5)
    await page.mouse.down({ clickCount: 2 })
    await page.mouse.up({ clickCount: 2 })
    await dialog.getByRole('button', { name: 'Save and resend', disabled: false }).waitFor()
    for (const ofInputMethod of [{ isComposing: true }, { keyCode: 229 }]) {
      for (const key of ['Escape', 'Enter']) await dialog.getByRole('textbox').dispatchEvent('keydown', { key, ctrlKey: key === 'Enter', ...ofInputMethod })
    }
    assert.equal(await dialog.getByRole('status').count(), 0, 'nothing is being saved')
    await dialog.getByRole('button', { name: 'Remove wrong.png' }).click()
    await focused(dialog.getByRole('textbox'))

    const confirmButton = dialog.getByRole('button', { name: 'Save and resend', disabled: false })
    await confirmButton.press('Tab')
    await focused(dialog.getByRole('button', { name: 'Close' }))
    await page.keyboard.press('Shift+Tab')
    await focused(confirmButton)
    // A click on the dialog's text leaves the focus on no control.
    await dialog.getByText('Nothing is erased').click()
    await page.keyboard.press('Control+Enter')
    await focused(composer(page))
    await page.keyboard.type(' and on')
    assert.equal(await composer(page).textContent(), 'begun and on', 'the caret is at the end')
    await until(() => heard(home).join() === `user: ${PLACEHOLDER},user: before`, 'the edit')
  })

  // Last, because picking a model also makes it the default.
  await t.test('refuses images for a model without vision that was picked since', async (t) => {
    const session = await edit(t, 'before')
    await dsh.call('session/selectModel', { sessionId: session.id, provider: 'kimi', model: 'kimi-text' })
    await hand(session.dialog, 'drop', 'new.png', shade(1))
    await session.dialog.getByRole('alert').getByText('kimi-text does not accept images').waitFor()
    await session.dialog.getByRole('button', { name: 'Remove new.png' }).click()
    await save(session.dialog)
    assert.equal(home.kimi.requests.at(-1).model, 'kimi-text')
  })
})
