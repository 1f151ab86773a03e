// Recall's endpoint in the real DSH: what it stores, what it refuses, and how it bears races and a DSH that has changed.
import assert from 'node:assert/strict'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { test } from 'node:test'
import { until } from '../harness/index.js'
import { ask, confirmation, editFrom, recallFrom } from '../harness/recall.js'
import { PLACEHOLDER, heard, promptSeq } from '../web/page.js'
import { GAP, calling, preview, sessionWith, shown, turnEnded } from './helpers.js'
import { inHost, probedHome, requestsOf, startJob, stopTurn } from './probed.js'

const LONG = ' and so on'.repeat(400)
const writing = (content) => calling('todo_write', { todos: [{ content, status: 'pending' }] })

test("recall's endpoint", async (t) => {
  const home = await probedHome(t)
  const skillDir = join(home.env.DSH_AGENTS_HOME, 'skills/haiku')
  await mkdir(skillDir, { recursive: true })
  await writeFile(join(skillDir, 'SKILL.md'), '---\nname: haiku\ndescription: Poems\n---\nCount the syllables.\n')
  let dsh = await home.boot()
  const { kimi } = home
  t.afterEach(() => inHost(dsh, ({ undo }) => undo()))

  const fork = (action, sessionId, seq, more) => ask(dsh, { action, sessionId, seq, requestId: crypto.randomUUID(), ...more })
  const view = async (id) => (await shown(dsh, id)).channelGuardRecalls
  const prompts = () => heard(home).filter((line) => line.startsWith('user: ') && !line.includes('<skill')).map((line) => line.slice(6, 12))

  /** Runs a turn whose first reply is held back until these steering messages wait. Resolves to the `seq` of each. */
  async function steeredTurn(id, texts, firstReply, ...laterReplies) {
    const held = Promise.withResolvers()
    const asked = kimi.requests.length
    kimi.reply({ ...firstReply, stall: held.promise }, ...laterReplies)
    const turn = dsh.prompt(id, 'one')
    await until(() => kimi.requests.length > asked)
    for (const text of texts) await dsh.send(id, text, { mode: 'steer' })
    held.resolve()
    return (await turn).filter(({ type, data }) => type === 'user/message' && data.source.kind === 'user').slice(1).map(({ seq }) => seq)
  }

  await t.test('stores one event in format 1, and an empty turn after it', async () => {
    const [id, first] = await sessionWith(dsh, 'one', 'two')
    const before = await dsh.events(id)
    const shadowed = before.filter(({ seq, surfaceOp }) => seq >= first && surfaceOp).map(({ seq }) => seq)
    const { state, seq } = await recallFrom(dsh, id, first)
    const [{ data, surfaceOp, sourceEventSeqs }, ...more] = (await dsh.events(id)).slice(seq).filter(({ type }) => !/title|inbox/.test(type))
    assert.deepEqual([state, more.map(({ type }) => type)], ['recalled', ['turn/start', 'turn/end']])
    assert.match(data.id, /^channel-guard-recall-1-[\da-f-]{36}$/)
    assert.deepEqual(data, { id: data.id, role: 'user', content: [{ type: 'text', text: PLACEHOLDER }], source: { kind: 'plugin:dsh-channel-guard' } })
    assert.deepEqual([surfaceOp, sourceEventSeqs], [{ op: 'replace', startSeq: first, endSeq: shadowed.at(-1) }, shadowed])
  })

  await t.test('takes its range by position, so that a later summary of earlier turns stays', async () => {
    const [id, first, , third] = await sessionWith(dsh, `one${LONG}`, `two${LONG}`, 'three')
    // DSH's own compaction keeps the last turns only under pressure, so its event is written here.
    await inHost(dsh, async ({ agent }, id, third) => {
      const { session } = await agent(id)
      const nodes = session.surface.nodes.slice(1, session.surface.nodes.indexOf(third))
      const summary = { id: 'summary', role: 'user', content: [{ type: 'text', text: 'Summary' }], source: { kind: 'plugin:probe' } }
      session.append('user/message', summary, { surfaceOp: { op: 'replace', startSeq: nodes[0], endSeq: nodes.at(-1) }, sourceEventSeqs: nodes })
    }, id, third)
    assert.equal((await preview(dsh, id, first)).refused.code, 'compacted')
    assert.equal((await view(id)).summarized.length, 2)
    await recallFrom(dsh, id, third)
    assert.equal((await preview(dsh, id, third)).refused.code, 'recalled')
    await dsh.prompt(id, 'next')
    assert.deepEqual(heard(home), ['user: Summary', GAP, 'user: next'])
  })

  await t.test('offers a copy without a message that is in a summary, even after a stopped turn', async () => {
    const [id] = await sessionWith(dsh)
    kimi.reply({ stall: true })
    const asked = kimi.requests.length
    await dsh.send(id, `first${LONG}`)
    await until(() => kimi.requests.length > asked)
    await stopTurn(home, dsh, id)
    const second = promptSeq(await dsh.prompt(id, `second${LONG}`))
    await dsh.prompt(id, 'third')
    assert.equal((await dsh.command(id, '/compact')).kind, 'success')
    const [first] = (await view(id)).summarized
    assert.deepEqual((await view(id)).summarized.slice(0, 2), [promptSeq(await dsh.events(id)), second])
    assert.equal((await fork('branchBefore', id, first)).refused.code, 'first')
    const requests = await requestsOf(home, async () => dsh.prompt((await fork('branchBefore', id, second)).sessionId, 'next'))
    assert.deepEqual([requests.length, prompts()], [1, ['first ', 'next']])
  })

  await t.test('counts turns that were not answered, and not those that are already recalled', async () => {
    const [id, first, gone] = await sessionWith(dsh, 'one', 'gone')
    await recallFrom(dsh, id, gone)
    kimi.reply({ status: 400 })
    await dsh.prompt(id, 'failed')
    assert.partialDeepStrictEqual(await preview(dsh, id, first), { turns: 2, last: { text: 'failed' } })
    await recallFrom(dsh, id, first)
    assert.deepEqual((await view(id)).recalls.map(({ turns }) => turns.length), [3])
  })

  await t.test('of a steering message gives back the to-do list as it was in the middle of the turn', async () => {
    const [id] = await sessionWith(dsh)
    const [steering] = await steeredTurn(id, ['go left'], writing('before'), writing('after'))
    assert.equal((await shown(dsh, id)).todos[0].content, 'after')
    await recallFrom(dsh, id, steering)
    assert.equal((await shown(dsh, id)).todos[0].content, 'before')
  })

  await t.test('of a steering message leaves the skill of the one before it, and takes its own', async () => {
    const skills = () => heard(home).filter((line) => line.includes('Count the syllables')).length
    const [id] = await sessionWith(dsh)
    const [withSkill, other] = await steeredTurn(id, ['use /haiku', 'go left'], { say: 'Hm' })
    assert.equal(skills(), 1)
    await editFrom(dsh, id, other, 'go right')
    await turnEnded(dsh, id)
    assert.deepEqual([skills(), prompts()], [1, ['one', 'use /h', PLACEHOLDER, 'go rig']])
    dsh = await home.restart(dsh)
    await recallFrom(dsh, id, withSkill)
    await dsh.prompt(id, 'next')
    assert.equal(skills(), 0)
  })

  await t.test('drops a notice that the recalled turn never read, and names and keeps a later one', async () => {
    const [id] = await sessionWith(dsh, 'one')
    const notify = (summary) => inHost(dsh, async ({ agent }, id, summary) => {
      const notice = { id: crypto.randomUUID(), role: 'user', content: [{ type: 'text', text: summary }], source: { kind: 'tool-jobs', form: 'notice', summary } }
      ;(await agent(id)).inject(notice)
    }, id, summary)
    kimi.reply({ stall: true })
    const asked = kimi.requests.length
    await dsh.send(id, 'two')
    await until(() => kimi.requests.length > asked)
    await startJob(dsh, id, 'during')
    await inHost(dsh, ({ notes }) => notes.during())
    await until(async () => (await shown(dsh, id)).inbox['next-step'].length === 1, "the job's notice")
    await stopTurn(home, dsh, id)
    await notify('after')
    const seq = (await dsh.events(id)).findLast(({ data }) => data.source?.kind === 'user').seq
    assert.deepEqual((await preview(dsh, id, seq)).outlasts, [{ kind: 'notice', label: 'after' }])
    assert.deepEqual(await requestsOf(home, () => recallFrom(dsh, id, seq)), [])
    await dsh.prompt(id, 'three')
    assert.deepEqual(heard(home), ['user: one', 'assistant: OK', GAP, 'user: after', 'user: three'])
  })

  await t.test('still answers a prompt that arrives during the empty turn', async () => {
    const [id, seq] = await sessionWith(dsh, 'one')
    await inHost(dsh, async ({ agent, on, undo }, id) => {
      const target = await agent(id)
      on('session/event', (_session, { type }) => {
        if (type !== 'turn/start') return
        undo()
        queueMicrotask(() => target.followup({ id: 'late', role: 'user', content: [{ type: 'text', text: 'late' }], source: { kind: 'user' } }))
      })
    }, id)
    await recallFrom(dsh, id, seq)
    await until(() => heard(home).at(-1) === 'user: late', 'the late prompt')
    assert.deepEqual(heard(home), [GAP, 'user: late'])
  })

  /** Has DSH run `act(agent)` while a recall is between its plan and its append. */
  const meanwhile = (act) => (id) => inHost(dsh, async ({ agent, service, replace }, id, act) => {
    const target = await agent(id)
    const { observeSession } = service('sessionQuery')
    replace(service('sessionQuery'), 'observeSession', async function actFirst(...args) {
      const observation = await observeSession.apply(this, args)
      if (target.phase.kind === 'maintenance' && act) new Function(`return ${act}`)()(target, (act = undefined))
      return observation
    })
  }, id, String(act))

  for (const [cause, expected, setUp] of [
    ['a session format from the future', 'format', (id) => inHost(dsh, async ({ agent, replace }, id) => {
      const { session } = await agent(id)
      replace(session, 'header', { ...session.header, version: 5 })
    }, id)],
    ['an agent that is busy', 'busy', (id) => inHost(dsh, async ({ agent }, id) => void (await agent(id)).runMaintenance((signal) => new Promise((resolve) => (signal.onabort = resolve))), id)],
    ['a message that is appended meanwhile', 'busy', meanwhile(({ session }) => {
      session.append('user/message', { id: 'new', role: 'user', content: [{ type: 'text', text: 'new' }], source: { kind: 'plugin:probe' } }, { surfaceOp: 'append' })
    })],
    ['a prompt that is sent meanwhile', 'queued', meanwhile((agent) => agent.inject({ id: 'new', role: 'user', content: [], source: { kind: 'user' } }))],
    ['an agent that is stopped meanwhile', 'stopped', meanwhile((agent) => agent.cancel({ kind: 'user' }))],
  ]) {
    await t.test(`recalls nothing for ${cause}`, async () => {
      const [id, seq] = await sessionWith(dsh, 'one')
      const confirmed = await confirmation(dsh, id, seq)
      await setUp(id)
      const answer = await ask(dsh, { action: 'recall', ...confirmed }).then(({ refused }) => refused?.code, ({ message }) => message)
      await inHost(dsh, ({ undo }) => undo())
      assert.match(answer, new RegExp(`${expected}$`))
      assert.deepEqual((await view(id)).recalls, [])
    })
  }

  await t.test('calls nothing done that DSH has not saved, and a retry then says what happened', async () => {
    const [id, seq] = await sessionWith(dsh, 'one')
    const request = { action: 'recall', ...await confirmation(dsh, id, seq) }
    await inHost(dsh, ({ service, replace }) => replace(service('sessions'), 'flush', async () => false))
    await assert.rejects(ask(dsh, request), /not saving/)
    await inHost(dsh, ({ undo }) => undo())
    assert.partialDeepStrictEqual(await ask(dsh, request), { state: 'recalled', repeated: true })
  })

  await t.test('is repeated in a branch although its parent has been compacted since', async () => {
    const [id, , secret] = await sessionWith(dsh, `one${LONG}`, 'secret')
    const { seq } = await editFrom(dsh, id, secret, `edited${LONG}`)
    await turnEnded(dsh, id)
    await dsh.prompt(id, 'more')
    assert.equal((await dsh.command(id, '/compact')).kind, 'success')
    const { sessionId } = await dsh.call('session/fork', { sessionId: id, atSeq: seq - 1 })
    await turnEnded(dsh, sessionId)
    await dsh.prompt(sessionId, 'next')
    assert.deepEqual(prompts(), ['one an', PLACEHOLDER, 'next'])
  })

  await t.test('makes one copy for each request, and only of a marker', async () => {
    const [id, prompt] = await sessionWith(dsh, 'one')
    const { seq } = await recallFrom(dsh, id, prompt)
    const request = { requestId: crypto.randomUUID(), title: 'Copy 1: one' }
    const copies = await Promise.all([request, request, {}].map((more) => fork('openCopy', id, seq, more)))
    assert.deepEqual(copies.map(({ sessionId }) => sessionId === copies[0].sessionId), [true, true, false])
    assert.equal((await shown(dsh, copies[0].sessionId)).title, 'Copy 1: one')
    await assert.rejects(fork('openCopy', id, prompt), /is not a recall/)
  })

  await t.test('keeps recalled prompts, and a title made from them, from a provider that titles from every prompt', async () => {
    await inHost(dsh, ({ service, replace, notes }) => replace(service('sessionTitle'), 'registration', {
      active: new Set(),
      provider: {
        id: 'every',
        automatic: 'first-prompt',
        async generate({ messages, currentTitle }) {
          notes.titleSoFar = currentTitle?.title
          await notes.hold
          return { title: messages.map(({ text }) => text).join(), messageSeqs: messages.map(({ seq }) => seq) }
        },
      },
    }))
    const [id, , secret] = await sessionWith(dsh, 'one', 'secret')
    const refresh = () => inHost(dsh, async ({ ctx, agent, notes }, id) => [(await ctx.get('sessionTitle').refresh((await agent(id)).session)).title, notes.titleSoFar], id)
    assert.deepEqual(await refresh(), ['one,secret', 'one'])
    await recallFrom(dsh, id, secret)
    assert.equal((await shown(dsh, id)).title, 'one')
    // The first release left the title as it was.
    await inHost(dsh, async ({ agent }, id, seq) => void (await agent(id)).session.append('session/title', { title: 'secret', messageSeqs: [seq], source: { kind: 'fallback' } }), id, secret)
    assert.deepEqual(await refresh(), ['one', null])

    const late = promptSeq(await dsh.prompt(id, 'late'))
    await inHost(dsh, ({ notes }) => void Object.assign(notes, { titleSoFar: undefined, hold: new Promise((resolve) => (notes.release = resolve)) }))
    const overtaken = assert.rejects(refresh(), /was recalled/)
    await until(() => inHost(dsh, ({ notes }) => notes.titleSoFar), 'the provider')
    await recallFrom(dsh, id, late)
    await inHost(dsh, ({ notes }) => notes.release())
    await overtaken
    assert.equal((await shown(dsh, id)).title, 'one')
  })

  await t.test('rejects a malformed request by name, and writes nothing', async () => {
    const [id, seq] = await sessionWith(dsh, 'one')
    const confirmed = await confirmation(dsh, id, seq)
    await assert.rejects(ask(dsh, null), /`action` must be one of/)
    for (const [fields, error] of [
      [{ action: 'constructor' }, /`action` must be/],
      [{ sessionId: '' }, /`sessionId` must be/],
      [{ sessionId: 'other' }, /"other" not found/],
      [{ seq: String(seq) }, /`seq` must be/],
      [{ seq: 999 }, /not a message that the user sent/],
      [{ seq: seq + 1 }, /not a message that the user sent/],
      [{ revision: 1 }, /`revision` must be/],
      [{ requestId: 'with_underscore' }, /`requestId` must be/],
      [{ keepRunning: 'no' }, /`keepRunning` must be/],
      [{ action: 'openCopy', title: {} }, /`title` must be/],
    ]) await assert.rejects(ask(dsh, { action: 'recall', ...confirmed, ...fields }), error)
    for (const body of ['{', 'null', '{"payload":{}}']) {
      const headers = { 'content-type': 'application/json', cookie: dsh.cookie }
      assert.equal((await fetch(`${dsh.url}/api/channel-guard.recall`, { method: 'POST', headers, body })).status, 400)
    }
    assert.deepEqual((await view(id)).recalls, [])
    assert.doesNotMatch(dsh.stderr, /channel-guard/)
  })

  await t.test('outlives a failure in its hooks, and says what may be wrong', async () => {
    const [id, seq] = await sessionWith(dsh, 'one')
    await recallFrom(dsh, id, seq)
    await inHost(dsh, ({ service, replace }) => {
      const { observeSession } = service('sessionQuery')
      replace(service('sessionQuery'), 'observeSession', function failOurs(id, options) {
        return options?.projectionMode === 'none' && /dsh-channel-guard/.test(new Error().stack) ? Promise.reject(new Error('changed')) : observeSession.call(this, id, options)
      })
    })
    await dsh.prompt(id, 'two')
    await dsh.prompt((await dsh.call('session/fork', { sessionId: id })).sessionId, 'three')
    await dsh.printed(/was not renewed: Error: changed/)
    await dsh.printed(/may see turns that were recalled: Error: changed/)
    assert.equal(heard(home).at(-1), 'user: three')
    const [withoutRecall] = await sessionWith(dsh, 'one')
    await until(async () => (await shown(dsh, withoutRecall)).title === 'Test session', 'the title of a session that has no recall')
  })

  await t.test('reports a service that has lost a method, and names what it would have put back', async () => {
    const [id, seq] = await sessionWith(dsh, 'one')
    await dsh.command(id, '/plan')
    await inHost(dsh, async ({ ctx, agent, replace }, id) => {
      const planMode = ctx.get('agentPresets')?.serviceFor(await agent(id), 'planMode') ?? ctx.get('planMode')
      replace(planMode[Symbol.for('cordis.original')] ?? planMode, 'get', undefined)
    }, id)
    assert.deepEqual((await preview(dsh, id, seq)).outlasts, [{ kind: 'planMode', label: '' }])
    await dsh.printed(/putting plan mode and the goal back after a recall, because it lacks planMode.get/)
  })

  await t.test('refuses exactly what needs a method that DSH lacks, and says so', async () => {
    const [id, prompt] = await sessionWith(dsh, 'one')
    const { seq } = await recallFrom(dsh, id, prompt)
    const answers = () => ask(dsh, { action: 'ping' }).then(() => true, () => false)
    /** The row checks DSH when it starts. */
    async function restartRowWithout(lack) {
      await home.disable('channel-guard', 'channel-guard-recall')
      await until(async () => !await answers(), 'the row to stop')
      await inHost(dsh, lack, id)
      await home.disable('channel-guard')
      await until(answers, 'the row to start')
    }
    await restartRowWithout(({ service, replace }) => {
      replace(service('sessionController'), 'fork', undefined)
      replace(service('sessionTitle'), 'refresh', undefined)
    })
    await dsh.printed(/lacks sessionController.fork/)
    await dsh.printed(/lacks sessionTitle.get and refresh/)
    assert.deepEqual([(await fork('openCopy', id, seq)).refused.code, await ask(dsh, { action: 'ping' })], ['unsupported', {}])

    await restartRowWithout(({ ctx, replace }) => replace(ctx.get('agents').list()[0], 'runMaintenance', undefined))
    await dsh.printed(/lacks agent.runMaintenance/)
    assert.equal((await ask(dsh, { action: 'ping' })).refused.code, 'unsupported')
  })
})
