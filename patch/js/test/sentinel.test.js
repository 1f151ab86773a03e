import assert from 'node:assert/strict'
import { test } from 'node:test'
import { keepWindow } from '../sentinel.js'

const start = (index, blockType) => ({ type: 'block-start', index, blockType })
const thought = (index) => ({ type: 'reasoning-delta', index, text: 'r' })

test('the sentinel is not shown the start of a thought, and every chunk keeps its place', async () => {
  const chunks = [start(0, 'reasoning'), thought(0), start(1, 'reasoning'), start(2, 'text'), start(3, 'reasoning')]
  let shown
  const sentinel = keepWindow(async function* (given) {
    shown = await Array.fromAsync(given)
    yield* shown
  })
  assert.deepEqual(await Array.fromAsync(sentinel(chunks)), chunks)
  assert.deepEqual(shown, chunks.slice(1))
})
