import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { until } from '../harness/index.js'
import { ask, editFrom, recallFrom } from '../harness/recall.js'
import { crashWithEditQueued, storedFiles } from '../recall/edit-helpers.js'
import { gatedHome, sessionWith } from '../recall/helpers.js'
import { hang, holdBack, intercept, loseAnswer, loseRequest } from './network.js'
import { confirm, expectRows, heard, imagePart, launch, message, newContext, openPage, png, press, promptSeq } from './page.js'
import { screenshot } from './screenshot.js'

const TURN = ['user', 'turn-process', 'assistant-step', 'turn-tail']
const MARKER = 'channel-guard-recall'
const button = (within, name) => within.getByRole('button', { name, exact: true })

test('drafts, and requests that fail', async (t) => {
  const home = await gatedHome(t)
  await home.plugin('add', await home.pack(join(import.meta.dirname, 'announcer')))
  const browser = await launch(t)
  let dsh = await home.boot()
  const context = await newContext(t, browser)

  /** Opens a dialog on the second of two messages, and waits for its preview. */
  async function open(t, action, content = 'before') {
    const [id, , seq] = await sessionWith(dsh, 'first', content)
    const page = await openPage(context, dsh, id)
    t.after(() => page.close())
    const dialog = await press(message(page, 'before'), action)
    await dialog.getByText(/^1 turn,/).waitFor()
    return { id, seq, page, dialog, field: dialog.getByRole('textbox') }
  }
  async function edit(t, content) {
    const opened = await open(t, 'Edit and resend', content)
    await opened.field.fill('my draft')
    return opened
  }

  const prompts = async (id) => (await dsh.events(id))
    .filter(({ type, data }) => type === 'user/message' && data.source.kind === 'user').map(({ data }) => data.content.at(-1).text)
  const storedDrafts = (page, id) => page.evaluate((id) => Object.keys(localStorage).filter((key) => key.includes('.draft.') && key.endsWith(id)).length, id)
  const addImage = (dialog) => dialog.locator('input[type=file]').setInputFiles({ name: 'added.png', mimeType: 'image/png', buffer: png(() => [4, 5, 6]) })
  const imageIsShown = (dialog) => until(() => dialog.getByRole('img', { name: 'added.png' }).evaluate((image) => image.naturalWidth), 'the thumbnail')

  await t.test('a draft outlives Escape, the Trajectory tab and a reload, and is offered on its message', async (t) => {
    const { id, page, dialog, field } = await edit(t, [imagePart('kept.png', png(() => [1, 2, 3])), { type: 'text', text: 'before' }])
    await addImage(dialog)
    await page.keyboard.press('Escape')
    await page.getByRole('tab', { name: 'Trajectory' }).click()
    await message(page, 'before').waitFor({ state: 'detached' })
    await page.getByRole('tab', { name: 'Chat' }).click()
    await button(message(page, 'before'), 'Open the draft').click()
    assert.equal(await field.inputValue(), 'my draft')
    await imageIsShown(dialog)
    await until(async () => await storedFiles(page) === 1, 'the stored image')

    await page.reload()
    await button(message(page, 'before'), 'Open the draft').click()
    assert.equal(await field.inputValue(), 'my draft')
    await imageIsShown(dialog)
    await confirm(dialog, 'Save and resend')
    await until(() => /^user: my draft( attachment:\S+){2}$/.test(heard(home).at(-1)), 'the edit, with both images')
    assert.deepEqual([await storedDrafts(page, id), await storedFiles(page)], [0, 0])
  })

  await t.test('an added image that the browser did not keep is named, and is not left out in silence', async (t) => {
    const { page, dialog } = await edit(t)
    await page.evaluate(() => (IDBObjectStore.prototype.put = () => {
      throw new DOMException('The disk is full.', 'QuotaExceededError')
    }))
    await addImage(dialog)
    await imageIsShown(dialog)
    await page.reload()
    await button(page, 'Open the draft').click()
    await dialog.getByRole('alert').getByText('added.png cannot be read').waitFor()
    assert(await button(dialog, 'Save and resend').isDisabled())
  })

  await t.test('a tab that was open before a draft was begun offers it, and costs it nothing', async (t) => {
    const { id, page, dialog, field } = await open(t, 'Edit and resend')
    const other = await openPage(context, dsh, id)
    t.after(() => other.close())
    await field.fill('my draft')
    await addImage(dialog)
    await imageIsShown(dialog)
    await until(async () => await storedFiles(page) === 1, 'the stored image')

    await button(other, 'Open the draft').click()
    await imageIsShown(other.getByRole('dialog'))
    await other.keyboard.press('Escape')
    assert.equal(await storedDrafts(other, id), 1)

    // The other tab learns of the save too, and may be the first to find that it was sent. Here it is, since this one gets no answers.
    await intercept(page, 'outcome', hang, Infinity)
    const answer = Promise.withResolvers()
    await intercept(page, 'edit', async (route) => {
      const response = await route.fetch()
      await answer.promise
      await route.fulfill({ response })
    })
    await button(dialog, 'Save and resend').click()
    await until(async () => await storedDrafts(page, id) === 0, 'the other tab to drop the draft')
    assert.equal(await field.inputValue(), 'my draft')
    answer.resolve()
    await dialog.waitFor({ state: 'detached' })
    assert.deepEqual(await prompts(id), ['first', 'before', 'my draft'])
  })

  for (const [how, goOn] of Object.entries({ typed: (page) => page.keyboard.type('!'), closed: (page) => page.keyboard.press('Escape') })) {
    await t.test(`a draft that another tab discards while its dialog is open keeps its files when it is ${how}`, async (t) => {
      const { id, page, dialog, field } = await edit(t)
      const others = await storedFiles(page)
      await addImage(dialog)
      await until(async () => await storedFiles(page) === others + 1, 'the stored image')
      const other = await openPage(context, dsh, id)
      t.after(() => other.close())
      await button(other, 'Open the draft').click()
      await confirm(other.getByRole('dialog'), 'Cancel')
      await until(async () => await storedDrafts(page, id) === 0 && await storedFiles(page) === others, 'the draft to be discarded')

      await field.focus()
      await goOn(page)
      await until(async () => await storedFiles(page) === others + 1, 'the image to be stored again')
      await page.reload()
      await button(page, 'Open the draft').click()
      await confirm(dialog, 'Save and resend')
      await until(() => /^user: my draft!? attachment:\S+$/.test(heard(home).at(-1)), 'the edit, with its image')
    })
  }

  await t.test('a long upload shows how far it is, and is not taken for a DSH that does not answer', async (t) => {
    const { id, page, dialog } = await edit(t)
    await dialog.locator('input[type=file]').setInputFiles({ name: 'large.pdf', mimeType: 'application/pdf', buffer: Buffer.alloc(2_400_000) })
    const devtools = await context.newCDPSession(page)
    await devtools.send('Network.enable')
    await devtools.send('Network.emulateNetworkConditions', { offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: 200_000 })
    await button(dialog, 'Save and resend').click()
    // That takes about ten seconds.
    await dialog.getByRole('status').getByText(/^Uploading large\.pdf: 8\d%$/).waitFor()
    await screenshot(page, 'edit-uploading')
    assert(await button(dialog, 'Save and resend').isDisabled())
    await dialog.waitFor({ state: 'detached' })
    assert.deepEqual(await prompts(id), ['first', 'before', 'my draft'])
  })

  await t.test('text that is typed while a save is pending becomes a draft of the new message', async (t) => {
    const { id, page, dialog, field } = await edit(t)
    const request = await holdBack(page, 'edit')
    await field.press('Control+Enter')
    await request.arrived
    await dialog.getByRole('status').getByText('Saving…').waitFor()
    await page.keyboard.type(', and more')
    request.release()
    await dialog.getByText('What you changed after that was not.').waitFor()
    assert.equal(await field.inputValue(), 'my draft, and more')
    await expectRows(page, [...TURN, MARKER, ...TURN])

    await confirm(dialog, 'Save and resend')
    await message(page, 'and more').waitFor()
    assert.deepEqual(await prompts(id), ['first', 'before', 'my draft', 'my draft, and more'])
  })

  await t.test('an edit that DSH drops after its turns are gone stays in the dialog, and can be sent again', async (t) => {
    const { id, page, dialog, field } = await edit(t)
    await field.fill('FAIL at the gate')
    await button(dialog, 'Save and resend').click()
    await dialog.getByText('DSH did not send your edit').waitFor()
    await dialog.getByText('No more turns will be removed').waitFor()
    assert.equal(await field.inputValue(), 'FAIL at the gate')
    await field.fill('my draft')
    await confirm(dialog, 'Save and resend')
    await message(page, 'my draft').waitFor()
    await page.getByText('was not sent').waitFor({ state: 'detached' })
    assert.deepEqual(await prompts(id), ['first', 'before', 'my draft'])
    assert.equal(await storedDrafts(page, id), 0)
  })

  await t.test('an edit whose turn is slow to start is kept while it waits, and offered back when that turn is stopped', async (t) => {
    const { id, dialog, field } = await edit(t)
    await field.fill('STALL at the gate')
    await button(dialog, 'Save and resend').click()
    await dialog.getByRole('alert').getByText('waiting in DSH’s queue').waitFor()
    await dsh.call('session/cancel', { sessionId: id })
    await dialog.getByText('DSH did not send your edit').waitFor()
    assert.equal(await field.inputValue(), 'STALL at the gate')
  })

  await t.test('an unsent edit is offered in a page that never had the draft', async (t) => {
    const [id, seq] = await sessionWith(dsh, 'before')
    await editFrom(dsh, id, seq, 'FAIL at the gate')
    const page = await openPage(context, dsh, id)
    t.after(() => page.close())
    await button(page.getByText('Your edited message was not sent.'), 'Open the draft').click()
    assert.equal(await page.getByRole('dialog').getByRole('textbox').inputValue(), 'FAIL at the gate')
  })

  await t.test('the draft of a message that was recalled since is offered until it is discarded, also if a save of it once failed', async (t) => {
    const { id, seq, page, dialog, field } = await edit(t)
    await intercept(page, 'edit', loseRequest)
    const outcome = await holdBack(page, 'outcome')
    await button(dialog, 'Save and resend').click()
    await outcome.arrived
    await page.keyboard.press('Escape')
    await recallFrom(dsh, id, seq)
    await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'another')))
    await page.getByText(/^2 turns recalled/).waitFor()
    const offer = page.getByText('an unsent edit of a recalled message').filter({ visible: true })
    await offer.waitFor()
    await screenshot(page, 'draft-stranded')
    await button(offer, 'Open the draft').click()
    await dialog.getByText('no longer in the conversation').waitFor()
    await screenshot(page, 'draft-stranded-dialog')
    assert.equal(await field.inputValue(), 'my draft')
    await confirm(dialog, 'Discard the draft')
    await offer.waitFor({ state: 'detached' })
    assert.equal(await storedDrafts(page, id), 0)
  })

  await t.test('a save that never arrived says so, costs no button, and can be made again', async (t) => {
    const { id, page, dialog, field } = await edit(t)
    await intercept(page, 'ping', loseRequest, Infinity)
    await intercept(page, 'edit', loseRequest)
    const outcome = await holdBack(page, 'outcome')
    await button(dialog, 'Save and resend').click()
    await dialog.getByRole('alert').getByText('it is not known whether this worked').waitFor()
    await button(dialog, 'Keep the draft').waitFor()
    const failedPing = page.waitForEvent('requestfailed', (request) => request.postData()?.includes('"ping"'))
    await page.evaluate(() => void fetch('/api/announce', { method: 'POST' }))
    await failedPing
    outcome.release()
    await dialog.getByRole('alert').getByText('did not reach DSH, and nothing was removed').waitFor()
    assert.equal(await page.locator('.dcg-actions button').count(), 4)
    assert.equal(await field.inputValue(), 'my draft')

    await confirm(dialog, 'Save and resend')
    assert.deepEqual(await prompts(id), ['first', 'before', 'my draft'])
  })

  await t.test('a save that DSH answers with an error says which', async (t) => {
    const { page, dialog } = await edit(t)
    await intercept(page, 'edit', (route) => route.fulfill({ status: 500 }))
    await button(dialog, 'Save and resend').click()
    await dialog.getByRole('alert').getByText(/was not saved, and nothing was removed: .*HTTP 500/).waitFor()
    await confirm(dialog, 'Cancel')
  })

  await t.test('a save cannot be cancelled while DSH is frozen, and the dialog says that it may go through', { skip: process.platform === 'win32' }, async (t) => {
    const { id, page, dialog } = await edit(t)
    dsh.child.kill('SIGSTOP')
    t.after(() => dsh.child.kill('SIGCONT'))
    await button(dialog, 'Save and resend').click()
    await confirm(dialog, 'Keep the draft')
    await button(page.getByText('DSH has not confirmed your edit yet.'), 'Open the draft').click()
    await dialog.getByText('It may still go through').waitFor()
    assert.equal(await button(dialog, 'Cancel').count(), 0)
    await screenshot(page, 'draft-frozen')
    dsh.child.kill('SIGCONT')
    await dialog.waitFor({ state: 'detached' })
    assert.deepEqual(await prompts(id), ['first', 'before', 'my draft'])
  })

  await t.test('a save that was given up for lost cannot arrive after the draft is cancelled', async (t) => {
    const { id, page, dialog } = await edit(t)
    let lost
    await intercept(page, 'edit', (route, payload) => {
      lost = payload
      return route.abort()
    })
    await button(dialog, 'Save and resend').click()
    await confirm(dialog, 'Cancel')
    assert.deepEqual(await ask(dsh, lost), { refused: { code: 'notSaved' } })
    assert.deepEqual(await prompts(id), ['first', 'before'])
  })

  await t.test('trying a save again after a lost answer says that it had worked, and sends nothing twice', async (t) => {
    const { id, page, dialog } = await edit(t)
    await intercept(page, 'edit', loseAnswer)
    const automatic = await holdBack(page, 'outcome')
    await button(dialog, 'Save and resend').click()
    await automatic.arrived
    let isReachable = false
    await intercept(page, 'outcome', (route) => (isReachable ? route.fallback() : route.abort()), Infinity)
    await button(dialog, 'Try again').click()
    await dialog.getByRole('alert').getByText('it is not known whether this worked').waitFor()
    isReachable = true
    await dialog.getByText('Your edit was sent, once.').waitFor()
    await confirm(dialog, 'OK')
    assert.deepEqual(await prompts(id), ['first', 'before', 'my draft'])
    assert.equal(await storedDrafts(page, id), 0)
  })

  await t.test('trying a recall again after a lost answer says that it had worked', async (t) => {
    const { id, page, dialog } = await open(t, 'Recall')
    await intercept(page, 'recall', loseAnswer)
    await button(dialog, 'Recall').click()
    await dialog.getByRole('alert').getByText('it is not known whether this worked').waitFor()
    await dsh.prompt(id, 'sent since')
    await button(dialog, 'Try again').click()
    await dialog.getByText('The recall did go through.').waitFor()
    await confirm(dialog, 'OK')
    await expectRows(page, [...TURN, MARKER, ...TURN])
  })

  await t.test('a save that hangs shows progress, lets the user out, and can be tried again', async (t) => {
    const { id, page, dialog, field } = await edit(t)
    await intercept(page, 'edit', hang, 2)
    await button(dialog, 'Save and resend').click()
    await dialog.getByRole('status').getByText('Saving…').waitFor()
    assert(await button(dialog, 'Keep the draft').isEnabled())
    await page.keyboard.press('Escape')
    await dialog.waitFor({ state: 'detached' })

    await button(page, 'Open the draft').click()
    assert.equal(await field.inputValue(), 'my draft')
    await button(dialog, 'Save and resend').click()
    await dialog.getByRole('status').getByText('has not answered yet').waitFor()
    await confirm(dialog, 'Try again')
    assert.deepEqual(await prompts(id), ['first', 'before', 'my draft'])
  })

  await t.test('a preview or a copy that fails is worded, and can be tried again', async (t) => {
    const { page, dialog } = await open(t, 'Recall')
    await confirm(dialog, 'Cancel')
    await intercept(page, 'preview', loseRequest)
    await press(message(page, 'before'), 'Recall')
    await dialog.getByRole('alert').getByText('DSH cannot be reached').waitFor()
    await button(dialog, 'Try again').click()
    await confirm(dialog, 'Recall')

    await intercept(page, 'openCopy', loseRequest)
    await button(page, 'Open a copy').click()
    await page.getByRole('alert').getByText('DSH cannot be reached').waitFor()
    await button(page, 'Open a copy').click()
    await expectRows(page, [...TURN, ...TURN])
  })

  await t.test('an edit that a crash left in the queue is offered, and can be sent', async (t) => {
    const [id, , seq] = await sessionWith(dsh, 'first', 'before')
    dsh = await crashWithEditQueued(home, dsh, id, seq, 'my draft')
    const page = await openPage(context, dsh, id)
    t.after(() => page.close())
    const offer = page.getByText('Your edited message was not sent.')
    await offer.waitFor()
    await screenshot(page, 'draft-unsent')
    await button(offer, 'Open the draft').click()
    await confirm(page.getByRole('dialog'), 'Save and resend')
    await expectRows(page, [...TURN, MARKER, ...TURN])
    await offer.waitFor({ state: 'detached' })
    assert.deepEqual(await prompts(id), ['first', 'before', 'my draft'])
  })

  await t.test('an edit is kept whenever DSH is stopped during its save', async (t) => {
    for (const [signal, delay] of [['SIGKILL', 5], ['SIGTERM', 12]]) {
      const { id, page, dialog } = await edit(t)
      const stopped = Promise.withResolvers()
      await intercept(page, 'edit', (route) => {
        setTimeout(() => stopped.resolve(dsh.stop(signal)), delay)
        return route.fallback()
      })
      await button(dialog, 'Save and resend').click()
      await stopped.promise
      // DSH's own page does not outlive a restart of this build.
      await page.close()
      dsh = await home.restart(dsh)
      const next = await openPage(context, dsh, id)

      // How far the edit got depends on the moment. Whatever did not reach the conversation must be offered.
      const wasSent = (await prompts(id)).includes('my draft')
      t.diagnostic(`${signal} after ${delay} ms: ${wasSent ? 'sent' : 'not sent'}`)
      if (!wasSent) {
        await button(next, 'Open the draft').click()
        await next.getByText(/did not reach DSH|did not send your edit/).waitFor()
        await confirm(next.getByRole('dialog'), 'Save and resend')
      }
      await until(async () => await storedDrafts(next, id) === 0, 'the draft to go')
      assert.deepEqual(await prompts(id), ['first', 'before', 'my draft'])
      await next.close()
    }
  })
})
