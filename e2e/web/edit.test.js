import assert from 'node:assert/strict'
import { test } from 'node:test'
import { until } from '../harness/index.js'
import { PLACEHOLDER, confirm, heard, imagePart, launch, message, newContext, openPage, png, press, recallHome } from './page.js'

const shade = (level) => png(() => [level, 0, 0])
const file = (name, buffer) => ({ name, mimeType: 'image/png', buffer })
const prompts = (events) => events.filter(({ type, data }) => type === 'user/message' && data.source.kind === 'user').map(({ data }) => data)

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
  async function edit(t, content) {
    const id = await dsh.newSession()
    await dsh.prompt(id, content)
    const page = await openPage(await newContext(t, browser), dsh, id)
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
    await dialog.getByRole('alert').getByText(reason).waitFor()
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

  await t.test('refuses a bad image and too many, then succeeds with the same draft', async (t) => {
    const session = await edit(t, [imagePart('kept.png', shade(0)), { type: 'text', text: 'before' }])
    const { dialog } = session
    await dialog.getByRole('textbox').fill('my draft')
    await dialog.locator('input').setInputFiles(file('broken.png', Buffer.from('not a picture')))
    await refuse(session, 'An image was not accepted')
    await dialog.getByRole('button', { name: 'Remove broken.png' }).click()

    // As many as the host allows in one batch, and so one too many beside the kept image.
    await dialog.locator('input').setInputFiles(Array.from({ length: 20 }, (_, at) => file(`${at}.png`, shade(at + 1))))
    await refuse(session, 'at most 20 images')
    await dialog.getByRole('button', { name: 'Remove 0.png' }).click()
    await save(dialog)
    assert.match(heard(home)[1], /^user: my draft( attachment:\S+){20}$/)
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
    await dsh.api('session.cancel', { sessionId: session.id })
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
    await dialog.getByRole('textbox').dispatchEvent('keydown', { key: 'Escape', isComposing: true })
    await dialog.getByRole('button', { name: 'Remove wrong.png' }).click()
    await focused(dialog.getByRole('textbox'))

    const confirmButton = dialog.getByRole('button', { name: 'Save and resend', disabled: false })
    await confirmButton.press('Tab')
    await focused(dialog.getByRole('button', { name: 'Close' }))
    await page.keyboard.press('Shift+Tab')
    await focused(confirmButton)
    await dialog.getByRole('button', { name: 'Cancel' }).press('Control+Enter')
    await until(() => heard(home).join() === `user: ${PLACEHOLDER},user: before`, 'the edit')
  })

  // Last, because picking a model also makes it the default.
  await t.test('refuses images for a model without vision that was picked since', async (t) => {
    const session = await edit(t, 'before')
    await dsh.api('session.selectModel', { sessionId: session.id, provider: 'kimi', model: 'kimi-text' })
    await hand(session.dialog, 'drop', 'new.png', shade(1))
    await refuse(session, 'kimi-text does not accept images')
    await session.dialog.getByRole('button', { name: 'Remove new.png' }).click()
    await save(session.dialog)
    assert.equal(home.kimi.requests.at(-1).model, 'kimi-text')
  })
})
