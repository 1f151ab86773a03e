// Recall on DSH 0.2.2 and later, from the page's call to the log. e2e/recall/ and e2e/web/ cover the early host, for real.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setImmediate as later } from 'node:timers/promises'
import { call } from '../client/compat.js'
import { checkFeatures, missingFeatures } from '../features.js'
import { apply } from './index.js'
import { isPlaceholder } from './placeholder.js'
import { currentHost } from './testdata/current-host.js'

const text = (words) => ({ type: 'text', text: words })
const image = (attachmentId, bytes = 1) => ({ type: 'image', attachment: { attachmentId, bytes } })
const upload = (bytes) => ({ data: Buffer.from(bytes).toString('base64'), mediaType: 'image/png' })

function start(options) {
  const host = currentHost(options)
  apply(host.ctx)
  const post = (request) => call(host.page, 'recall', { sessionId: 's', ...request })
  /** Previews first if the action needs that, as the page does. */
  async function ask(action, seq, rest) {
    const { revision = '' } = ['recall', 'edit'].includes(action) ? await post({ action: 'preview', seq }) : {}
    return post({ action, seq, revision, requestId: crypto.randomUUID(), text: 'new', keep: [], uploads: [], ...rest })
  }
  const surface = (session = host.session) => session.surface.nodes.map((seq) => {
    const event = session.log[seq]
    return isPlaceholder(event) ? 'placeholder' : event.data.content?.[0].text ?? event.type.split('/')[0]
  })
  const lastMessage = () => host.session.log[host.session.surface.nodes.at(-1)].data
  return Object.assign(host, { ask, post, surface, lastMessage })
}

const notice = (kind) => ({ id: crypto.randomUUID(), role: 'user', content: [text(kind)], source: { kind } })

test('a recall is one event in the shape of format 4, and is saved with an empty turn after it', async () => {
  const host = start()
  const { session } = host
  const first = session.turn('one')
  session.turn('two')
  const shadowed = session.surface.nodes.slice(1)
  const length = session.log.length

  assert.deepEqual(await host.ask('recall', first), { state: 'recalled', seq: length })
  const [{ data, surfaceOp, sourceEventSeqs }, ...more] = session.log.slice(length)
  assert.deepEqual(more.map(({ type }) => type), ['agent/inbox/spliced', 'turn/start', 'turn/end'])
  assert.match(data.id, /^channel-guard-recall-1-[\da-f-]{36}$/)
  assert.deepEqual([data.source, data.content], [{ kind: 'plugin:dsh-channel-guard' }, [text('\u200b')]])
  assert.deepEqual([surfaceOp, sourceEventSeqs], [{ op: 'replace', startSeq: first, endSeq: shadowed.at(-1) }, shadowed])
  assert.deepEqual(host.surface(), ['system', 'placeholder'])
  assert.deepEqual([host.flushedTo, host.openObservations], [session.log.length, 0])
})

test('the range goes by position, so a later summary of earlier turns stays', async () => {
  const { session, ask, surface } = start()
  const [first, second] = [session.turn('one'), session.turn('two')]
  session.compactBefore(second)
  assert.equal((await ask('preview', first)).refused.code, 'compacted')
  await ask('recall', second)
  assert.deepEqual(surface(), ['system', 'summary', 'placeholder'])
  assert.equal((await ask('preview', second)).refused.code, 'recalled')
})

test('context injected ahead of a prompt stays, unless it would separate two placeholders', async () => {
  const { session, ask, surface } = start()
  await ask('recall', session.turn('one', { lead: 'early' }))
  await ask('recall', session.turn('two', { lead: 'late' }))
  assert.deepEqual(surface(), ['system', 'early', 'placeholder'])
})

test('turns are counted if unanswered, and not if already recalled', async () => {
  const { session, ask } = start()
  const first = session.turn('one')
  await ask('recall', session.turn('gone'))
  session.turn('failed', { answered: false })
  assert.equal((await ask('preview', first)).turns, 2)
})

