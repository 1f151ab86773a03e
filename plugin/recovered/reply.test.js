import assert from 'node:assert/strict'
import { test } from 'node:test'
import { chunksOfStream } from './chunks.js'
import { recoverReply } from './reply.js'

const think = (text, index = 0) => ({ type: 'reasoning-delta', index, text })
const say = (text, index = 0) => ({ type: 'text-delta', index, text })
const call = (id, name, index = 0) => ({ type: 'tool-call-delta', index, id, name })
const finish = { type: 'finish', reason: { kind: 'stop' } }
const thought = (text) => ({ type: 'reasoning', text })
const answer = (text) => ({ type: 'text', text })
const storedCall = (id) => ({ type: 'tool-call', id })

const cases = {
  'a sound reply': [[thought('a'), answer('b')], [think('a'), say('b', 1)], undefined],
  'a thought that was cancelled': [[thought('a')], [think('a')], undefined],
  'a finished reply that is only a thought': [[thought('a')], [think('a'), finish], { lostCalls: [], hasNoAnswer: true }],
  'a finished reply whose answer another plugin took out': [[thought('a')], [think('a'), say('b', 1), finish], undefined],
  'a thought and a blank answer': [[thought('a\n')], [think('a'), say('\n')], undefined],
  'chunks that do not add up to the reply': [[thought('edited')], [think('a'), say('b')], undefined],
  'a hole among the chunks': [[thought('ab')], [think('a'), undefined, say('b'), call('1', 'read')], undefined],
  'an answer inside a thought': [[thought('ab')], [think('a'), say('b')], { prose: [thought('a'), answer('b')], recovered: 'answer', lostCalls: [] }],
  'an answer inside a blank thought': [[thought('\nb')], [think('\n'), say('b')], { prose: [answer('b')], recovered: 'answer', lostCalls: [] }],
  'a thought in the middle of an answer': [[answer('abc')], [say('a'), think('b'), say('c')], { prose: [answer('ac'), thought('b')], recovered: 'thought', lostCalls: [] }],
  'a call in pieces that was swallowed': [[thought('a')], [think('a'), call('1', 'read'), call('1')], { lostCalls: ['read'] }],
  'the first of two calls swallowed': [[thought('a'), storedCall('2')], [think('a'), call('1', 'read'), call('2', 'grep', 1)], { lostCalls: ['read'] }],
  'a swallowed call beside a sound answer': [[thought('a'), answer('b')], [think('a'), call('1'), say('b', 1)], { lostCalls: [''] }],
  'a call that a cancel dropped': [[thought('a')], [think('a'), call('1', 'read', 1)], undefined],
}

for (const [name, [stored, chunks, expected]] of Object.entries(cases)) {
  test(name, () => assert.deepEqual(recoverReply(stored, chunks), expected))
}

test('a call that ran is never said to be lost', () => {
  const chunks = [think('a'), call('1', 'read'), { type: 'block-end', index: 0, block: storedCall('1') }]
  assert.deepEqual(recoverReply([storedCall('1')], chunks)?.lostCalls ?? [], [])
})

test('the packed chunks of DSH 0.2.x keep the name of a lost call', () => {
  const stream = [{ type: 'reasoning-chunks', index: 0, texts: ['a', 'b'] }, { type: 'tool-call-chunks', index: 0, id: '1', name: 'read', args: ['{}'] }]
  assert.deepEqual(recoverReply([thought('ab')], chunksOfStream(stream)), { lostCalls: ['read'] })
})
