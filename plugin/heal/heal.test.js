// Healing on both log formats. The format 4 logs are packed as DSH 0.2.x's assistant-stream.ts packs them.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { describe, test } from 'node:test'
import { isolateChatHistory } from '../../patch/js/history.js'
import { TRUE_BLOCKS } from '../../patch/js/turns.js'
import { offerTrueBlocks } from './index.js'

const think = (text, index = 0) => ({ type: 'reasoning-delta', index, text })
const say = (text, index = 0) => ({ type: 'text-delta', index, text })
const call = (index) => ({ type: 'tool-call-delta', index, id: 'a', name: 'read', argumentsDelta: '{}' })
const finish = (kind, message) => ({ type: 'finish', reason: { kind, message } })
const reasoning = (text) => ({ type: 'reasoning', text })
const text = (text) => ({ type: 'text', text })
const toolCall = { type: 'tool-call', id: 'a', name: 'read', arguments: '{}' }

function packed(chunks) {
  const records = []
  for (const chunk of chunks) {
    const type = chunk.type.replace('delta', 'chunks')
    const last = records.at(-1)
    if (type === chunk.type) records.push({ type: 'chunk', time: 1, chunk })
    else if (chunk.id) records.push({ type, time0: 1, index: chunk.index, dt: [], id: chunk.id, name: chunk.name, args: [chunk.argumentsDelta] })
    else if (last?.type === type && last.index === chunk.index) last.texts.push(chunk.text)
    else records.push({ type, time0: 1, index: chunk.index, dt: [], texts: [chunk.text] })
  }
  return records
}

function host(t, version) {
  const log = []
  const reads = { count: 0 }
  const session = { header: { version }, surface: { nodes: [] }, ...(version ? { eventAt: (seq) => log[seq] } : { events: log }) }
  const listeners = {}
  const sessions = { get: (id) => (id === 's' ? session : undefined), list: () => [session] }
  let dispose
  offerTrueBlocks({ get: () => sessions, on: (name, listener) => (listeners[name] = listener), effect: (start) => (dispose = start()), logger: { warn() {} } })
  t.after(() => dispose())

  const append = (type, data, rest) => log.push({ type, seq: log.length, data, ...rest }) - 1
  const record = (content, chunks, stream = packed(chunks)) => {
    const message = { id: `m${log.length}`, role: 'assistant', content }
    const sourceEventSeqs = version ? undefined : chunks.map((chunk) => append('assistant/chunk', { get chunk() { return reads.count++, chunk } }))
    session.surface.nodes.push(append('assistant/message', { message, get stream() { return reads.count++, stream } }, { sourceEventSeqs }))
    return message
  }
  return { log, reads, record, dispose: () => dispose(), close: () => listeners['session/disposed'](session) }
}

const build = isolateChatHistory(({ messages }) => messages.map(({ role, content }) => ({ role, content })), 'joins')
/** Each turn as [answer blocks, reasoning]. */
const replay = (messages, request = { sessionId: 's' }) =>
  build({ ...request, messages }, { includeReasoning: true }).map((turn) => [turn.content, turn.reasoning_content])