test('an edit keeps files and unknown blocks in place, and is on disk when it is called sent', async () => {
  const host = start()
  const { session, ask } = host
  const [file, novel] = [{ type: 'file', attachment: { attachmentId: 'f', name: 'a.pdf' } }, { type: 'novel', x: 1 }]
  const seq = session.turn([image('a'), file, image('a'), image('b'), text('old'), novel, text('older')])
  const { state, messageSeq } = await ask('edit', seq, { text: ' new ', keep: ['b', 'a'], uploads: [upload('c')] })
  assert(state === 'sent' && messageSeq < host.flushedTo)
  const { content, source } = session.log[messageSeq].data
  const added = { type: 'image', attachment: { attachmentId: 'c', bytes: 1, mediaType: 'image/png' } }
  assert.deepEqual(content, [image('a'), file, image('b'), added, text('new'), novel])
  assert.deepEqual({ ...source, rpcId: source.rpcId === 'first' }, { kind: 'user', rpcId: false, clientTimeZone: 'Asia/Shanghai' })
})

test('text that is left alone stays by its images, and new images come last', async () => {
  const { session, ask, lastMessage } = start()
  const content = [text('Before:'), image('a'), text('After:'), image('b')]
  await ask('edit', session.turn(content), { text: 'Before:\nAfter:', keep: ['a', 'b'], uploads: [upload('c')] })
  const sent = lastMessage().content
  assert.deepEqual([sent.slice(0, -1), sent.at(-1).attachment.attachmentId], [content, 'c'])
})

test('a model that does not list its inputs may be sent images', async () => {
  const host = start()
  host.agent.picked = { provider: 'p', model: 'unlisted' }
  await host.ask('edit', host.session.turn([image('a')]), { text: '', keep: ['a'] })
  assert.deepEqual(host.lastMessage().content, [image('a')])
})

test('an edit is sent when no model is selected yet, as a prompt would be', async () => {
  for (const picked of [undefined, {}]) {
    const { session, agent, ask } = start()
    agent.picked = picked
    assert.equal((await ask('edit', session.turn('one'))).state, 'sent')
  }
})

test('an edit is not offered back while its first step prepares the request', async () => {
  const { ctx, session, ask, post } = start()
  let marker
  ctx.on('agent/request', async () => ([marker] = (await post({ action: 'overview' })).markers))
  assert.equal((await ask('edit', session.turn('one'))).state, 'sent')
  assert.deepEqual([marker.turns, marker.unsent], [1, undefined])
})

/** Runs `act` while the edit is waiting for its images to be saved. */
const meanwhile = (act) => (host) => {
  host.services.attachments.saveImages = async () => (act(host), [])
}

const refusals = [
  ['a format from before 0.1.7', 'format', (host) => (host.session.header.version = 3)],
  ['a format from the future', 'format', (host) => (host.session.header.version = 5)],
  ['a running agent', 'busy', (host) => void host.agent.runMaintenance(() => new Promise(() => {}))],
  ['a message appended meanwhile', 'busy', meanwhile((host) => host.session.surface.nodes.push(99))],
  ['a prompt sent meanwhile', 'queued', meanwhile((host) => host.agent.inbox.nextStep.push({ source: { kind: 'user' } }))],
  ['an archived session', 'archived', (host) => host.services.workspaceRegistry.archivedSessionIds.push('s')],
  ['a provider that is gone', 'noModel', (host) => (host.agent.picked = { provider: 'gone', model: 'vision' })],
  ['a model without vision', 'noVision', (host) => (host.agent.picked = { provider: 'p', model: 'text' })],
  ['too many images with the kept one', 'tooManyImages', { uploads: ['b', 'c', 'd'].map(upload) }],
  ['too many bytes with the kept image', 'imagesTooLarge', { uploads: [upload('bc')] }],
  ['nothing but white space', 'empty', { text: ' \n', keep: [] }],
  ['a stale preview', 'changed', { revision: 'old' }],
]
for (const [cause, code, setUp] of refusals) {
  test(`an edit is refused, with nothing written, for ${cause}`, async () => {
    const host = start()
    const seq = host.session.turn([image('a', 2 ** 20 - 1), text('old')])
    const length = host.session.log.length
    if (typeof setUp === 'function') setUp(host)
    assert.equal((await host.ask('edit', seq, { keep: ['a'], ...setUp })).refused?.code, code)
    assert.deepEqual([host.session.log.length, host.agent.inbox.nextTurn], [length, []])
  })
}

