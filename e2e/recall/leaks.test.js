// Whatever else reads a session's log must not bring recalled turns back, and what they changed must be put back or named.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { test } from 'node:test'
import { until } from '../harness/index.js'
import { ask, confirmation, editFrom, recallFrom } from '../harness/recall.js'
import { storeSessions } from '../stored/index.js'
import { heard, promptSeq } from '../web/page.js'
import { GAP, calling, mention, preview, sessionWith, shown, turnEnded } from './helpers.js'
import { endRests, inHost, probedHome, requestsOf, startJob, stopTurn } from './probed.js'
import { storedSession } from './stored.js'

const SECRET = 'password hunter2'
const forking = calling('subagent_fork', { description: 'Sum up', prompt: 'sum up' })
const writing = (...items) => calling('todo_write', { todos: items.map((content) => ({ content, status: 'pending' })) })

test('recalled turns', async (t) => {
  const home = await probedHome(t)
  const stored = await storedSession(home)
  const migrated = await storeSessions(home)
  let dsh = await home.boot()
  const { kimi } = home
  const sessions = []
  async function session(...prompts) {
    const made = await sessionWith(dsh, ...prompts)
    sessions.push(made[0])
    return made
  }

  const recallsOf = async (id) => (await shown(dsh, id)).channelGuardRecalls.recalls
  const copyAt = async (sessionId, seq, title) => (await ask(dsh, { action: 'openCopy', sessionId, seq, title, requestId: crypto.randomUUID() })).sessionId
  const branchAt = async (sessionId, atSeq) => (await dsh.call('session/fork', { sessionId, atSeq })).sessionId
  const isChild = ({ messages }) => JSON.stringify(messages).includes('delegated subagent')

  /** Has the model answer subagents with `reply` until the test ends. */
  function answerSubagents(t, reply) {
    const usual = kimi.fallback
    kimi.fallback = (request) => (isChild(request) ? reply(request) : usual())
    t.after(() => (kimi.fallback = usual))
  }

  /** Sends a prompt whose turn forks a subagent, and waits until its report has been read. */
  async function delegate(id, send = () => dsh.send(id, 'delegate')) {
    const before = (await dsh.events(id)).length
    kimi.reply(forking)
    await send()
    await until(async () => (await dsh.events(id)).slice(before).some(({ data }) => data.source?.kind === 'subagent-settled'), "the subagent's report")
    await turnEnded(dsh, id)
  }

  function assertForkSawOnlyKept(requests) {
    const child = requests.find((request) => request.includes('delegated subagent'))
    assert.match(child, /"keep"/)
    for (const request of requests) assert.doesNotMatch(request, /hunter2/)
  }

  await t.test('of the first release stay hidden, also from a subagent, and open as copies', async () => {
    const prompts = () => heard(home).filter((line) => line.startsWith('user: ') && line !== GAP).map((line) => line.slice('user: '.length))
    await dsh.events(stored)
    const markers = await recallsOf(stored)
    assert.deepEqual(markers.map(({ turns }) => turns.length), [2, 1, 1])

    const requests = await requestsOf(home, () => delegate(stored))
    assert(requests.some((request) => request.includes('delegated subagent')))
    for (const request of requests) assert.doesNotMatch(request, /"(two|three|fiev|six)"/)
    assert.deepEqual(prompts().slice(0, 4), ['one', 'four', 'five', 'delegate'])

    const copies = []
    for (const { seq } of markers) {
      await dsh.prompt(await copyAt(stored, seq), 'next')
      copies.push(prompts().join(' '))
    }
    assert.deepEqual(copies, ['one two three next', 'one four fiev next', 'one four five six next'])
  })

  await t.test('of DSH 0.1.0 are not run by a branch that has them in its queue, and are counted as before', async () => {
    await dsh.prompt(migrated.branchBeforeSecret, 'next')
    assert.deepEqual(heard(home), ['user: one', 'assistant: OK', 'user: next'])
    await dsh.prompt(migrated.branchAtSecret, 'next')
    assert.deepEqual(heard(home), ['user: one', 'assistant: OK', GAP, 'user: next'])

    await dsh.events(migrated.recalls)
    const recalls = await recallsOf(migrated.recalls)
    assert.deepEqual(recalls.map(({ turns }) => turns.length), [2, 2])
    await dsh.prompt(await copyAt(migrated.recalls, recalls[0].seq), 'next')
    assert.deepEqual(heard(home).filter((line) => line.startsWith('user')), ['user: one', 'user: two', 'user: three', 'user: next'])
    sessions.push(migrated.branchBeforeSecret, migrated.recalls)
  })

  await t.test('stay out of a subagent that forks in the next turn', async () => {
    const [id, , secret] = await session('keep', SECRET)
    await recallFrom(dsh, id, secret)
    assertForkSawOnlyKept(await requestsOf(home, () => delegate(id)))
  })

  await t.test('stay out of a background subagent that an edit starts, with the goal that they set', async (t) => {
    const [id] = await session('keep')
    kimi.reply(calling('create_goal', { objective: SECRET }), { say: 'Hm', stall: true })
    await dsh.send(id, 'set a goal')
    await until(() => JSON.stringify(kimi.requests.at(-1).messages).includes('hunter2'), 'the goal')
    await stopTurn(home, dsh, id)
    const secret = (await dsh.events(id)).findLast(({ data }) => data.source?.kind === 'user').seq

    answerSubagents(t, ({ messages }) => (messages.at(-1).role === 'tool' ? { say: 'Done' } : calling('get_goal', {})))
    assertForkSawOnlyKept(await requestsOf(home, () => delegate(id, () => editFrom(dsh, id, secret, 'delegate'))))
  })

  await t.test('stay out of a branch that ends before the recall, made from a session that is not open', async () => {
    const [id, , secret] = await session('keep', SECRET, 'later')
    await recallFrom(dsh, id, secret)
    dsh = await home.restart(dsh)
    const branch = await branchAt(id, secret)
    sessions.push(branch)
    await dsh.prompt(branch, 'go on')
    assert.deepEqual(heard(home), ['user: keep', 'assistant: OK', GAP, 'user: go on'])
  })

  await t.test('stay out of a branch that is cut anywhere in them, and so do their to-dos', async () => {
    const [id] = await session()
    kimi.reply(writing('kept'))
    await dsh.prompt(id, 'keep')
    kimi.reply(writing(SECRET))
    const turn = await dsh.prompt(id, SECRET)
    await recallFrom(dsh, id, promptSeq(turn))
    const seqOf = (type) => turn.find((event) => event.type === type).seq
    for (const type of ['agent/inbox/spliced', 'turn/start', 'step/start', 'todo/write', 'turn/end']) {
      const branch = await branchAt(id, seqOf(type))
      sessions.push(branch)
      if (seqOf(type) > promptSeq(turn)) await until(async () => (await shown(dsh, branch)).todos?.[0].content === 'kept', `the kept to-do after ${type}`)
      await turnEnded(dsh, branch)
      const requests = await requestsOf(home, () => dsh.prompt(branch, 'go on'))
      assert.deepEqual(requests.map((request) => [request.includes('"go on"'), request.includes('hunter2')]), [[true, false]], type)
    }
  })

  await t.test('stay out of a branch that does not name its parent, as from DSH 0.2.3', async (t) => {
    await inHost(dsh, ({ service, replace }) => {
      const { create } = service('agents')
      replace(service('agents'), 'create', function withoutParent(options) {
        delete options.meta.parentSession
        return create.call(this, options)
      })
    })
    t.after(() => inHost(dsh, ({ undo }) => undo()))
    const [id, , secret] = await session('keep', SECRET)
    const { seq } = await recallFrom(dsh, id, secret)
    const branch = await branchAt(id, seq - 1)
    assert.equal(await inHost(dsh, async ({ agent }, id) => 'parentSession' in (await agent(id)).session.header, branch), false)
    await turnEnded(dsh, branch)
    await dsh.prompt(branch, 'go on')
    assert.deepEqual(heard(home), ['user: keep', 'assistant: OK', GAP, 'user: go on'])
    await dsh.prompt(await copyAt(id, seq), 'go on')
    assert(heard(home).includes(`user: ${SECRET}`))
  })

  await t.test('stay in a branch that was made before the recall', async () => {
    const [id, , second] = await session('keep', 'second')
    const branch = await branchAt(id)
    await recallFrom(dsh, id, second)
    await dsh.prompt(branch, 'go on')
    assert.deepEqual(heard(home), ['user: keep', 'assistant: OK', 'user: second', 'assistant: OK', 'user: go on'])
  })

  await t.test('stay out of a mention of their session, and out of a summary', async () => {
    const long = ' and so on'.repeat(400)
    const [id, , , secret] = await session(`keep${long}`, `more${long}`, SECRET)
    await recallFrom(dsh, id, secret)
    const requests = await requestsOf(home, async () => {
      await session(`Read ${mention('it', id)}`)
      await dsh.prompt(id, 'next')
      assert.equal((await dsh.command(id, '/compact')).kind, 'success')
    })
    assert.equal(requests.length, 3)
    for (const request of requests) assert(request.includes('keep and so on') && !request.includes('hunter2'))
  })

  await t.test('lose the title that was made from them, and the next title is made without them', async () => {
    const [id, secret] = await session(SECRET)
    const title = async () => (await shown(dsh, id)).title
    await until(async () => await title() === 'Test session')
    assert.deepEqual((await preview(dsh, id, secret)).reverts, [{ kind: 'title' }])
    const { seq } = await recallFrom(dsh, id, secret)
    assert.equal(await title(), 'workspace')

    await dsh.prompt(id, 'design the cache')
    await until(async () => await title() === 'Test session')
    const titleRequests = (await dsh.events(id)).slice(seq).filter(({ type }) => type === 'session/title-llm-request')
    assert.equal(titleRequests.length, 1)
    assert.match(JSON.stringify(titleRequests), /design the cache/)
    assert.doesNotMatch(JSON.stringify(titleRequests), /hunter2/)
  })

  await t.test('leave a title that the user typed, or that a kept turn gave', async () => {
    const [id, first, second] = await session('one', 'two')
    assert.deepEqual((await preview(dsh, id, second)).reverts, [])
    await dsh.call('session/rename', { sessionId: id, title: 'Mine' })
    await editFrom(dsh, id, first, 'new')
    await turnEnded(dsh, id)
    assert.equal((await shown(dsh, id)).title, 'Mine')
  })

  await t.test('lose the title that a branch or a copy got from them, unless the user typed it', async () => {
    const [id, first, second] = await sessionWith(dsh, SECRET, 'two')
    await until(async () => (await shown(dsh, id)).title === 'Test session')
    const { seq } = await recallFrom(dsh, id, second)
    // The page names a branch as soon as it is made.
    async function namedBranch(parent, title, atSeq) {
      const sessionId = await branchAt(parent, atSeq)
      await dsh.call('session/rename', { sessionId, title })
      await turnEnded(dsh, sessionId)
      return sessionId
    }
    const branch = await namedBranch(id, 'Test session (1)')
    const derived = [branch, await namedBranch(branch, 'Test session (2)'), await namedBranch(id, 'Test session (1)', first)]
    for (const title of ['Copy 1: Test session', '副本 2：Test session', 'Copy (Jan 2, 14:32): Test session (2)']) derived.push(await copyAt(id, seq, title))
    await dsh.call('session/rename', { sessionId: id, title: 'Mine' })
    const typed = [await namedBranch(id, 'Mine (1)', second - 1), await namedBranch(branch, 'Other')]

    for (const sessionId of [...derived, ...typed]) {
      const before = (await shown(dsh, sessionId)).title
      await recallFrom(dsh, sessionId, first)
      assert.equal((await shown(dsh, sessionId)).title, typed.includes(sessionId) ? before : 'workspace', before)
    }
  })

  await t.test('give the working directory back', async () => {
    await mkdir(join(home.workspace, 'elsewhere'))
    const [id] = await session('one')
    kimi.reply(calling('working_directory', { cd: 'elsewhere' }))
    const seq = promptSeq(await dsh.prompt(id, 'move'))
    assert.deepEqual((await preview(dsh, id, seq)).reverts, [{ kind: 'workingDirectory', path: home.workspace }])
    await recallFrom(dsh, id, seq)
    kimi.reply(calling('write', { file_path: 'note.txt', content: 'x' }))
    const requests = await requestsOf(home, () => dsh.prompt(id, 'write'))
    assert(existsSync(join(home.workspace, 'note.txt')))
    assert.doesNotMatch(requests.join(), /\belsewhere\\"/)
  })

  await t.test('leave the model knowing the date and the zone, also after a restart', async () => {
    const readings = () => JSON.stringify(kimi.requests.at(-1).messages).match(/Time sampled while/g)?.length
    const zone = { clientTimeZone: 'Asia/Shanghai' }
    const [id] = await session()
    await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'one', zone)))
    const second = promptSeq(await dsh.prompt(id, 'two', zone))
    assert.equal(readings(), 1)
    await recallFrom(dsh, id, second)
    dsh = await home.restart(dsh)
    await dsh.prompt(id, 'three', zone)
    assert.match(JSON.stringify(kimi.requests.at(-1).messages), /Time sampled while[^"]*Asia\/Shanghai/)
    await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'four', zone)))
    await dsh.prompt(id, 'five', zone)
    assert.equal(readings(), 1, 'a reading that was kept is not taken again')
  })

  await t.test('do not take with them a command that came between two recalls', async () => {
    const [id] = await session()
    await dsh.command(id, '/plan')
    await dsh.prompt(id, 'one')
    await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'oops1')))
    await dsh.command(id, '/plan off')
    await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'oops2')))
    assert.deepEqual((await recallsOf(id)).map(({ turns }) => turns.length), [1, 1])
    await dsh.prompt(id, 'next')
    assert.deepEqual(heard(home).slice(-4), [GAP, 'user: The user switched this session back to the default mode.', GAP, 'user: next'])
  })

  /** Answers the next plan review as its Approve button does. */
  const approvePlan = () => inHost(dsh, ({ on, undo }) => on('user-questions/request', async () => {
    undo()
    return { answers: [{ id: 'plan-review', selected: ['Approve'] }] }
  }))
  const isPlanning = () => kimi.requests.at(-1).messages[0].content.includes('You are in plan mode')

  await t.test('give plan mode back if they approved a plan', async () => {
    const [id] = await session('one')
    await dsh.command(id, '/plan')
    await dsh.prompt(id, 'think')
    await approvePlan()
    kimi.reply(calling('exit_plan_mode', { plan: '# Plan' }))
    const seq = promptSeq(await dsh.prompt(id, 'present it'))
    assert(!isPlanning())

    assert.deepEqual((await preview(dsh, id, seq)).reverts, [{ kind: 'planMode', active: true }])
    await recallFrom(dsh, id, seq)
    assert.deepEqual((await shown(dsh, id)).plan, { active: true, pending: false })
    await dsh.prompt(id, 'again')
    assert(isPlanning())
    assert.deepEqual(heard(home).slice(-2), [GAP, 'user: again'])
  })

  await t.test('take with them a plan mode that was entered later, after asking again', async () => {
    const [id, , second] = await session('one', 'two')
    const confirmed = await confirmation(dsh, id, second)
    await dsh.command(id, '/plan')
    const { refused } = await ask(dsh, { action: 'recall', ...confirmed })
    assert.deepEqual([refused.code, refused.preview.reverts], ['changed', [{ kind: 'planMode', active: false }]])
    await editFrom(dsh, id, second, 'edited')
    await turnEnded(dsh, id)
    assert(!isPlanning())
    assert.deepEqual(heard(home), ['user: one', 'assistant: OK', GAP, 'user: edited'])
  })

  await t.test('give the to-do list back, with no call to the model', async () => {
    const [id] = await session('one')
    const todos = async () => (await shown(dsh, id)).todos?.map(({ content }) => content)
    kimi.reply(writing('kept'))
    const first = promptSeq(await dsh.prompt(id, 'plan'))
    kimi.reply(writing('secret', 'more'))
    const second = promptSeq(await dsh.prompt(id, 'plan more'))
    // The list of a turn that was edited away must not come back with the recall of the edit.
    kimi.reply(writing('edited'))
    const { messageSeq } = await editFrom(dsh, id, second, 'plan otherwise')
    await turnEnded(dsh, id)

    assert.deepEqual((await preview(dsh, id, messageSeq)).reverts, [{ kind: 'todos', count: 1 }])
    assert.deepEqual(await requestsOf(home, () => recallFrom(dsh, id, messageSeq)), [])
    assert.deepEqual(await todos(), ['kept'])
    await recallFrom(dsh, id, first)
    assert.equal(await todos(), undefined)
    await dsh.prompt(id, 'next')
    assert.deepEqual(heard(home), ['user: one', 'assistant: OK', GAP, 'user: next'])
  })

  await t.test('leave the to-do list that they only wrote again', async () => {
    const [id] = await session()
    kimi.reply(writing('same'))
    await dsh.prompt(id, 'plan')
    kimi.reply(writing('same'), { status: 400 })
    await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'go on')))
    assert.deepEqual((await shown(dsh, id)).todos, [{ content: 'same', status: 'pending' }])
  })

  await t.test('stay out of every request through recalls, an edit, a compaction, forks, copies and restarts', async () => {
    const long = ' and so on'.repeat(400)
    const [id, , , , first, second] = await session('keep', `more${long}`, `still more${long}`, `${SECRET} 1`, `${SECRET} 2`)
    await recallFrom(dsh, id, second)
    dsh = await home.restart(dsh)
    const requests = await requestsOf(home, async () => {
      let edited
      await delegate(id, async () => (edited = await editFrom(dsh, id, first, '<b>one</b>\r\ntwo')))
      assert(heard(home).includes('user: <b>one</b>\r\ntwo'))
      const { seq } = await recallFrom(dsh, id, edited.messageSeq)

      // The copy has the edit again, and the turns that the edit replaced are still recalled in it and in its forks.
      const copy = await copyAt(id, seq)
      dsh = await home.restart(dsh)
      const branch = await branchAt(copy, first)
      sessions.push(copy, branch)
      for (const sessionId of [copy, branch, id]) {
        await delegate(sessionId)
        assert.equal(heard(home).join().includes('<b>one</b>'), sessionId === copy)
      }
      assert.equal((await dsh.command(id, '/compact')).kind, 'success')
    })
    for (const request of requests) assert.doesNotMatch(request, /hunter2/)

    const copy = sessions.at(-2)
    await dsh.prompt(await copyAt(copy, (await recallsOf(copy)).at(-1).seq), 'next')
    assert.deepEqual(heard(home).slice(-4), [`user: ${SECRET} 1`, 'assistant: OK', GAP, 'user: next'])
  })

  await t.test('are followed by a turn that succeeds if the last of them failed, so that DSH has nothing to continue', async () => {
    const [id] = await session('one')
    kimi.reply({ status: 400 })
    const { seq } = await recallFrom(dsh, id, promptSeq(await dsh.prompt(id, 'two')))
    const after = (await dsh.events(id)).slice(seq).filter(({ type }) => /^(turn|step)\//.test(type))
    assert.deepEqual(after.map(({ type, data }) => data.reason?.kind ?? type), ['turn/start', 'completed'])
  })

  await t.test('give the goal back, paused', async () => {
    const [id, , second] = await session('one', 'two')
    const goal = async () => (await shown(dsh, id)).goal?.goal
    kimi.reply({ say: 'Hm', stall: true })
    const asked = kimi.requests.length
    await dsh.command(id, '/goal ship it')
    await until(() => kimi.requests.length > asked)
    await stopTurn(home, dsh, id)
    await until(async () => (await goal()).phase === 'paused')
    const third = promptSeq(await dsh.prompt(id, 'three'))
    await dsh.command(id, `/goal edit ${SECRET}`)
    assert.equal((await goal()).objective, SECRET)

    assert.deepEqual((await preview(dsh, id, third)).reverts, [{ kind: 'goal', objective: 'ship it' }])
    await recallFrom(dsh, id, third)
    assert.partialDeepStrictEqual(await goal(), { objective: 'ship it', phase: 'paused' })
    assert.deepEqual((await preview(dsh, id, second)).reverts, [{ kind: 'goal', objective: null }])
    await recallFrom(dsh, id, second)
    assert.equal(await goal(), undefined)
    assert.equal(kimi.requests.length, asked + 2, 'the goal that came back started no round')
  })

  /** A session with a job that its first turn started, and a job and a subagent of its second. */
  async function busySession(t) {
    const [id] = await sessionWith(dsh, 'one')
    await startJob(dsh, id, 'earlier')
    const release = Promise.withResolvers()
    answerSubagents(t, () => ({ say: SECRET, stall: release.promise }))
    kimi.reply(calling('subagent', { description: 'Look around', prompt: 'look' }))
    const before = kimi.requests.length
    const seq = promptSeq(await dsh.prompt(id, 'two'))
    await until(() => kimi.requests.slice(before).some(isChild), 'the subagent')
    await startJob(dsh, id, `echo ${SECRET}`)
    return { id, seq, release: release.resolve }
  }

  await t.test('have their running work named and stopped, with no report, and name what stays', async (t) => {
    const { id, seq } = await busySession(t)
    sessions.push(id)
    await dsh.command(id, '/permission read-only')
    await inHost(dsh, ({ ctx }, id) => ctx.get('schedule').create(id, { title: 'Remind me', prompt: 'now', after_seconds: 9999 }), id)
    const { running, outlasts } = await preview(dsh, id, seq)
    assert.deepEqual(running, [{ kind: 'subagent', label: 'Look around' }, { kind: 'job', label: `echo ${SECRET}` }])
    assert.deepEqual(outlasts, [
      { kind: 'subagentSession', label: 'Look around' }, { kind: 'permissions', label: 'read-only' }, { kind: 'schedule', label: 'Remind me' },
    ])
    assert.deepEqual(await requestsOf(home, () => recallFrom(dsh, id, seq)), [])
    const [child] = (await shown(dsh, id)).subagentCatalog
    const left = await inHost(dsh, ({ ctx }, id, child) => [ctx.get('jobs').list(id).map(({ label }) => label), Boolean(ctx.get('agents').get(child))], id, child.id)
    assert.deepEqual(left, [['earlier'], false])
    await endRests(home)
    await dsh.prompt(id, 'next')
    assert.doesNotMatch(heard(home).join(), /hunter2|ubagent/)
  })

  const isRunning = (childId) => inHost(dsh, ({ ctx }, id) => Boolean(ctx.get('agents').get(id)), childId)

  await t.test('have an older subagent that they wrote to named and stopped, and no other', async (t) => {
    const { id } = await busySession(t)
    kimi.reply(calling('subagent', { description: 'Bystander', prompt: 'look' }))
    const before = kimi.requests.length
    await dsh.prompt(id, 'three')
    await until(() => kimi.requests.slice(before).some(isChild), 'the second subagent')
    const [written, bystander] = (await shown(dsh, id)).subagentCatalog.map((child) => child.id)
    kimi.reply(calling('send_message', { agent_id: written, message: `${SECRET}, and not "agent_id": "${bystander}"` }))
    const seq = promptSeq(await dsh.prompt(id, 'tell it'))

    const { running, outlasts } = await preview(dsh, id, seq)
    assert.deepEqual([running, outlasts], [[{ kind: 'subagent', label: 'Look around' }], [{ kind: 'subagentSession', label: 'Look around' }]])
    assert.deepEqual(await requestsOf(home, () => recallFrom(dsh, id, seq)), [])
    assert.deepEqual([await isRunning(written), await isRunning(bystander)], [false, true])
    await endRests(home)
  })

  await t.test("of a branch have the branch's own subagents stopped, and not its parent's", async (t) => {
    const { id, seq } = await busySession(t)
    const branch = await branchAt(id)
    kimi.reply(calling('subagent', { description: 'Own', prompt: 'look' }))
    const before = kimi.requests.length
    await dsh.prompt(branch, 'three')
    await until(() => kimi.requests.slice(before).some(isChild), "the branch's subagent")
    const children = (await dsh.events(branch)).filter(({ type }) => type === 'subagent/catalog').map(({ data }) => data.childId)

    const { running } = await preview(dsh, branch, seq)
    await recallFrom(dsh, branch, seq)
    await endRests(home)
    assert.deepEqual(await Promise.all(children.map(isRunning)), [true, false])
    assert.deepEqual(running, [{ kind: 'subagent', label: 'Own' }])
  })

  await t.test('leave their work running if the user asks for that', async (t) => {
    const { id, seq, release } = await busySession(t)
    await ask(dsh, { action: 'recall', ...await confirmation(dsh, id, seq), keepRunning: true })
    release()
    await until(async () => (await dsh.events(id)).some(({ data }) => data.source?.kind === 'subagent-settled'), 'the report')
    await turnEnded(dsh, id)
    assert.match(heard(home).at(-1), /hunter2/)
  })

  await t.test('leave logs that DSH opens without the plugin, and forks without them', async () => {
    const [justRecalled, , secret] = await session('keep', SECRET)
    await recallFrom(dsh, justRecalled, secret)
    assert.doesNotMatch(dsh.stderr, /channel-guard/)
    await dsh.stop()
    await endRests(home)
    await home.plugin('remove', 'dsh-channel-guard')
    dsh = await home.boot()
    assertForkSawOnlyKept(await requestsOf(home, () => delegate(justRecalled)))
    for (const id of sessions) {
      const added = await dsh.prompt(id, 'still there?')
      assert.equal(added.find(({ type }) => type === 'turn/end').data.reason.kind, 'completed')
      assert.doesNotMatch(heard(home).join(), /hunter2/)
    }
  })
})
