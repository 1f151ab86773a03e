import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setImmediate as settle } from 'node:timers/promises'
import { followStatus } from './status.js'

/** Follows a host that answers with `world.answer()`. `pass` moves a mock clock. */
function follow(t, answer) {
  t.mock.timers.enable({ apis: ['setTimeout'] })
  const world = { answer, asked: 0 }
  async function call() {
    world.asked++
    return { ok: true, value: await world.answer() }
  }
  world.status = followStatus({ connection: { rpc: { call } }, inject() {}, effect: (start) => (world.unload = start()) })
  world.pass = async (seconds) => {
    for (await settle(); seconds--; await settle()) t.mock.timers.tick(1000)
  }
  return world
}

const stopped = () => assert.fail('fetch failed')
const answers = (protection) => () => ({ protection })

test('a host that answers is asked again only on a refresh', async (t) => {
  const world = follow(t, answers('checking'))
  assert.equal(world.status.get(), 'waiting')
  await world.pass(60)
  world.answer = answers('protected')
  await world.status.refresh()
  assert.deepEqual([world.asked, world.status.get().protection], [2, 'protected'])
})

test('a host that does not answer is asked until it does, however many refreshes have failed', async (t) => {
  const world = follow(t, stopped)
  await Promise.all([world.status.refresh(), world.status.refresh()])
  await world.pass(10)
  assert.deepEqual([world.asked, world.status.get()], [8, 'unreachable'])
  world.answer = answers('protected')
  await world.pass(60)
  assert.deepEqual([world.asked, world.status.get().protection], [9, 'protected'])
})

test('the answer of an older host half counts as none', async (t) => {
  const world = follow(t, () => ({ notice: null }))
  await world.pass(0)
  assert.equal(world.status.get(), 'unreachable')
})

test('the asking ends when the plugin is unloaded', async (t) => {
  const world = follow(t, stopped)
  world.unload()
  await world.pass(60)
  assert.equal(world.asked, 1)
})

test("a slow answer from before a button was pressed does not undo the button's result", async (t) => {
  const slow = Promise.withResolvers()
  const world = follow(t, () => slow.promise)
  world.answer = answers('off')
  await world.status.act('restore')
  slow.resolve({ protection: 'protected' })
  await world.pass(0)
  assert.equal(world.status.get().protection, 'off')
})