test('nothing is written once the agent has been stopped', async () => {
  const host = start()
  const seq = host.session.turn('one')
  meanwhile(() => host.agent.stop.abort(new Error('stopped')))(host)
  await assert.rejects(host.ask('edit', seq), /stopped/)
  assert.deepEqual(host.surface(), ['system', 'one', 'assistant'])
})

test('nothing is called done that DSH has not saved, and a retry then says what happened', async () => {
  const { session, ask, post, services } = start()
  const { flush } = services.sessions
  const requestId = crypto.randomUUID()
  services.sessions.flush = async () => false
  await assert.rejects(ask('edit', session.turn('one'), { requestId }), /not saving/)
  services.sessions.flush = flush
  assert.equal((await post({ action: 'outcome', requestId })).state, 'sent')
})

test('a store that cannot save images is a fault, and no refusal of the image', async () => {
  const { session, ask, services, surface } = start()
  services.attachments.saveImages = () => Promise.reject(new Error('the disk is full'))
  await assert.rejects(ask('edit', session.turn('one'), { uploads: [upload('a')] }), /the disk is full/)
  assert.deepEqual(surface(), ['system', 'one', 'assistant'])
})

test('a retry starts an edit that a crash left in the queue', async () => {
  const { session, agent, ask, post, surface } = start()
  const { followup } = agent
  const request = { action: 'edit', seq: session.turn('one'), requestId: crypto.randomUUID(), text: 'new', keep: [], uploads: [] }
  agent.followup = agent.inject
  assert.equal((await ask('edit', request.seq, request)).state, 'queued')
  agent.followup = followup
  assert.partialDeepStrictEqual(await post({ ...request, revision: '' }), { state: 'sent', repeated: true })
  assert.deepEqual(surface(), ['system', 'placeholder', 'new'])
})

test('Continue is not offered for a failed turn that was recalled, and a waiting notice is kept', async () => {
  const { session, agent, ask, surface } = start()
  const seq = session.turn('one', { answered: false })
  const waiting = notice('tool-jobs')
  agent.inject(waiting)
  assert(session.canContinue)
  await ask('recall', seq)
  assert.deepEqual([session.canContinue, agent.modelCalls, agent.inbox.nextStep], [false, 0, [waiting]])
  assert.deepEqual(surface(), ['system', 'placeholder'])
})

test('a notice that the recalled turn never read is dropped, and a later one is named', async () => {
  const { session, agent, ask } = start()
  const finished = (summary) => ({ ...notice('tool-jobs'), source: { kind: 'tool-jobs', form: 'notice', summary } })
  const seq = session.turn('one', { during: () => agent.inject(finished('during')) })
  agent.inject(finished('after'))
  assert.deepEqual((await ask('preview', seq)).outlasts, [{ kind: 'notice', label: 'after' }])
  await ask('recall', seq)
  assert.deepEqual(agent.inbox.nextStep.map(({ source }) => source.summary), ['after'])
})

test('a prompt that arrives during the empty turn is still answered', async () => {
  const { ctx, session, agent, ask, surface } = start()
  const seq = session.turn('one', { answered: false })
  const stopListening = ctx.on('session/event', (_session, { type }) => {
    if (type !== 'turn/start') return
    stopListening()
    queueMicrotask(() => agent.followup(notice('user')))
  })
  await ask('recall', seq)
  await later()
  await agent.whenIdle()
  assert.deepEqual(surface(), ['system', 'placeholder', 'user'])
})

test('recalling a steering message gives back the to-do list as it was in the middle of the turn', async () => {
  const { session, ask } = start()
  const write = (content) => session.append('todo/write', { todos: [{ content, status: 'pending' }] })
  let steering
  session.turn('one', {
    during() {
      session.append('assistant/message', { message: {} }, { surfaceOp: 'append' })
      write('before')
      steering = session.say('go left')
      write('after')
    },
  })
  await ask('recall', steering)
  assert.equal(session.log.findLast(({ type }) => type === 'todo/write').data.todos[0].content, 'before')
})

