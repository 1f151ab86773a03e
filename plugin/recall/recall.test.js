// Recall on DSH 0.1.7 and 0.2.x, from the page's call to the log. e2e/web/ covers the early host, for real.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { call } from '../client/compat.js'
import { apply } from './index.js'
import { isPlaceholder } from './placeholder.js'
import { currentHost } from './testdata/current-host.js'

const text = (words) => ({ type: 'text', text: words })
const image = (attachmentId, bytes = 1) => ({ type: 'image', attachment: { attachmentId, bytes } })
const upload = (bytes) => ({ data: Buffer.from(bytes).toString('base64'), mediaType: 'image/png' })

function start(options) {
  const host = currentHost(options)
  apply(host.ctx)
  const ask = (action, seq, rest) => call(host.page, 'recall', { action, sessionId: 's', seq, turns: 1, text: 'new', keep: [], uploads: [], ...rest })
  const surface = () => host.session.surface.nodes.map((seq) => {
    const event = host.session.log[seq]
    return isPlaceholder(event) ? 'placeholder' : event.data.content?.[0].text ?? event.type.split('/')[0]
  })
  return Object.assign(host, { ask, surface })
}

test('a recall is one saved event, in the shape of format 4', async () => {
  const host = start()
  const { session } = host
  const first = session.turn('one')
  session.turn('two')
  const shadowed = session.surface.nodes.slice(1)
  const length = session.log.length

  assert.deepEqual(await host.ask('recall', first, { turns: 2 }), { seq: length })
  const [{ data, surfaceOp, sourceEventSeqs }, ...more] = session.log.slice(length)
  assert.deepEqual(more, [])
  assert.match(data.id, /^channel-guard-recall-1-[\da-f-]{36}$/)
  assert.deepEqual([data.source, data.content], [{ kind: 'plugin:dsh-channel-guard' }, [text('\u200b')]])
  assert.deepEqual([surfaceOp, sourceEventSeqs], [{ op: 'replace', startSeq: first, endSeq: shadowed.at(-1) }, shadowed])
  assert.deepEqual(host.surface(), ['system', 'placeholder'])
  assert.equal(host.flushedTo, length + 1)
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
  assert.deepEqual(await ask('preview', first), { turns: 2 })
})

test('an edit keeps files and unknown blocks in place, and is queued after the replacement', async () => {
  const { session, agent, ask } = start()
  const [file, novel] = [{ type: 'file', attachment: { attachmentId: 'f', name: 'a.pdf' } }, { type: 'novel', x: 1 }]
  const seq = session.turn([image('a'), file, image('a'), image('b'), text('old'), novel, text('older')])
  agent.inbox.nextStep.push({ source: { kind: 'tool-jobs' } })
  const followup = agent.followup
  agent.followup = (message) => {
    assert(isPlaceholder(session.log.at(-1)))
    followup.call(agent, message)
  }
  await ask('edit', seq, { text: ' new ', keep: ['b', 'a'], uploads: [upload('c')] })
  const [{ content, source }] = agent.inbox.nextTurn
  const added = { type: 'image', attachment: { attachmentId: 'c', bytes: 1, mediaType: 'image/png' } }
  assert.deepEqual(content, [image('a'), file, image('b'), added, text(' new '), novel])
  assert.deepEqual({ ...source, rpcId: source.rpcId === 'first' }, { kind: 'user', rpcId: false, clientTimeZone: 'Asia/Shanghai' })
})

test('text that is left alone stays by its images, and new images come last', async () => {
  const { session, agent, ask } = start()
  const content = [text('Before:'), image('a'), text('After:'), image('b')]
  await ask('edit', session.turn(content), { text: 'Before:\nAfter:', keep: ['a', 'b'], uploads: [upload('c')] })
  const sent = agent.inbox.nextTurn[0].content
  assert.deepEqual([sent.slice(0, -1), sent.at(-1).attachment.attachmentId], [content, 'c'])
})

test('a model that does not list its inputs may be sent images', async () => {
  const host = start()
  host.picked = { provider: 'p', model: 'unlisted' }
  await host.ask('edit', host.session.turn([image('a')]), { text: '', keep: ['a'] })
  assert.deepEqual(host.agent.inbox.nextTurn[0].content, [image('a')])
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
  ['a provider that is gone', 'noModel', (host) => (host.picked = { provider: 'gone', model: 'vision' })],
  ['a model without vision', 'noVision', (host) => (host.picked = { provider: 'p', model: 'text' })],
  ['a store that rejects an image', 'badImage', (host) => (host.services.attachments.saveImages = () => Promise.reject(new Error('no')))],
  ['too many images with the kept one', 'tooManyImages', { uploads: ['b', 'c', 'd'].map(upload) }],
  ['too many bytes with the kept image', 'imagesTooLarge', { uploads: [upload('bc')] }],
  ['nothing but white space', 'empty', { text: ' \n', keep: [] }],
  ['a stale count of turns', 'changed', { turns: 2 }],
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
  meanwhile(() => host.stop.abort(new Error('stopped')))(host)
  await assert.rejects(host.ask('edit', seq), /stopped/)
  assert.deepEqual(host.surface(), ['system', 'one', 'assistant'])
})

test('a restore forks just before the placeholder, and only there', async () => {
  const { session, ask, forks } = start()
  const prompt = session.turn('one')
  const { seq } = await ask('edit', prompt)
  assert.deepEqual(await ask('restore', seq), { sessionId: 'fork-1' })
  await assert.rejects(ask('restore', prompt), /is not a recall/)
  assert.deepEqual(forks, [{ sessionId: 's', atSeq: seq - 1 }])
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
    [{ turns: -1 }, /`turns` must be/],
    [{ text: ['new'] }, /`text` must be/],
    [{ keep: 'a' }, /`keep` must be/],
    [{ keep: ['of another session'] }, /does not hold/],
    [{ uploads: [null] }, /`uploads` must be/],
    [{ uploads: [{ ...upload('a'), name: 1 }] }, /`uploads` must be/],
    [{ action: 'restore', title: {} }, /`title` must be/],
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
