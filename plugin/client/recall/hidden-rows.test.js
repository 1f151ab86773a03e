// What the real DSH cannot be brought to do. e2e/web/marker.test.js has the rest.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { hideRecalledRows } from './hidden-rows.js'
import { filterTurnRail } from './turn-rail.js'

test('a chat whose builder takes its rows in another form still gets them, and that is reported', () => {
  const view = { target: 'chat', create: () => ({ replace: (input) => input, apply: (input) => input }) }
  const uiConversation = { views: { entries: () => [view], subscribe: () => () => {} } }
  const missing = []
  hideRecalledRows({ uiConversation, get: () => uiConversation, effect: (start) => start() }, (need) => missing.push(need))
  const builder = view.create()
  const input = { rows: [] }
  assert.equal(builder.replace(input), input)
  assert.equal(builder.apply(input), input)
  assert.equal(missing.length, 2)
})

test('an outline that is kept in another form is left alone, and that is reported', () => {
  class Store {
    getSnapshot() {
      return []
    }
  }
  const outline = new Store()
  const missing = []
  const ctx = { effect: (start) => start() }
  for (const session of [{}, { projections: { faceOf: () => outline } }]) {
    filterTurnRail({ ...ctx, uiSession: { provide: ({ resolve }) => resolve({ ctx, session }) } }, (need) => missing.push(need))
  }
  assert.deepEqual(outline.getSnapshot(), [])
  assert.equal(missing.length, 2)
})
