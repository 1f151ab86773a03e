import assert from 'node:assert/strict'
import { test } from 'node:test'
import { until } from '../harness/index.js'
import { PLACEHOLDER, confirm, heard, imagePart, launch, message, newContext, openPage, png, press, recallHome } from './page.js'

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

/** Pastes or drops an image on an element. */
function hand(target, how, name, bytes) {
  return target.evaluate((element, [how, name, bytes]) => {
    const transfer = new DataTransfer()
    transfer.items.add(new File([new Uint8Array(bytes)], name, { type: 'image/png' }))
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
    await dsh.prompt(id, content)
    const page = await openPage(await newContext(t, browser, options), dsh, id)
    return { id, page, dialog: await press(message(page, ''), 'Edit and resend') }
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

  await t.test('keeps, removes and adds images by picker, paste and drop', async (t) => {
    const { id, page, dialog } = await edit(t, [imagePart('kept.png', shade(1)), imagePart('wrong.png', shade(2)), { type: 'text', text: 'before' }])
    assert.equal(await dialog.getByRole('textbox').inputValue(), 'before')
    await until(() => dialog.getByRole('img', { name: 'kept.png' }).evaluate((image) => image.naturalWidth))
    await dialog.getByRole('button', { name: 'Remove wrong.png' }).click()
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), dialog.getByRole('button', { name: 'Add images' }).click()])
    await chooser.setFiles(file('picked.png', shade(3)))
    await hand(dialog.getByRole('textbox'), 'paste', 'pasted.png', shade(4))
    await hand(dialog, 'drop', 'dropped.png', shade(5))
    await dialog.getByRole('textbox').fill('after')

    const sent = page.waitForRequest((request) => request.postData()?.includes('"action":"edit"'))
    await save(dialog)
    assert.deepEqual((await sent).postDataJSON().payload.uploads.map(({ name }) => name), ['picked.png', 'pasted.png', 'dropped.png'])

    const [original, resent] = prompts(await dsh.events(id))
    const images = resent.content.slice(0, -1).map(({ attachment }) => attachment)
    assert.deepEqual(images.map(({ name }) => name), ['kept.png', 'picked.png', 'pasted.png', 'dropped.png'])
    assert.deepEqual(resent.content[0], original.content[0])
    assert.deepEqual(heard(home), [`user: ${PLACEHOLDER}`, `user: after ${images.map((it) => `attachment:${it.attachmentId}`).join(' ')}`])
    await message(page, 'after').getByRole('img', { name: 'dropped.png' }).waitFor()
    assert.equal(await page.getByRole('img', { name: 'dropped.png' }).count(), 1, 'the composer did not take the drop too')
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
      [{ ...file('notes.txt', Buffer.from('text')), mimeType: 'text/plain' }, /^notes.txt is not a kind of image .*\(PNG, JPEG/],
      [{ ...file('really-png.jpg', shade(1)), mimeType: 'image/jpeg' }, /^really-png.jpg is not the kind of image that its name says/],
      [file('heavy.png', Buffer.alloc(21 * 2 ** 20)), /^heavy.png is larger than [\d.]+ MiB/],
    ]
    for (const [image, reason] of refused) {
      await dialog.locator('input').setInputFiles(image)
      await expectInSight(dialog.getByRole('alert').getByText(reason))
      assert(await dialog.getByRole('button', { name: 'Save and resend' }).isDisabled())
      await dialog.getByRole('button', { name: `Remove ${image.name}` }).click()
      assert.equal(await dialog.getByRole('alert').count(), 0)
    }

    // As many as the host allows in one batch, and so one too many beside the kept image.
    await dialog.locator('input').setInputFiles(Array.from({ length: 20 }, (_, at) => file(`${at}.png`, shade(at + 1))))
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
      [' /model ', '/model is a command'],
      ['see dsh-session:abc', '“dsh-session:abc” does not name a session'],
    ]
    for (const [text, reason] of refused) {
      await dialog.getByRole('textbox').fill(text)
      assert.equal(await dialog.getByRole('alert').count(), 0, 'a refusal goes with the text that it was about')
      await refuse(session, reason)
    }
    await dialog.getByRole('textbox').fill('  /usr/bin is a folder\n')
    await save(dialog)
    assert.equal(heard(home)[1], 'user: /usr/bin is a folder')
  })

  await t.test("keeps another session's content in a message that mentions it", async (t) => {
    const other = await dsh.newSession()
    await dsh.prompt(other, 'the secret word is quince')
    const uri = `dsh-session:${Buffer.from(JSON.stringify(other)).toString('base64url')}`
    const id = await dsh.newSession()
    await dsh.prompt(id, `waht does @[Fruit](${uri}) say?`)
    const page = await openPage(await newContext(t, browser), dsh, id)
    const dialog = await press(message(page, 'waht'), 'Edit and resend')
    assert.equal(await dialog.getByRole('textbox').inputValue(), 'waht does @Fruit say?')
    await dialog.getByRole('textbox').fill('what does @Fruit say?')
    await save(dialog)
    assert.match(heard(home).join(), /what does @Fruit say\?.*quince/s)
    await message(page, 'what does').locator('[data-ref-chip=session]').waitFor()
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
    await focused(page.locator('[data-composer-card] textarea'))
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
