import assert from 'node:assert/strict'
import { test } from 'node:test'
import { defineRow } from './compat.js'

function define(events) {
  const registered = []
  const uiConversation = { events: { ...events, register: (definition) => registered.push(definition) } }
  const ctx = { inject: ([name], callback) => name === 'uiConversation' && callback({ uiConversation }) }
  defineRow(ctx, { kind: 'row', on: 'user/message', id: ({ data }) => data.id }, () => registered.push('then'))
  assert.equal(registered[1], 'then')
  return registered[0].match
}

test('a row is matched by a function on 0.1.7, and by event type where the host routes so', () => {
  const routed = define({ forEvent() {} })
  assert.deepEqual(Object.keys(routed), ['user/message'])
  for (const match of [define({}), routed['user/message']]) {
    assert.deepEqual([match({ type: 'user/message', data: { id: 'a' } }), match({ type: 'assistant/chunk' })], [{ id: 'a', role: 'start' }, null])
  }
})
