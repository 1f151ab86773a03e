// What a real DSH cannot be made to show. e2e/web/recovered.test.js has the rest.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { canCorrect, correctReplies } from './correct.js'

const packed = (kind, text, index = 0) => ({ type: `${kind}-chunks`, index, texts: [text] })
const reply = (content, stream) => ({ type: 'assistant/message', seq: 7, data: { message: { content }, stream } })
const damaged = () => reply([{ type: 'reasoning', text: 'ab' }], [packed('reasoning', 'a'), packed('text', 'b')])

function standIn() {
  const missing = []
  const definition = { buildLocationData: (context) => context.stepData }
  const original = { ...definition }
  const undo = correctReplies(definition, new WeakSet(), (need) => missing.push(need))
  function build(event, value) {
    const blocks = event?.data.message.content.map(({ type, text }) => ({ kind: type, text }))
    value ??= { blocks, finalNode: { seq: event.seq, blocks } }
    const context = { matches: event ? [{ event }] : [], stepData: { kind: 'step', value } }
    const published = definition.buildLocationData(context, 'step').value
    return { published, isUntouched: published === value }
  }
  return { definition, original, undo, build, missing }
}

test("the step's data has the answer, from which DSH decides on Copy and on folding", () => {
  const { published } = standIn().build(damaged())
  const blocks = [{ kind: 'reasoning', text: 'a' }, { kind: 'text', text: 'b' }]
  assert.deepEqual(published, { blocks, finalNode: { seq: 7, blocks } })
})

test('a sound reply and one that is streaming stay the objects that DSH made', () => {
  const { build, missing } = standIn()
  assert.ok(build(reply([{ type: 'text', text: 'b' }], [packed('text', 'b')])).isUntouched)
  assert.ok(build(undefined, { status: 'running', blocks: [] }).isUntouched)
  assert.deepEqual(missing, [])
})

test('data of an unknown form is left alone and reported', () => {
  const withoutBlocks = [damaged(), { parts: [], finalNode: { seq: 7 } }]
  const withoutChunks = [reply([{ type: 'reasoning', text: 'ab' }])]
  for (const given of [withoutBlocks, withoutChunks]) {
    const { build, missing } = standIn()
    assert.ok(build(...given).isUntouched)
    assert.match(missing[0], /in a known form/)
  }
})

test("unloading puts DSH's functions back, or falls silent under another plugin's", () => {
  const alone = standIn()
  alone.undo()
  assert.deepEqual(alone.definition, alone.original)

  const { definition, undo, build } = standIn()
  const ours = definition.buildLocationData
  const theirs = (definition.buildLocationData = (...args) => ours(...args))
  undo()
  assert.equal(definition.buildLocationData, theirs)
  assert.ok(build(damaged()).isUntouched)
})

test('a definition that is frozen, or built otherwise, cannot be corrected', () => {
  const { original } = standIn()
  assert.deepEqual([original, Object.freeze({ ...original }), { buildViewNode() {} }].map(canCorrect), [true, false, false])
})
