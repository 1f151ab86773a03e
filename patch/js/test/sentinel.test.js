import assert from 'node:assert/strict'
import { test } from 'node:test'
import { fillWindow, skipThoughts } from '../sentinel.js'

const start = (index, blockType) => ({ type: 'block-start', index, blockType })
const thought = { type: 'reasoning-delta', index: 1, text: 'r' }
const chunks = [start(0, 'text'), start(1, 'reasoning'), thought, { type: 'text-delta', index: 0, text: 'A' }]

async function* reply(seen = {}) {
  try {
    yield* chunks
  } finally {
    seen.isClosed = true
  }
}

test('the sentinel is shown a reply up to its first thought, and every chunk keeps its place', async () => {
  let shown
  const sentinel = skipThoughts(async function* (given) {
    shown = await Array.fromAsync(given)
    yield* shown
  })
  assert.deepEqual(await Array.fromAsync(sentinel(reply())), chunks)
  assert.deepEqual(shown, chunks.slice(0, 1))
})

test('a reply is closed wherever it is abandoned', async () => {
  for (const last of chunks) {
    const seen = {}
    for await (const chunk of skipThoughts((given) => given)(reply(seen))) if (chunk === last) break
    assert.equal(seen.isClosed, true)
  }
})

test('a sentinel with no wrapper has read four chunks before it gets to a thought', async () => {
  const filled = await Array.fromAsync(fillWindow(reply)())
  assert.equal(filled.indexOf(thought) - filled.indexOf(chunks[1]), 4)
  assert.deepEqual(filled.filter(({ text }) => text !== ''), chunks)
})
