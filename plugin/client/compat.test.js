// The side of each difference that DSH 0.1.7 and 0.2.x take. e2e/web/ covers the early side, for real.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { defineRow, firstShadowed, imageUrl, showSession, useChat } from './compat.js'

function define(events) {
  const registered = []
  const uiConversation = { events: { ...events, register: (definition) => registered.push(definition) } }
  const ctx = { inject: ([name], callback) => name === 'uiConversation' && callback({ uiConversation }) }
  const definition = { kind: 'row', match: () => null }
  defineRow(ctx, definition, () => registered.push('then'))
  return { definition, registered }
}

test('a row is defined by a function on 0.1.7, and by event type where the host routes so', () => {
  const plain = define({})
  assert.deepEqual(plain.registered, [plain.definition, 'then'])
  const routed = define({ forEvent() {} })
  assert.deepEqual(routed.registered, [{ kind: 'row', match: { 'user/message': routed.definition.match } }, 'then'])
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
