// What release 0029b94 stored on DSH 0.1.0-rc.8 opens whole, and goes on where it stopped.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { PLACEHOLDER, heard, recallHome } from '../web/page.js'
import { storeSessions } from './index.js'

test('sessions that DSH migrates', async (t) => {
  const home = await recallHome(t)
  const ids = await storeSessions(home)
  const dsh = await home.boot()

  /** What the user has said, as the model hears it in the session's next turn. */
  async function saidIn(sessionId) {
    await dsh.prompt(sessionId, 'next')
    return heard(home).filter((line) => line.startsWith('user: ')).map((line) => line.slice('user: '.length).replace(PLACEHOLDER, 'GAP'))
  }

  await t.test('keep their recalls, also in copies and branches', async () => {
    assert.deepEqual(await saidIn(ids.recalls), ['one', 'GAP', 'four', 'GAP', 'next'])
    assert.deepEqual(await saidIn(ids.copy), ['one', 'GAP', 'four', 'GAP', 'six', 'next'])
    assert.deepEqual(await saidIn(ids.branchAtEnd), ['one', 'GAP', 'four', 'GAP', 'in the branch', 'next'])
    for (const name of ['secret', 'unsent']) assert.deepEqual(await saidIn(ids[name]), ['one', 'GAP', 'next'], name)
    assert.deepEqual(await saidIn(ids.branchAtSecret), ['one', 'GAP', 'next'])
  })

  await t.test('keep an edit with its images', async () => {
    assert.match((await saidIn(ids.edited)).join(), /^one,GAP,two( attachment:\S+){2},next$/)
    const edit = (await dsh.events(ids.edited)).find(({ data }) => data.content?.at(-1).text === 'two').data
    const images = edit.content.slice(0, -1).map(({ attachment }) => attachment)
    assert.deepEqual(images.map(({ name }) => name), ['red.png', 'green.png'])
    for (const { attachmentId, bytes } of images) {
      const { data } = await dsh.call('session/attachment', { sessionId: ids.edited, attachmentId })
      assert.equal(Buffer.from(data, 'base64').length, bytes)
    }
  })

  await t.test('keep their damaged turns and their mentions', async () => {
    assert.equal((await saidIn(ids.damaged)).length, 5)
    assert.match((await saidIn(ids.drafts)).join(), /,three @Fruit,## Referenced sessions.*,GAP,next$/)
  })
})
