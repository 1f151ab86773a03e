// The patched chat parser beside the unpatched one, on seeded streams of tool calls.
// SUBSCRIPTIONS_DIR may name a real Subscriptions, whose parser is then used in place of the stand-in's.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import fc from 'fast-check'
import { chat as chatFormat, isolateStream } from '../../patch/js/streams.js'
import { sse, standIn } from '../harness/patched.js'
import { call, chat, chatCut } from './notation.mjs'

const { openaiChatStream: unpatched } = await import(pathToFileURL(join(process.env.SUBSCRIPTIONS_DIR ?? standIn, 'lib/wire.js')))
const patched = isolateStream(unpatched, chatFormat)
const seeded = { seed: 20270102, numRuns: 1000 }

/** The calls that DSH would make of a stream, and their ids. */
async function assemble(parser, { events }) {
  const byIndex = new Map()
  for await (const { type, index, id, name, argumentsDelta } of parser(sse(events))) {
    if (type !== 'tool-call-delta') continue
    const known = byIndex.get(index) ?? { text: '' }
    byIndex.set(index, { id, name: name || known.name, text: known.text + argumentsDelta })
  }
  const all = [...byIndex.values()]
  return { calls: all.map(({ name, text }) => ({ name, text })), ids: all.map(({ id }) => id) }
}

function isValid({ name, text }) {
  try {
    return Boolean(name) && JSON.parse(text || '{}').constructor === Object
  } catch {
    return false
  }
}

const code = fc.array(fc.constantFrom('{', '}', '[', ']', '"', '\\', '\n', ' ', 'if (a) ', '答'), { maxLength: 8 }).map((parts) => parts.join(''))
const value = fc.oneof(code, fc.integer(), fc.record({ inner: code }), fc.array(fc.record({ n: fc.nat(9) }), { maxLength: 2 }))
const argumentsText = fc.tuple(fc.dictionary(fc.constantFrom('path', 'content', 'edits'), value), fc.constantFrom(0, 1))
  .map(([object, indent]) => JSON.stringify(object, null, indent))

/** A call whose arguments are cut at random places. Some pieces are empty. */
const splitCall = fc.record({ name: fc.constantFrom('read', 'write'), text: argumentsText, cuts: fc.array(fc.nat(), { maxLength: 8 }) }).map(({ name, text, cuts }) => {
  const places = [0, ...cuts.map((cut) => cut % (text.length + 1)).sort((a, b) => a - b), text.length]
  return { name, text, pieces: places.slice(1).map((end, at) => text.slice(places[at], end)) }
})

// The habits of vendors: each gives a field of piece number `piece` of call number `at`.
const indexHabits = { own: (at) => at, reused: () => 0, absent: () => undefined }
const idHabits = {
  first: (at, piece) => (piece ? undefined : `id${at}`),
  every: (at) => `id${at}`,
  fresh: (at, piece) => `id${at}-${piece}`,
  shared: () => 'id',
  never: () => '',
}
const habits = fc.record({ index: fc.constantFrom(...Object.keys(indexHabits)), id: fc.constantFrom(...Object.keys(idHabits)), nameOnEvery: fc.boolean() })

function fragmentsOf(calls, habit) {
  return calls.map(({ name, pieces }, at) => pieces.map((text, piece) => (
    call(indexHabits[habit.index](at), idHabits[habit.id](at, piece), habit.nameOnEvery || !piece ? name : undefined, text)
  )))
}

const distinctCalls = fc.uniqueArray(splitCall, { minLength: 1, maxLength: 3, selector: ({ text }) => JSON.stringify(Object.entries(JSON.parse(text)).sort()) })

test('calls come out whole and apart, whatever the habits of the vendor and however they are split', () => fc.assert(
  fc.asyncProperty(distinctCalls, habits, async (calls, habit) => {
    // Under the id of another call, an empty object is taken for a part of that call.
    fc.pre(habit.id !== 'shared' || calls.every(({ text }) => text !== '{}'))
    const ours = await assemble(patched, chat(...fragmentsOf(calls, habit).flat()))
    assert.deepEqual(ours.calls, calls.map(({ name, text }) => ({ name, text })))
    assert.equal(new Set(ours.ids).size, calls.length)
  }), seeded))

test('a call that is repeated, however it is split, runs once', () => fc.assert(
  fc.asyncProperty(splitCall, fc.constantFrom('a', undefined), fc.boolean(), async ({ name, text, pieces }, id, isNamed) => {
    const repeat = pieces.map((piece) => call(0, id, isNamed ? name : undefined, piece))
    const { calls } = await assemble(patched, chat(call(0, 'a', name, JSON.stringify(JSON.parse(text))), ...repeat))
    assert.deepEqual(calls.map((each) => JSON.parse(each.text)), [JSON.parse(text)])
  }), seeded))

test('whatever the unpatched parser assembles into valid calls, ours assembles the same', async () => {
  // No vendor's habit: each fragment has any id or none, and the calls of several indexes are interleaved at random.
  const anyId = fc.constantFrom(undefined, null, '', 'a', 'b', 'c', 'd')
  const lane = fc.tuple(splitCall, fc.constantFrom([], [''], [' ', ''], ['\n']), fc.infiniteStream(fc.tuple(anyId, fc.boolean(), fc.nat(99))))
  let compared = 0
  await fc.assert(fc.asyncProperty(fc.array(lane, { minLength: 1, maxLength: 3 }), fc.boolean(), async (lanes, isIndexed) => {
    // With no index the parser has room for one call.
    const timed = (isIndexed ? lanes : lanes.slice(0, 1)).flatMap(([{ name, pieces }, trailing, dice], index) => {
      let time = 0
      return [...pieces, ...trailing].map((text) => {
        const [id, isNamed, delay] = dice.next().value
        return { time: time += delay, delta: call(isIndexed ? index : undefined, id, isNamed ? name : null, text) }
      })
    })
    const stream = chat(...timed.sort((a, b) => a.time - b.time).map(({ delta }) => delta))
    const theirs = await assemble(unpatched, stream)
    if (!theirs.calls.every(isValid)) return
    compared++
    assert.deepEqual((await assemble(patched, stream)).calls, theirs.calls)
  }), { ...seeded, numRuns: 3000 })
  assert.ok(compared > 1000, `only ${compared} streams were valid`)
})

test('a fragment is kept back only while it could be a repeat', async () => {
  const fragments = [call(0, 'a', 'read', '{"n":1}'), call(0, null, 'read', '{"n"'), call(0, null, null, ':2')]
  const delivered = async (count) => (await assemble(patched, chatCut(...fragments.slice(0, count)))).calls.map(({ text }) => text)
  assert.deepEqual(await delivered(2), ['{"n":1}'])
  assert.deepEqual(await delivered(3), ['{"n":1}', '{"n":2'])
  assert.deepEqual((await assemble(patched, chatCut(fragments[0], call(0, 'b', 'read', '{')))).ids, ['a', 'b'])
})
