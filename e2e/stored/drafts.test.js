// The drafts that release 0029b94 kept in a browser are all offered again, though DSH has renumbered their messages.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { until } from '../harness/index.js'
import { filePart, storedFiles } from '../recall/edit-helpers.js'
import { confirm, heard, launch, message, newContext, openPage, promptSeq, recallHome } from '../web/page.js'
import { storeDrafts, storeSessions } from './index.js'

const button = (within, name) => within.getByRole('button', { name, exact: true })
const keysOf = (page, format) => page.evaluate((prefix) => Object.keys(localStorage).filter((key) => key.startsWith(prefix)), `dsh-channel-guard.draft.${format}:`)

/** Opens the draft that `offer` has, and returns its text. */
async function openDraft(offer) {
  await button(offer, 'Open the draft').click()
  return offer.page().getByRole('dialog').getByRole('textbox').inputValue()
}

test('drafts in format 1', async (t) => {
  const home = await recallHome(t)
  const ids = await storeSessions(home)
  const dsh = await home.boot()
  const context = await newContext(t, await launch(t))
  await storeDrafts(context, dsh)

  await t.test('are offered on their messages, with their images and mentions', async () => {
    const page = await openPage(context, dsh, ids.drafts)
    const dialog = page.getByRole('dialog')
    assert.equal(await openDraft(page.getByText('an unsent edit of a recalled message')), 'draft of four')
    await confirm(dialog, 'Discard the draft')
    assert.equal(await openDraft(message(page, 'one')), 'draft of one')
    await page.keyboard.press('Escape')

    assert.equal(await openDraft(message(page, 'three')), 'draft of three @Fruit')
    await dialog.getByText('did not reach DSH').waitFor()
    assert(await dialog.getByRole('checkbox', { name: 'Fruit' }).isChecked())
    await confirm(dialog, 'Cancel')

    await page.reload()
    assert.equal(await openDraft(message(page, 'two')), 'draft of two')
    await confirm(dialog, 'Save and resend')
    const { content } = (await dsh.events(ids.drafts)).findLast(({ data }) => data.source?.kind === 'user').data
    assert.deepEqual(content.map((block) => block.text ?? block.attachment.name), ['blue.png', 'added.png', 'draft of two'])
    assert.equal(await storedFiles(page), 0)
    assert.equal((await keysOf(page, 1)).length, 1, 'that of the session which has not been opened')
    await page.close()
  })

  await t.test('are offered for an edit that was not sent', async () => {
    const page = await openPage(context, dsh, ids.unsent)
    await until(async () => (await keysOf(page, 1)).length === 0, 'the migration')
    assert.equal(await openDraft(page.getByText('Your edited message was not sent.')), 'draft at the marker')
    await confirm(page.getByRole('dialog'), 'Save and resend')
    await until(() => heard(home).at(-1) === 'user: draft at the marker', 'the edit')
    await page.close()
  })

  await t.test('keep the files of a message from DSH 0.2, and are offered even if their message cannot be found', async () => {
    const sessionId = await dsh.newSession()
    const seq = promptSeq(await dsh.prompt(sessionId, [await filePart(dsh, sessionId, 'notes.txt', 'x'), { type: 'text', text: 'before' }]))
    const page = await openPage(context, dsh, sessionId)
    await page.evaluate((places) => {
      for (const place of places) {
        localStorage[`dsh-channel-guard.draft.1:${place.seq}:${place.sessionId}`] = JSON.stringify({ place, draft: { text: `at ${place.seq}`, pictures: [], attempts: [] } })
      }
    }, [{ sessionId, seq }, { sessionId, seq: 999 }])
    await page.reload()
    assert.equal(await openDraft(page.getByText('an unsent edit of a recalled message')), 'at 999')
    await page.keyboard.press('Escape')
    assert.equal(await openDraft(message(page, 'before')), `at ${seq}`)
    await button(page, 'Remove notes.txt').waitFor()
  })
})
