import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setImmediate as settle } from 'node:timers/promises'
import { followStatus } from './status.js'

/** Follows a host whose protection is `state`, or that is stopped while that is undefined. `pass` moves a mock clock. */
function follow(t, state) {
  t.mock.timers.enable({ apis: ['setTimeout'] })
  const stop = new AbortController()
  const world = { state, hidden: false, asked: 0, stop }
  async function call(endpoint) {
    if (endpoint === 'restore') return { protection: (world.state = 'off') }
    world.asked++
    return { protection: await (world.state ?? assert.fail('stopped')) }
  }
  world.status = followStatus(call, stop.signal, world)
  world.pass = async (seconds) => {
    for (await settle(); seconds--; await settle()) t.mock.timers.tick(1000)
  }
  return world
}

test('the state is followed, and is null while DSH is stopped', async (t) => {
  const world = follow(t, 'checking')
  assert.equal(world.status.get(), undefined)
  for (const state of ['protected', 'off', undefined]) {
    world.state = state
    await world.pass(2)
    assert.equal(world.status.get()?.protection, state)
  }
  assert.equal(world.status.get(), null)
})

test('the answer of an older host half counts as none', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] })
  const status = followStatus(async () => ({ notice: null }), new AbortController().signal, {})
  await settle()
  assert.equal(status.get(), null)
})

test('a host that does not answer is asked ever more rarely, and as before once it does', async (t) => {
  const world = follow(t, undefined)
  await world.pass(120)
  world.asked = 0
  await world.pass(120)
  assert.equal(world.asked, 4)
  world.state = 'protected'
  await world.pass(30)
  world.asked = 0
  await world.pass(10)
  assert.equal(world.asked, 5)
})

test('nothing is asked while the tab is hidden, or after the plugin is unloaded', async (t) => {
  const world = follow(t, 'protected')
  Object.assign(world, { hidden: true, state: 'off' })
  await world.pass(60)
  assert.equal(world.asked, 1)
  world.hidden = false
  await world.pass(2)
  world.stop.abort()
  await world.pass(60)
  assert.deepEqual([world.asked, world.status.get().protection], [2, 'off'])
})

test("a slow answer from before a button was pressed does not undo the button's result", async (t) => {
  const slow = Promise.withResolvers()
  const world = follow(t, slow.promise)
  await world.status.request('restore', {})
  slow.resolve('protected')
  await world.pass(0)
  assert.equal(world.status.get().protection, 'off')
})
