import assert from 'node:assert/strict'
import { test } from 'node:test'
import { defineRow } from './compat.js'

function define(events) {
  const registered = []
  const uiConversation = { events: { ...events, register: (definition) => registered.push(definition) } }
  const slots = { inject: (slot) => registered.push(slot) }
  defineRow({ uiConversation, slots }, { kind: 'row', on: 'user/message', id: ({ data }) => data.id })
  assert.equal(registered[1], 'conversation.chat.node')
  return registered[0].match
}

test('a row is matched by a function on 0.1.7, and by event type where the host routes so', () => {
  const routed = define({ forEvent() {} })
  assert.deepEqual(Object.keys(routed), ['user/message'])
  for (const match of [define({}), routed['user/message']]) assert.deepEqual(match({ type: 'user/message', data: { id: 'a' } }), { id: 'a', role: 'start' })
  assert.equal(define({})({ type: 'assistant/chunk' }), null)
})
