// The side of each difference that DSH 0.1.7 and 0.2.x take. e2e/web/ covers the early side, for real.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { defineRow, firstShadowed, imageUrl, showSession, useChat } from './compat.js'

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

test('a range may start at the first event', () => {
  assert.equal(firstShadowed({ surfaceOp: { op: 'replace', startSeq: 0, endSeq: 4 } }), 0)
})

test('the chat, images and navigation are reached where current hosts keep them', async () => {
  const props = { useChat: (select) => select({ order: ['a'] }), useSession: assert.fail, loadImage: async ({ name }) => `blob:${name}` }
  assert.deepEqual(useChat(props, (chat) => chat.order), ['a'])
  assert.equal(await imageUrl({}, props, { name: 'a' }), 'blob:a')
  const opened = []
  showSession({ get: (name) => ({ uiWorkspace: { openSession: (id) => opened.push(id) } })[name] }, 's')
  assert.deepEqual(opened, ['s'])
})
