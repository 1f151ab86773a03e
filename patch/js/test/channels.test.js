import assert from 'node:assert/strict'
import { test } from 'node:test'
import { channelRouter } from '../channels.js'

const start = (index, blockType) => ({ type: 'block-start', index, blockType })
const delta = (index, kind) => ({ type: `${kind}-delta`, index, text: kind })
const end = (index, type) => ({ type: 'block-end', index, block: { type, text: type } })

test('a sound stream comes out as the very same objects, with or without block-start', () => {
  const chunks = [delta(3, 'reasoning'), start(1, 'text'), delta(1, 'text'), end(3, 'reasoning'), { type: 'note', index: 9 }, { type: 'finish' }]
  const routed = chunks.flatMap(channelRouter())
  assert.ok(routed.length === chunks.length && routed.every((chunk, at) => chunk === chunks[at]))
})

test('a block that moves takes its block-end and unknown chunks along, and pushes the next one on', () => {
  const finish = { type: 'finish', replayState: { blocks: [1, 2, 3] } }
  const routed = [delta(0, 'reasoning'), delta(0, 'text'), start(0, 'text'), start(1, 'image'), { type: 'note', index: 1 }, end(0, 'text'), end(0, 'reasoning'), end(1, 'image'), finish]
    .map(Object.freeze).flatMap(channelRouter())
  assert.deepEqual(routed, [delta(0, 'reasoning'), start(1, 'text'), delta(1, 'text'), start(2, 'image'), { type: 'note', index: 2 }, end(1, 'text'), end(0, 'reasoning'), end(2, 'image'), finish])
  assert.equal(routed.at(-1), finish)
})
