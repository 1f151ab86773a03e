import assert from 'node:assert/strict'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { test } from 'node:test'
import { until } from '../harness/index.js'
import { ask, recallFrom } from '../harness/recall.js'
import { shown } from '../recall/helpers.js'
import { stopTurn } from '../recall/probed.js'
import { PLACEHOLDER, composer, confirm, heard, imagePart, launch, message, newContext, openPage, png, press, promptSeq, recallHome } from './page.js'
import { MARKER, expectChat } from './recall-helpers.js'
import { screenshot } from './screenshot.js'

const gap = `user: ${PLACEHOLDER}`
const lookAround = { say: 'Looking', calls: [{ name: 'read', arguments: { file_path: 'notes.txt' } }] }

test('recall', async (t) => {
  const home = await recallHome(t)
  const browser = await launch(t)
  await writeFile(join(home.workspace, 'notes.txt'), 'secret-output')
  let dsh = await home.boot()

  async function session(...prompts) {
    const id = await dsh.newSession()
    for (const prompt of prompts) await dsh.prompt(id, prompt)
    return id
  }
  /** This build of DSH throws in a page that stays open through a restart, with or without the plugin. */
  async function restart(context) {
    for (const page of context.pages()) await page.close()
    dsh = await home.restart(dsh)
  }
  const recall = async (page, text) => confirm(await press(message(page, text), 'Recall'), 'Recall')

  await t.test('takes a message and all after it from the page and the model, in every tab and for good', async (t) => {
    const id = await session('one')
    home.kimi.reply(lookAround, { say: 'Seen' })
    await dsh.prompt(id, [imagePart('red.png', png(() => [255, 0, 0])), { type: 'text', text: 'two' }])
    await dsh.prompt(id, 'three')
    assert.match(heard(home).join(), /attachment:.*secret-output/s)
    const context = await newContext(t, browser)
    const [other, page] = [await openPage(context, dsh, id), await openPage(context, dsh, id)]
    const before = await dsh.events(id)

    const dialog = await press(message(page, 'two'), 'Recall')
    await dialog.getByText(/^2 turns/).waitFor()
    await dialog.getByText('Nothing is erased on disk').waitFor()
    await confirm(dialog, 'Recall')
    for (const tab of [page, other]) await expectChat(tab, ['one', 'OK', MARKER])
    assert.equal(await page.getByRole('img', { name: 'red.png' }).count(), 0)
    await composer(page).and(page.locator(':focus')).waitFor()

    const after = await dsh.events(id)
    assert.deepEqual(after.slice(0, before.length), before, 'no event is changed')
    const messages = after.slice(before.length).filter(({ surfaceOp }) => surfaceOp)
    assert.deepEqual(messages.map(({ data }) => data.source), [{ kind: 'plugin:dsh-channel-guard' }])

    // Killed outright: the recall must have been on disk when the dialog closed.
    await dsh.stop('SIGKILL')
    await restart(context)
    const later = await openPage(context, dsh, id)
    await expectChat(later, ['one', 'OK', MARKER])
    await dsh.prompt(id, 'four')
    assert.deepEqual(heard(home), ['user: one', 'assistant: OK', gap, 'user: four'])
    await expectChat(later, ['one', 'OK', MARKER, 'four', 'OK'])
  })

  await t.test('leaves one placeholder and one marker when repeated', async (t) => {
    const id = await session('one', 'two', 'three')
    const page = await openPage(await newContext(t, browser), dsh, id)
    await recall(page, 'three')
    await recall(page, 'two')
    for (const text of ['again', 'and again']) {
      await dsh.prompt(id, text)
      await recall(page, text)
    }
    await dsh.prompt(id, 'last')
    assert.deepEqual(heard(home), ['user: one', 'assistant: OK', gap, 'user: last'])
    await expectChat(page, ['one', 'OK', MARKER, 'last', 'OK'])
  })

  await t.test('of the first message gives the next turn its instructions anew', async (t) => {
    await writeFile(join(home.workspace, 'AGENTS.md'), 'Answer in haiku.')
    const id = await session('one')
    const context = () => home.kimi.requests.at(-1).messages.filter(({ content }) => /haiku|Current runtime context/.test(content)).length
    const first = context()
    assert(first >= 2)
    const page = await openPage(await newContext(t, browser), dsh, id)
    await recall(page, 'one')
    assert.equal(await page.locator('[data-chat-flow-key]:visible').count(), 1)
    await dsh.prompt(id, 'two')
    assert.deepEqual(heard(home), [gap, 'user: two'])
    assert.equal(context(), first)
  })

  await t.test('of a steering message keeps the start of its turn', async (t) => {
    const id = await dsh.newSession()
    const held = Promise.withResolvers()
    const asked = home.kimi.requests.length
    home.kimi.reply({ ...lookAround, stall: held.promise }, { say: 'Steered' })
    const turn = dsh.prompt(id, 'one')
    await until(() => home.kimi.requests.length > asked)
    await dsh.send(id, 'go left', { mode: 'steer' })
    held.resolve()
    await turn

    const page = await openPage(await newContext(t, browser), dsh, id)
    await recall(page, 'go left')
    await screenshot(page, 'recall-steering')
    await expectChat(page, ['one', 'Looking', MARKER])
    await dsh.prompt(id, 'two')
    assert.match(heard(home).join(), new RegExp(`^user: one,assistant: call,tool: [^,]*secret-output.*,${gap},user: two$`, 's'))
  })

  await t.test('holds through /compact, works after it, and explains what it cannot take', async (t) => {
    const long = ' and so on'.repeat(400)
    const id = await session(`one${long}`, `two${long}`, 'mistake')
    await dsh.call('session/rename', { sessionId: id, title: 'Long talk' })
    const page = await openPage(await newContext(t, browser), dsh, id)
    await recall(page, 'mistake')
    await dsh.prompt(id, 'three')

    home.kimi.reply({ say: 'The summary' })
    assert.equal((await dsh.command(id, '/compact')).kind, 'success')
    assert.equal(home.kimi.requests.at(-1).purpose, 'compaction')
    assert.doesNotMatch(heard(home).join(), /mistake/)

    const why = await press(message(page, 'two'), 'Why this cannot be edited or recalled')
    assert.equal(await message(page, 'two').locator('.dcg-actions button').count(), 1)
    await screenshot(page, 'recall-summarized')
    await confirm(why, 'Open a copy without it')
    await expectChat(page, ['one and so on and so', 'OK'])
    await page.getByRole('treeitem').getByText('Long talk', { exact: true }).click()

    await dsh.prompt(id, 'four')
    const summed = heard(home).slice(0, -1)
    assert.match(summed[0], /The summary/)
    await recall(page, 'four')
    await restart(page.context())
    await dsh.prompt(id, 'five')
    assert.deepEqual(heard(home), [...summed, gap, 'user: five'])
    await expectChat(await openPage(page.context(), dsh, id), ['one and so on and so', 'OK', 'two and so on and so', 'OK', MARKER, 'three', 'OK', 'manual-compaction', MARKER, 'five', 'OK'])
  })

  await t.test('names what will outlast it and what it puts back, before the user confirms', async (t) => {
    const id = await session('one')
    const todos = { name: 'todo_write', arguments: { todos: [{ content: 'Do it', status: 'pending' }] } }
    home.kimi.reply({ calls: [todos] }, { say: 'Started' })
    await dsh.prompt(id, 'two')
    await dsh.command(id, '/permission read-only')
    const page = await openPage(await newContext(t, browser), dsh, id)
    const dialog = await press(message(page, 'two'), 'Recall')
    await dialog.getByRole('listitem').getByText('The permissions: read-only').waitFor()
    await dialog.getByRole('listitem').getByText('The to-do list is cleared').waitFor()
    await confirm(dialog, 'Recall')
    await dsh.prompt(id, 'three')
    await expectChat(page, ['one', 'OK', MARKER, 'three', 'OK'])
  })

  await t.test('promises the earlier to-do list, and an edit does not, since its own turn clears the list', async (t) => {
    const id = await dsh.newSession()
    home.kimi.reply({ calls: [{ name: 'todo_write', arguments: { todos: [{ content: 'Do it', status: 'pending' }] } }] }, { say: 'Started' })
    for (const text of ['one', 'two']) await dsh.prompt(id, text)
    const page = await openPage(await newContext(t, browser), dsh, id)
    const dialog = await press(message(page, 'two'), 'Recall')
    await dialog.getByText('The earlier to-do list comes back').waitFor()
    await confirm(dialog, 'Cancel')

    await press(message(page, 'two'), 'Edit and resend')
    await dialog.getByText(/^1 turn,/).waitFor()
    assert.doesNotMatch(await dialog.innerText(), /to-do|put back/)
    await confirm(dialog, 'Save and resend')
    assert.equal((await shown(dsh, id)).todos?.length ?? 0, 0)
  })

  await t.test('says that plan mode and the goal go back, and the page then shows them as they were', async (t) => {
    const id = await session('one', 'two')
    const asked = home.kimi.requests.length
    home.kimi.reply({ stall: true })
    await dsh.command(id, '/goal ship <b>it</b>')
    await until(() => home.kimi.requests.length > asked)
    await stopTurn(home, dsh, id)
    await dsh.command(id, '/plan')
    await dsh.prompt(id, 'three')
    await dsh.command(id, '/plan off')
    await dsh.command(id, '/goal edit sink it')

    const page = await openPage(await newContext(t, browser), dsh, id)
    const planMode = page.getByRole('button', { name: /^Plan mode on/ })
    const goal = page.getByText('ship <b>it</b>', { exact: true }).and(page.locator(':not([data-chat-flow] *)')).filter({ visible: true })
    async function recallSaying(text, lines) {
      const dialog = await press(message(page, text), 'Recall')
      await dialog.getByText('These will be put back').waitFor()
      assert.deepEqual(await dialog.getByRole('listitem').allTextContents(), lines)
      await screenshot(page, `recall-reverts-${text}`)
      await confirm(dialog, 'Recall')
    }

    await recallSaying('three', ['Plan mode will be on again', 'The earlier goal comes back, and is not started: ship <b>it</b>'])
    for (const back of [planMode, goal]) await back.waitFor()
    await recallSaying('two', ['Plan mode will be off again', 'The goal is cleared'])
    for (const gone of [planMode, goal]) await gone.waitFor({ state: 'detached' })
    await expectChat(page, ['one', 'OK', MARKER])
  })

  await t.test("is not offered in a subagent's session", async (t) => {
    const id = await session('keep')
    await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'mistake')))
    home.kimi.reply({ calls: [{ name: 'subagent_fork', arguments: { description: 'Helper', prompt: 'the task of the child' } }] })
    await dsh.prompt(id, 'one')
    const page = await openPage(await newContext(t, browser), dsh, id)
    await message(page, 'one').getByRole('button', { name: 'Recall' }).waitFor({ state: 'attached' })
    await page.getByRole('button', { name: /subagent/i }).first().click()
    await page.getByRole('treeitem', { name: /Helper/ }).click()
    await message(page, 'the task of the child').waitFor()
    await page.getByText(/^1 turn recalled/).waitFor()
    assert.equal(await page.locator('.dcg-actions').or(page.getByRole('button', { name: 'Open a copy' })).count(), 0)
  })

  await t.test('asks again when another tab has swapped the last turn for a new one', async (t) => {
    const id = await session('one')
    const two = promptSeq(await dsh.prompt(id, 'two'))
    const page = await openPage(await newContext(t, browser), dsh, id)
    const dialog = await press(message(page, 'one'), 'Recall')
    await dialog.getByText(/^2 turns/).waitFor()
    await recallFrom(dsh, id, two)
    await dsh.prompt(id, 'new')
    await dialog.getByRole('button', { name: 'Recall' }).click()
    await dialog.getByRole('alert').getByText('has changed').waitFor()
    await expectChat(page, ['one', 'OK', MARKER, 'new', 'OK'])
    await confirm(dialog, 'Recall')
    await expectChat(page, [MARKER])
  })

  await t.test('asks again when a turn was added behind the dialog', async (t) => {
    const id = await session('one')
    const page = await openPage(await newContext(t, browser), dsh, id)
    const dialog = await press(message(page, 'one'), 'Recall')
    await dialog.getByText(/^1 turn,/).waitFor()
    await dsh.prompt(id, 'two')
    await dialog.getByRole('button', { name: 'Recall' }).click()
    await dialog.getByRole('alert').getByText('has changed').waitFor()
    await dialog.getByText(/^2 turns/).waitFor()
    await confirm(dialog, 'Recall')
    await expectChat(page, [MARKER])
  })

  await t.test('opens a copy with the recalled turns, which outlives a restart and leaves the old one alone', async (t) => {
    const id = await session('one', 'two')
    const page = await openPage(await newContext(t, browser), dsh, id)
    const dialog = await press(message(page, 'two'), 'Edit and resend')
    await dialog.getByRole('textbox').fill('edited')
    await confirm(dialog, 'Save and resend')
    await expectChat(page, ['one', 'OK', MARKER, 'edited', 'OK'])
    const asked = home.kimi.requests.length

    await page.getByRole('button', { name: 'Open a copy' }).click()
    await expectChat(page, ['one', 'OK', 'two', 'OK'])
    await page.getByText(/^Copy \d+: Test session/).first().waitFor()
    const copyId = await page.evaluate(() => JSON.parse(localStorage['dsh.sessions.current']).sessionId)
    await dsh.prompt(copyId, 'three')
    assert.equal(home.kimi.requests.length, asked + 1, 'the edit was not inherited as a queued prompt')
    const [original, copy] = home.kimi.requests.slice(-2)
    assert.deepEqual(copy.tools, original.tools)

    await restart(page.context())
    await dsh.prompt(copyId, 'four')
    assert.deepEqual(heard(home).filter((line) => line.startsWith('user')), ['user: one', 'user: two', 'user: three', 'user: four'])
    await dsh.prompt(id, 'more')
    assert.deepEqual(heard(home), ['user: one', 'assistant: OK', gap, 'user: edited', 'assistant: OK', 'user: more'])
  })

  await t.test('opens a session that no page has opened, and refuses a second time', async () => {
    const id = await session('one')
    const seq = promptSeq(await dsh.prompt(id, 'two'))
    dsh = await home.restart(dsh)
    assert((await recallFrom(dsh, id, seq)).seq > seq)
    const request = { action: 'preview', sessionId: id, seq }
    assert.equal((await ask(dsh, request)).refused.code, 'recalled')
    await assert.rejects(ask(dsh, { ...request, sessionId: 'session-none' }), /session-none.*not found/)
  })

  await t.test('is closed to other origins', async () => {
    const post = (origin) => fetch(new URL('/api/channel-guard.recall', dsh.url), {
      method: 'POST',
      headers: { 'content-type': 'application/json', cookie: dsh.cookie, origin },
      body: JSON.stringify({ type: 'client-request', rpcId: '1', method: 'channel-guard.recall', payload: { action: 'ping' } }),
    })
    assert.equal((await post(dsh.url)).status, 200)
    assert.equal((await post('https://example.com')).status, 403)
  })

  await t.test('leaves a session that loads, without its recalled turns, after the plugin is removed', async () => {
    const id = await session('one')
    await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'two')))
    await dsh.stop()
    await home.plugin('remove', 'dsh-channel-guard')
    dsh = await home.boot()
    await dsh.prompt(id, 'three')
    assert.deepEqual(heard(home), ['user: one', 'assistant: OK', gap, 'user: three'])
  })
})