test('what still runs is named, and so is a change that DSH has no service to undo', async () => {
  const { ctx, session, ask } = start()
  ctx.on('workspace/session-activity', async (_request, next) => [{ kind: 'turn' }, { kind: 'job', items: [{ id: 'j', label: 'make' }] }, ...await next()])
  const seq = session.turn('one', { during: () => session.append('goal/change', { goal: { objective: 'ship it', phase: 'active' } }) })
  assert.deepEqual((await ask('preview', seq)).outlasts, [{ kind: 'job', label: 'make' }, { kind: 'goal', label: 'ship it' }])
})

test('a fork that ends before a recall repeats it, even if the parent has been compacted since', async () => {
  const { session, ask, fork, surface } = start()
  session.turn('one')
  const secret = session.turn('secret')
  const count = session.log.length
  const { messageSeq } = await ask('edit', secret)
  session.compactBefore(messageSeq)
  for (const origin of ['subagent', undefined]) {
    assert.deepEqual(surface((await fork(session, count, origin)).session), ['system', 'one', 'assistant', 'placeholder'])
  }
  assert.deepEqual(surface((await fork(session, secret - 1)).session), ['system', 'one', 'assistant'])
})

test('a fork does not run a recalled prompt that was waiting at the point of the fork', async () => {
  const { session, agent, ask, fork } = start()
  session.turn('one')
  const count = session.log.length + 1
  agent.followup(notice('user'))
  await agent.whenIdle()
  assert.equal((await fork(session, count)).inbox.nextTurn.length, 1)
  await ask('recall', session.surface.nodes.at(-1))
  assert.deepEqual((await fork(session, count)).inbox.nextTurn, [])
})

test('a copy has the recalled turns and not the edit, and only a marker has one', async () => {
  const { session, ask, agents, surface } = start()
  const prompt = session.turn('one')
  const { seq } = await ask('edit', prompt)
  for (const expected of ['Copy', 'Copy (2)']) {
    const { sessionId, title } = await ask('openCopy', seq, { title: 'Copy' })
    const { session: copy, inbox } = agents.get(sessionId)
    assert.deepEqual([title, surface(copy), inbox.nextTurn], [expected, ['system', 'one', 'assistant'], []])
  }
  await assert.rejects(ask('openCopy', prompt), /is not a recall/)
})

test('a provider that titles from every prompt is not shown recalled ones, and a title that a recall overtakes is dropped', async () => {
  const { session, ask, services: { sessionTitle } } = start()
  let meanwhile = () => {}
  sessionTitle.registration = {
    provider: {
      async generate({ messages }) {
        await meanwhile()
        return { title: messages.map((message) => message.text).join(), messageSeqs: messages.map(({ seq }) => seq) }
      },
    },
  }
  const title = () => sessionTitle.get(session).title
  session.turn('one')
  const secret = session.turn('secret')
  await sessionTitle.refresh(session)
  await ask('recall', secret)
  assert.equal(title(), 'one')

  session.turn('two')
  await sessionTitle.refresh(session)
  assert.equal(title(), 'one,two')

  const late = session.turn('late')
  meanwhile = () => ask('recall', late)
  await assert.rejects(sessionTitle.refresh(session), /was recalled/)
  assert.equal(title(), 'one,two')
})

test('a provider is shown the title so far, unless that came from a recalled prompt', async () => {
  const { session, ask, services: { sessionTitle } } = start()
  const shown = []
  function generate({ messages, currentTitle }) {
    shown.push(currentTitle?.title)
    return { title: messages.at(-1).text, messageSeqs: [messages.at(-1).seq] }
  }
  sessionTitle.registration = { provider: { generate } }
  session.turn('one')
  const secret = session.turn('secret')
  await ask('recall', secret)
  // The first release left the title as it was.
  session.append('session/title', { title: 'secret', messageSeqs: [secret], source: { kind: 'provider' } })
  await sessionTitle.refresh(session)
  await sessionTitle.refresh(session)
  assert.deepEqual([shown.includes('secret'), shown.at(-1)], [false, 'one'])
})

test('a service that has lost a method is reported, and what it would put back is named', async (t) => {
  t.mock.method(console, 'error', () => {})
  const { ctx, session, ask, services } = start()
  services.planMode = { set() {} }
  const seq = session.turn('one', { during: () => session.append('plan/mode', { active: true }) })
  assert.deepEqual((await ask('preview', seq)).outlasts, [{ kind: 'planMode', label: '' }])
  assert.deepEqual(missingFeatures(ctx), [{ feature: 'recall-reverts', need: 'planMode.get', half: 'host' }])
})

