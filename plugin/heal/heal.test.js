// Healing, on logs that are packed as DSH's assistant-stream.ts packs them. e2e/heal.test.js has the real DSH.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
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

let readLogFor

function host(t, version = 4) {
  const events = []
  const reads = { count: 0 }
  const session = { id: 's', header: { version } }
  const services = {
    sessions: { get: (id) => (id === 's' ? session : undefined), list: () => [session] },
    sessionQuery: { observeSession: async () => ({ events, [Symbol.dispose]() {} }) },
  }
  let dispose
  readLogFor = offerTrueBlocks({ get: (name) => services[name], effect: (start) => (dispose = start()) })
  t.after(() => dispose())

  function record(content, chunks, stream = packed(chunks)) {
    const message = { id: `m${events.length}`, role: 'assistant', content }
    events.push({ type: 'assistant/message', data: { message, get stream() { return reads.count++, stream } } })
    return message
  }
  return { reads, record, dispose: () => dispose() }
}

const build = isolateChatHistory(({ messages }) => messages.map(({ role, content }) => ({ role, content })), 'joins')
/** Each turn as [answer blocks, reasoning]. */
async function replay(messages, request = { sessionId: 's' }) {
  await readLogFor({ ...request, messages })
  return build({ ...request, messages }, { includeReasoning: true }).map((turn) => [turn.content, turn.reasoning_content])
}

const notice = "**Channel Guard:** Kimi's tool call was not run. Restart DSH, then ask again."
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
  ["release 0.2.0's notice of a stopped call", [reasoning('a'), text(notice)], [think('a'), say(notice, 1), finish('stop')], []],
  ['that notice after an answer', [text('A'), text(notice)], [say('A'), say(notice, 1), finish('stop')], [[[text('A')], '']]],
  ['no chunks', [reasoning('ab')], [], unhealed],
]) {
  test(name, async (t) => assert.deepEqual(await replay([host(t).record(stored, chunks)]), expected))
}

const merged = [[reasoning('ab')], [think('a'), say('b')]]
const healed = [[[text('b')], 'a']]

test('both the id and the content must match', async (t) => {
  const message = host(t).record(...merged)
  assert.deepEqual(await replay([structuredClone(message)]), healed)
  assert.deepEqual(await replay([message], {}), healed)
  assert.deepEqual(await replay([{ ...message, id: 'other' }]), unhealed)
  assert.deepEqual(await replay([{ ...message, content: [text('edited')] }]), [[[text('edited')], '']])
})

test('a reply is worked out once', async (t) => {
  const { record, reads } = host(t)
  const first = record(...merged)
  await replay([first])
  const once = reads.count
  assert.deepEqual(await replay([first, record(...merged)]), [...healed, ...healed])
  assert.equal(reads.count, 2 * once)
})

test("without the plugin, the patch's own rule applies", async (t) => {
  const { record, dispose } = host(t)
  const message = record(...merged)
  dispose()
  assert.deepEqual([await replay([message]), TRUE_BLOCKS in globalThis], [unhealed, false])
})

test('a patch block that the first release wrote is healed by this lookup', async (t) => {
  const archive = readFileSync(new URL('../../cmd/dsh-channel-guard/testdata/ce9d25e/applied.txtar', import.meta.url), 'utf8')
  const [, patchedFile] = archive.match(/lib\/messages\.js --\r?\n([^]*?)^-- /m)
  const { openaiMessages } = await import(`data:text/javascript,${encodeURIComponent(patchedFile)}`)

  const { record } = host(t)
  const messages = [
    record([reasoning('ab')], [think('a'), say('b'), finish('stop')]),
    record([reasoning('cancelled')], [think('cancelled')]),
    record([reasoning('swallowed')], [think('swallowed'), call(0), finish('tool-calls')]),
    record([reasoning('The port is 8443.')], [think('The port is 8443.'), finish('stop')]),
    record([reasoning('cD'), toolCall], [think('c'), say('D'), call(1), finish('tool-calls')]),
  ]
  await readLogFor({ sessionId: 's', messages })
  const sent = openaiMessages({ sessionId: 's', messages }, { includeReasoning: true })
  assert.deepEqual(sent.map((turn) => [turn.content, turn.reasoning_content]), [['b', 'a'], ['The port is 8443.', ''], ['D', 'c']])
})

test('a log that is not understood is left to the patch', async (t) => {
  assert.deepEqual(await replay([host(t, 5).record(...merged)]), unhealed)
  for (const extra of [{ type: 'audio-chunks' }, { type: 'text-chunks' }, null]) {
    assert.deepEqual(await replay([host(t).record(...merged, [...packed(merged[1]), extra])]), unhealed)
  }
})
