// What the page has of a turn outside the chat, and what the dialog says when the page or the session is not as usual.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { until } from '../harness/index.js'
import { editFrom, recallFrom } from '../harness/recall.js'
import { calling, sessionWith, shown, turnEnded } from '../recall/helpers.js'
import { inHost, probedHome, startJob } from '../recall/probed.js'
import { intercept, loseAnswer, loseRequest } from './network.js'
import { confirm, launch, message, newContext, openPage, press, promptSeq } from './page.js'
import { MARKER, expectChat } from './recall-helpers.js'
import { screenshot } from './screenshot.js'

const WIDE = { viewport: { width: 1700, height: 900 } }

test('around a recall', async (t) => {
  const home = await probedHome(t)
  const browser = await launch(t)
  const dsh = await home.boot()
  const { kimi } = home
  const open = async (t, id, options) => openPage(await newContext(t, browser, options), dsh, id)

  /** Hovers each mark of the turn rail, and compares what it shows. */
  async function expectRail(page, expected) {
    const marks = page.getByRole('navigation', { name: 'Turn navigation' }).getByRole('button')
    await until(async () => await marks.count() === expected.length, `${expected.length} marks`)
    for (const [at, text] of expected.entries()) {
      await marks.nth(at).focus()
      await until(async () => await page.getByRole('tooltip').textContent() === text, `the mark "${text}"`)
    }
    assert.equal(await page.getByRole('button', { name: /^Load and jump/ }).count(), 0)
  }

  await t.test('the turn rail has a mark for each turn on show, also after a reload and in a branch', async (t) => {
    const [id] = await sessionWith(dsh, 'one', 'two')
    kimi.reply({ say: 'secret answer' })
    await dsh.prompt(id, 'secret')
    const page = await open(t, id, WIDE)
    await expectRail(page, ['oneOK', 'twoOK', 'secretsecret answer'])
    await confirm(await press(message(page, 'secret'), 'Recall'), 'Recall')
    await editFrom(dsh, id, promptSeq(await dsh.prompt(id, 'tree')), 'three')
    await turnEnded(dsh, id)

    const held = Promise.withResolvers()
    kimi.reply({ ...calling('todo_write', { todos: [] }), stall: held.promise }, { say: 'secret too' })
    const asked = kimi.requests.length
    const turn = dsh.prompt(id, 'four')
    await until(() => kimi.requests.length > asked)
    await dsh.send(id, 'go left', { mode: 'steer' })
    held.resolve()
    await recallFrom(dsh, id, (await turn).findLast(({ data }) => data.source?.kind === 'user').seq)

    const kept = ['oneOK', 'twoOK', 'threeOK', 'four']
    await expectRail(page, kept)
    await screenshot(page, 'recall-rail')
    await page.reload()
    await expectRail(page, kept)

    const { sessionId: branch } = await dsh.call('session/fork', { sessionId: id })
    for (const [sessionId, title] of [[id, 'Trunk'], [branch, 'Twig']]) await dsh.call('session/rename', { sessionId, title })
    for (const title of ['Twig', 'Trunk', 'Twig']) {
      await page.getByRole('treeitem').getByText(title).click()
      await until(async () => (await page.title()).startsWith(title))
      await expectRail(page, kept)
    }
  })

  await t.test("the side panel closes a recalled turn's plan and diff, and keeps another's", async (t) => {
    await inHost(dsh, ({ on }) => on('user-questions/request', async () => ({ answers: [{ id: 'plan-review', selected: ['Approve'] }] })))
    t.after(() => inHost(dsh, ({ undo }) => undo()))
    const [id] = await sessionWith(dsh)
    const seqs = []
    for (const name of ['Kept', 'Elsewhere', 'Secret']) {
      await dsh.command(id, '/plan')
      kimi.reply(calling('exit_plan_mode', { plan: `# ${name} plan` }), ...(name === 'Secret' ? [calling('write', { file_path: 'new.txt', content: 'secret' })] : []))
      seqs.push(promptSeq(await dsh.prompt(id, `plan ${name}`)))
    }
    let page = await open(t, id, WIDE)
    const tabs = () => page.evaluate((id) => localStorage[`dsh.sidebar-right.v1.${id}`].match(/(?<="contentId":"dsh-resource:\/\/)[\w-]+/g).join(), id)
    for (const name of ['Kept', 'Elsewhere', 'Secret']) await page.getByRole('button', { name: `Open plan: ${name} plan` }).click()
    await page.getByRole('button', { name: 'View changes to new.txt' }).first().click()
    await until(async () => await tabs() === 'plan,plan,plan,changes-review', 'four panels')
    await screenshot(page, 'recall-panels-before')
    await confirm(await press(message(page, 'plan Secret'), 'Recall'), 'Recall')
    await until(async () => await tabs() === 'plan,plan', 'two panels')
    assert.equal(await page.getByText('Secret plan').count(), 0)

    // A recall that was made while this page was closed.
    await page.close()
    await recallFrom(dsh, id, seqs[1])
    page = await openPage(page.context(), dsh, id)
    await until(async () => await tabs() === 'plan', 'one panel')
    await page.getByRole('heading', { name: 'Kept plan' }).waitFor()
  })

  await t.test('the dialog offers to stop what the turns left running', async (t) => {
    const [id] = await sessionWith(dsh, 'one', 'two', 'three')
    const page = await open(t, id)
    const jobs = () => inHost(dsh, ({ ctx }, id) => ctx.get('jobs').list(id).length, id)
    await startJob(dsh, id, 'sleep 600 # <b>watch</b>')
    for (const [text, isStopped] of [['three', false], ['two', true]]) {
      const dialog = await press(message(page, text), 'Recall')
      await dialog.getByRole('listitem').getByText('A running job: sleep 600 # <b>watch</b>').waitFor()
      const stop = dialog.getByRole('checkbox', { name: /^Stop what/ })
      assert(await stop.isChecked())
      await stop.setChecked(isStopped)
      await screenshot(page, `recall-running-${text}`)
      await confirm(dialog, 'Recall')
      assert.equal(await jobs(), isStopped ? 0 : 1)
    }
  })

  await t.test('a command between two recalls stays in the chat', async (t) => {
    const [id] = await sessionWith(dsh)
    await dsh.command(id, '/plan')
    await dsh.prompt(id, 'one')
    await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'oops1')))
    await dsh.command(id, '/plan off')
    await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'oops2')))
    const page = await open(t, id)
    await expectChat(page, ['command', 'one', 'OK', MARKER, 'command', MARKER])
    await page.getByText('Plan mode off.').first().waitFor()
    await screenshot(page, 'recall-command-between')
  })

  await t.test('a tab that has missed updates is told of the turn that it does not show', async (t) => {
    const [id, , , three] = await sessionWith(dsh, 'one', 'two', 'three')
    const context = await newContext(t, browser)
    let missed
    await context.routeWebSocket(/./, (socket) => socket.connectToServer().onMessage((frame) => (missed ? missed.push(() => socket.send(frame)) : socket.send(frame))))
    const page = await openPage(context, dsh, id)
    await message(page, 'three').waitFor()
    missed = []
    await editFrom(dsh, id, three, 'replaced <b>elsewhere</b>')
    await turnEnded(dsh, id)

    const dialog = await press(message(page, 'two'), 'Recall')
    const warning = dialog.getByText(/missed updates.*“replaced <b>elsewhere<\/b>”/)
    await warning.waitFor()
    await screenshot(page, 'recall-behind')
    for (const send of missed) send()
    missed = undefined
    await warning.waitFor({ state: 'detached' })
  })

  await t.test('a lost answer makes no second copy, and copies differ where the sidebar shows them', async (t) => {
    const [id, , two, three] = await sessionWith(dsh, 'one', 'two', 'three')
    await dsh.call('session/rename', { sessionId: id, title: 'Cache design' })
    await recallFrom(dsh, id, three)
    await recallFrom(dsh, id, two)
    const page = await open(t, id)
    const copies = () => page.getByRole('treeitem').getByText(/Cache design/).allTextContents().then((titles) => titles.toSorted().join())
    await intercept(page, 'openCopy', loseAnswer)
    await page.getByRole('button', { name: 'Open a copy' }).click()
    await page.getByRole('alert').getByText('DSH cannot be reached').waitFor()
    await page.getByRole('button', { name: 'Open a copy' }).click()
    await expectChat(page, ['one', 'OK', 'two', 'OK', MARKER])
    await page.getByRole('button', { name: 'Open a copy' }).click()
    await expectChat(page, ['one', 'OK', 'two', 'OK', 'three', 'OK'])
    await until(async () => await copies() === 'Cache design,Copy 1: Cache design,Copy 2: Cache design', 'two copies')
    await screenshot(page, 'recall-copies')
  })

  await t.test("a copy whose request was lost is not mistaken for another marker's, which was made meanwhile", async (t) => {
    const [id, , two] = await sessionWith(dsh, 'one', 'two')
    await dsh.call('session/rename', { sessionId: id, title: 'Two markers' })
    await recallFrom(dsh, id, two)
    await dsh.prompt(id, 'three')
    await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'four')))
    const page = await open(t, id)
    const openCopy = page.getByRole('button', { name: 'Open a copy' })
    await intercept(page, 'openCopy', loseRequest)
    await openCopy.first().click()
    await page.getByRole('alert').getByText('DSH cannot be reached').waitFor()
    await openCopy.last().click()
    await expectChat(page, ['one', 'OK', MARKER, 'three', 'OK', 'four', 'OK'])
    await page.getByRole('treeitem').getByText('Two markers', { exact: true }).click()
    await expectChat(page, ['one', 'OK', MARKER, 'three', 'OK', MARKER])
    await openCopy.first().click()
    await expectChat(page, ['one', 'OK', 'two', 'OK'])
  })

  await t.test('a branch loses the title that it got from a message that is recalled in it', async (t) => {
    const [id] = await sessionWith(dsh, 'password hunter2')
    await until(async () => (await shown(dsh, id)).title === 'Test session')
    const page = await open(t, id)
    await page.getByRole('button', { name: 'Branch into a new conversation' }).click()
    await until(async () => (await page.title()).startsWith('Test session (1)'), 'the branch')
    const dialog = await press(message(page, 'hunter2'), 'Recall')
    await dialog.getByText('The title, which came from these turns, is replaced').waitFor()
    await confirm(dialog, 'Recall')
    await until(async () => (await page.title()).startsWith('workspace'), 'the new title')
  })

  await t.test('while DSH waits for an approval or an answer, the advice is to give it', async (t) => {
    const [approving, asking] = [(await sessionWith(dsh, 'one'))[0], (await sessionWith(dsh, 'one'))[0]]
    async function expectAdvice(id, prompt, shownText) {
      const page = await open(t, id)
      await dsh.send(id, prompt)
      await page.getByText(shownText).filter({ visible: true }).first().waitFor()
      const dialog = await press(message(page, 'one'), 'Recall')
      await dialog.getByRole('button', { name: 'Recall' }).click()
      await dialog.getByRole('alert').getByText('DSH is waiting for your answer below').waitFor()
      await screenshot(page, `recall-awaits-${prompt}`)
    }
    kimi.reply(calling('ask_user_question', { questions: [{ id: 'q', question: 'Left or right?', options: [{ label: 'Left' }, { label: 'Right' }] }] }))
    await expectAdvice(asking, 'ask', 'Left or right?')
    await inHost(dsh, ({ ctx, on }) => on('agent/request', async ({ agent, signal }, next) => {
      await ctx.get('approval').request({ agent, signal, toolName: 'bash', reason: 'May I go on?' })
      return next()
    }))
    await expectAdvice(approving, 'approve', 'May I go on?')
  })
})
