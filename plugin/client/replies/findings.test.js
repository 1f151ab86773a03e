import assert from 'node:assert/strict'
import { test } from 'node:test'
import { reasonFor } from '../../../patch/js/causes.js'
import { findingsIn } from './findings.js'

const run = (kind, text) => ({ type: `${kind}-chunks`, index: 0, texts: [text] })
const finish = (reason) => ({ type: 'chunk', chunk: { type: 'finish', reason } })
const attempt = (...runs) => ({ type: 'assistant/attempt', data: { stream: [...runs, finish(reasonFor({ cause: 'server', detail: 'Overloaded' }, true))] } })
const reply = (text, reason) => ({ type: 'assistant/message', data: { message: { content: [{ type: 'text', text }] }, stream: [run('text', text), finish(reason)] } })
const found = (...events) => findingsIn(events, new WeakSet())

test('the best attempt has the longest answer, or else the longest thought', () => {
  const thinking = [attempt(run('reasoning', 'hm')), attempt(run('reasoning', 'a long, long thought')), attempt()]
  assert.deepEqual(found(...thinking).bestAttempt, { answer: '', thought: 'a long, long thought' })
  assert.equal(found(attempt(run('text', 'one')), attempt(run('text', 'one two')), ...thinking).bestAttempt.answer, 'one two')
  assert.equal(found(attempt(run('text', ' \n')), attempt()).bestAttempt, undefined)
})

test('attempts that a reply followed leave no note', () => {
  const earlier = [attempt(run('text', 'a long start')), reply('Looking.', { kind: 'tool-calls' })]
  assert.deepEqual([found(...earlier).bestAttempt, found(...earlier).endings], [undefined, []])
  const { bestAttempt, endings } = found(...earlier, attempt(run('text', 'late')), attempt())
  assert.deepEqual([bestAttempt.answer, endings], ['late', [{ cause: 'server', detail: 'Overloaded', isKept: false }]])
})

test('a real token limit, and a record of a later version, are left to DSH', () => {
  assert.deepEqual(found(reply('a', { kind: 'max-tokens' }), reply('b', { kind: 'max-tokens', channelGuard: { version: 2, cause: 'loop' } })).endings, [])
})
