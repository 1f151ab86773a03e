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
import { inHost, probedHome, requestsOf, startJob, stopTurn } from './probed.js'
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
    await dsh.call('session/cancel', { sessionId: id })
    await turnEnded(dsh, id)
    const secret = (await dsh.events(id)).findLast(({ data }) => data.source?.kind === 'user').seq

    const isChild = ({ messages }) => JSON.stringify(messages).includes('delegated subagent')
    const hasResult = ({ messages }) => messages.at(-1).role === 'tool'
    const usual = kimi.fallback
    kimi.fallback = (request) => (isChild(request) && !hasResult(request) ? calling('get_goal', {}) : usual())
    kimi.reply(calling('subagent_fork', { description: 'Sum up', prompt: 'sum up' }))
    const requests = await requestsOf(home, async () => {
      const before = kimi.requests.length
      await editFrom(dsh, id, secret, 'delegate')
      await until(() => kimi.requests.slice(before).some((request) => isChild(request) && hasResult(request)), "the subagent's second step")
      await until(async () => (await dsh.events(id)).some(({ type, data }) => type === 'user/message' && /^subagent/.test(data.source.kind)), 'its notice')
      await turnEnded(dsh, id)
    })
    kimi.fallback = usual
    assertForkSawOnlyKept(requests)
  })

  await t.test('stay out of a branch that ends before the recall, made from a session that is not open', async () => {
    const [id, , secret] = await session('keep', SECRET, 'later')
    await recallFrom(dsh, id, secret)
    dsh = await home.restart(dsh)
    const { sessionId: branch } = await dsh.call('session/fork', { sessionId: id, atSeq: secret })
    sessions.push(branch)
    await dsh.prompt(branch, 'go on')
    assert.deepEqual(heard(home), ['user: keep', 'assistant: OK', GAP, 'user: go on'])
  })

  await t.test('stay in a branch that was made before the recall', async () => {
    const [id, , second] = await session('keep', 'second')
    const { sessionId: branch } = await dsh.call('session/fork', { sessionId: id })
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

  /** Answers the next plan review of a session as its Approve button does. */
  function approvePlan(sessionId) {
    const socket = new WebSocket(new URL('/api/events.mux', dsh.url.replace('http', 'ws')))
    socket.onmessage = async ({ data }) => {
      const { rpcId, payload } = JSON.parse(data)
      if (payload?.type !== 'question/requested' || payload.sessionId !== sessionId) return
      socket.close()
      const value = { sessionId, answer: { answers: [{ id: 'plan-review', selected: ['Approve'] }] } }
      const body = JSON.stringify({ type: 'client-response', rpcId, result: { ok: true, value } })
      await fetch(new URL('/api/respond', dsh.url), { method: 'POST', headers: { 'content-type': 'application/json' }, body })
    }
  }
  const isPlanning = () => kimi.requests.at(-1).messages[0].content.includes('You are in plan mode')

  await t.test('give plan mode back if they approved a plan', async () => {
    const [id] = await session('one')
    await dsh.command(id, '/plan')
    await dsh.prompt(id, 'think')
    approvePlan(id)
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
      kimi.reply(forking)
      const edited = await editFrom(dsh, id, first, '<b>one</b>\r\ntwo')
      await turnEnded(dsh, id)
      assert(heard(home).includes('user: <b>one</b>\r\ntwo'))
      const { seq } = await recallFrom(dsh, id, edited.messageSeq)

      // The copy has the edit again, and the turns that the edit replaced are still recalled in it and in its forks.
      const { sessionId: copy } = await ask(dsh, { action: 'openCopy', sessionId: id, seq })
      dsh = await home.restart(dsh)
      const { sessionId: branch } = await dsh.call('session/fork', { sessionId: copy, atSeq: first })
      sessions.push(copy, branch)
      for (const sessionId of [copy, branch, id]) {
        await delegate(sessionId)
        assert.equal(heard(home).join().includes('<b>one</b>'), sessionId === copy)
      }
      assert.equal((await dsh.command(id, '/compact')).kind, 'success')
    })
    for (const request of requests) assert.doesNotMatch(request, /hunter2/)

    const copy = sessions.at(-2)
    const { markers } = await overview(dsh, copy)
    await dsh.prompt((await ask(dsh, { action: 'openCopy', sessionId: copy, seq: markers.at(-1).seq })).sessionId, 'next')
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
    await dsh.call('session/cancel', { sessionId: id })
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

  await t.test('have their running jobs and subagents named, and a change of permissions', async () => {
    const job = (command) => calling('bash', { command, description: 'Wait', run_in_background: true })
    kimi.reply(job('sleep 600'))
    const [id] = await session('one')
    const usual = kimi.fallback
    kimi.fallback = ({ messages }) => (JSON.stringify(messages).includes('delegated subagent') ? { say: 'Hm', stall: true } : usual())
    kimi.reply(job('sleep 601'), calling('subagent', { description: 'Look around', prompt: 'look' }))
    const seq = promptSeq(await dsh.prompt(id, 'two'))
    await until(() => kimi.requests.slice(-2).some(({ messages }) => messages.some(({ content }) => content === 'look')), 'the subagent')
    kimi.fallback = usual
    await dsh.command(id, '/permission read-only')
    assert.deepEqual((await preview(dsh, id, seq)).outlasts, [
      { kind: 'job', label: 'sleep 601' }, { kind: 'subagent', label: 'Look around' }, { kind: 'permissions', label: 'read-only' },
    ])
  })

  await t.test('leave logs that DSH opens without the plugin, and forks without them', async () => {
    const [justRecalled, , secret] = await session('keep', SECRET)
    await recallFrom(dsh, justRecalled, secret)
    assert.doesNotMatch(dsh.stderr, /channel-guard/)
    await dsh.stop()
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