test('a host before 0.2.2 is asked for the picked model in its own way', async () => {
  const { session, agent, ask, services } = start()
  delete agent.model
  services.sessionProjections = { stateOf: (_session, key) => ({ modelSelection: { pending: { provider: 'p', model: 'text' } } })[key] }
  assert.deepEqual((await ask('edit', session.turn('one'), { uploads: [upload('a')] })).refused, { code: 'noVision', model: 'text' })
})

for (const [lack, remove, expected, refusedAction] of [
  ['nothing', () => {}, []],
  ['a reader of logs', (host) => delete host.services.sessionQuery.observeSession, ['recall'], 'ping'],
  ['maintenance', (host) => (host.agent.runMaintenance = undefined), ['recall'], 'ping'],
  ['a check of images', (host) => delete host.services.attachments.validateImage, ['recall-edit'], 'checkImages'],
  ['a check of mentions', (host) => (host.services.sessionReferenceResolver = {}), ['recall-edit'], 'checkImages'],
  ["the length of a fork's inheritance", (host) => delete host.session.inheritedEventCount, ['recall-edit'], 'checkImages'],
  ['a way to renew a title', (host) => delete host.services.sessionTitle.refresh, ['recall-titles']],
  ['forks', (host) => delete host.services.sessionController.fork, ['recall-open-copy'], 'openCopy'],
]) {
  test(`a host that lacks ${lack} has exactly that reported and refused`, async (t) => {
    const printed = t.mock.method(console, 'error', () => {})
    const host = start()
    remove(host)
    await checkFeatures(host.ctx, 'recall')
    await later()
    assert.deepEqual(missingFeatures(host.ctx).map(({ feature }) => feature), expected)
    assert.equal(printed.mock.callCount(), expected.length)
    assert.equal((await host.ask(refusedAction ?? 'ping', 0)).refused?.code, refusedAction && 'unsupported')
  })
}

test('healing is reported as off on a host that has dropped its deprecated reader, and only there', async (t) => {
  t.mock.method(console, 'error', () => {})
  for (const eventAt of [undefined, () => {}]) {
    const { ctx, session } = currentHost()
    session.eventAt = eventAt
    await checkFeatures(ctx, 'guard')
    assert.equal(missingFeatures(ctx).some(({ need }) => need === 'session.eventAt'), !eventAt)
  }
})

test('a malformed request is rejected by name', async () => {
  const { session, ask, page } = start()
  const seq = session.turn('one', { lead: 'context' })
  const length = session.log.length
  await assert.rejects(call(page, 'recall', null), /`action` must be one of/)
  for (const [fields, error] of [
    [{ action: 'constructor' }, /`action` must be/],
    [{ sessionId: '' }, /`sessionId` must be/],
    [{ sessionId: 'other' }, /"other" not found/],
    [{ seq: String(seq) }, /`seq` must be/],
    [{ seq: 999 }, /not a message that the user sent/],
    [{ seq: seq - 1 }, /not a message that the user sent/],
    [{ revision: 1 }, /`revision` must be/],
    [{ requestId: 'with_underscore' }, /`requestId` must be/],
    [{ text: ['new'] }, /`text` must be/],
    [{ keep: 'a' }, /`keep` must be/],
    [{ keep: ['of another session'] }, /does not have/],
    [{ uploads: [null] }, /`uploads` must be/],
    [{ uploads: [{ ...upload('a'), name: 1 }] }, /`uploads` must be/],
    [{ action: 'openCopy', title: {} }, /`title` must be/],
  ]) await assert.rejects(ask('edit', seq, fields), error)
  assert.equal(session.log.length, length)
})

test('a body that is no call is a 400, and a profile without a web connection gets no endpoint', async () => {
  const { routes } = start()
  for (const body of ['{', 'null', '{"payload":{}}']) {
    assert.equal((await routes.get('/api/channel-guard.recall').fetch(new Request('http://dsh.invalid', { method: 'POST', body }))).status, 400)
  }
  const headless = currentHost()
  delete headless.services.connection
  apply(headless.ctx)
  assert.equal(headless.routes.size, 0)
})