for (const version of [0, 4]) {
  describe(`format ${version}`, () => {
    const unhealed = [[[text('ab')], '']]
    for (const [name, stored, chunks, expected] of [
      ['the answer inside the reasoning', [reasoning('abCD')], [think('a'), think('b'), say('C'), say('D')], [[[text('CD')], 'ab']]],
      ['the reasoning inside the answer', [text('AbC')], [say('A'), think('b'), say('C')], [[[text('AC')], 'b']]],
      ['text merged into the reasoning before a call', [reasoning('aB'), toolCall], [think('a'), say('B'), call(1)], [[[text('B'), toolCall], 'a']]],
      ['reasoning lost inside a call', [toolCall], [call(0), think('a')], [[[toolCall], 'a']]],
      ['a swallowed call', [reasoning('a')], [think('a'), call(0)], []],
      ['a swallowed call, then text', [reasoning('a'), text('B')], [think('a'), call(0), say('B', 1)], [[[text('B')], 'a']]],
      ['a finished reply that is only reasoning', [reasoning('ab')], [think('ab'), finish('stop')], unhealed],
      ['the same with blank text after it', [reasoning('ab\n')], [think('ab'), say('\n'), finish('stop')], [[[text('ab\n')], '']]],
      ['a swallowed call in a reply that says stop', [reasoning('a')], [think('a'), call(0), finish('stop')], []],
      ['a cancelled thought', [reasoning('a')], [think('a')], []],
      ['an aborted thought', [reasoning('a')], [think('a'), finish('aborted')], []],
      ['a thought that ran out of tokens', [reasoning('a')], [think('a'), finish('max-tokens')], []],
      ['a thought that the runaway guard cut', [reasoning('a')], [think('a'), finish('stop', 'runaway_loop_detected')], []],
      ['reasoning that a block-end rewrote', [reasoning('b')], [think('a'), { type: 'block-end', index: 0, block: reasoning('b') }], []],
      ['chunks that do not add up', [reasoning('ab')], [think('a'), say('X')], unhealed],
      ['no chunks', [reasoning('ab')], [], unhealed],
    ]) {
      test(name, (t) => assert.deepEqual(replay([host(t, version).record(stored, chunks)]), expected))
    }

    const merged = [[reasoning('ab')], [think('a'), say('b')]]
    const healed = [[[text('b')], 'a']]

    test('both the id and the content must match', (t) => {
      const message = host(t, version).record(...merged)
      assert.deepEqual(replay([structuredClone(message)]), healed)
      assert.deepEqual(replay([message], {}), healed)
      assert.deepEqual(replay([{ ...message, id: 'other' }]), unhealed)
      assert.deepEqual(replay([{ ...message, content: [text('edited')] }]), [[[text('edited')], '']])
    })

    test('a reply is worked out once, until its session closes', (t) => {
      const { record, reads, close } = host(t, version)
      const first = record(...merged)
      replay([first])
      const once = reads.count
      assert.deepEqual(replay([first, record(...merged)]), [...healed, ...healed])
      assert.equal(reads.count, 2 * once)
      close()
      replay([first])
      assert.equal(reads.count, 3 * once)
    })

    test("without the plugin, the patch's own rule applies", (t) => {
      const { record, dispose } = host(t, version)
      const message = record(...merged)
      dispose()
      assert.deepEqual([replay([message]), TRUE_BLOCKS in globalThis], [unhealed, false])
    })
  })
}

test('a patch block that the first release wrote is healed by this lookup', async (t) => {
  const archive = readFileSync(new URL('../../cmd/dsh-channel-guard/testdata/ce9d25e/applied.txtar', import.meta.url), 'utf8')
  const [, patchedFile] = archive.match(/lib\/messages\.js --\r?\n([^]*?)^-- /m)
  const { openaiMessages } = await import(`data:text/javascript,${encodeURIComponent(patchedFile)}`)

  for (const version of [0, 4]) {
    const { record } = host(t, version)
    const messages = [
      record([reasoning('ab')], [think('a'), say('b'), finish('stop')]),
      record([reasoning('cancelled')], [think('cancelled')]),
      record([reasoning('swallowed')], [think('swallowed'), call(0), finish('tool-calls')]),
      record([reasoning('The port is 8443.')], [think('The port is 8443.'), finish('stop')]),
      record([reasoning('cD'), toolCall], [think('c'), say('D'), call(1), finish('tool-calls')]),
    ]
    const sent = openaiMessages({ sessionId: 's', messages }, { includeReasoning: true })
    assert.deepEqual(sent.map((turn) => [turn.content, turn.reasoning_content]), [['b', 'a'], ['The port is 8443.', ''], ['D', 'c']])
  }
})

test('a log that is not understood is left to the patch', (t) => {
  const merged = [[reasoning('ab')], [think('a'), say('b')]]
  const unhealed = [[[text('ab')], '']]
  assert.deepEqual(replay([host(t, 5).record(...merged)]), unhealed)
  for (const extra of [{ type: 'audio-chunks' }, { type: 'text-chunks' }, null]) {
    assert.deepEqual(replay([host(t, 4).record(...merged, [...packed(merged[1]), extra])]), unhealed)
  }
  const early = host(t, 0)
  const message = early.record(...merged)
  early.log[0].type = 'user/message'
  assert.deepEqual(replay([message]), unhealed)
})
