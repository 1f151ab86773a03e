import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setImmediate as settle } from 'node:timers/promises'
import { followStatus } from './status.js'

const restart = { kind: 'restart', reason: 'Patched' }

/** Follows a host that says `notice`, or is stopped while that is undefined. `pass` moves a mock clock. */
function follow(t, notice) {
  t.mock.timers.enable({ apis: ['setTimeout'] })
  const stop = new AbortController()
  const world = { notice, hidden: false, asked: 0, shown: [], stop }
  const ask = async () => (world.asked++, world.notice === undefined ? assert.fail('stopped') : { notice: structuredClone(world.notice) })
  followStatus(ask, (it) => world.shown.push(it), stop.signal, world)
  world.pass = async (seconds) => {
    for (await settle(); seconds--; await settle()) t.mock.timers.tick(1000)
  }
  return world
}

test('a notice is shown once, and taken away when it ends or DSH stops', async (t) => {
  const world = follow(t, null)
  for (const notice of [restart, restart, null, restart, undefined]) {
    world.notice = notice
    await world.pass(2)
  }
  assert.deepEqual(world.shown, [restart, null, restart, null])
})

test('a host that does not answer is asked ever more rarely, and as before once it does', async (t) => {
  const world = follow(t, undefined)
  await world.pass(120)
  world.asked = 0
  await world.pass(120)
  assert.equal(world.asked, 4)
  world.notice = null
  await world.pass(30)
  world.asked = 0
  await world.pass(10)
  assert.equal(world.asked, 5)
})

test('nothing is asked while the tab is hidden, or after the plugin is unloaded', async (t) => {
  const world = follow(t, null)
  Object.assign(world, { hidden: true, notice: restart })
  await world.pass(60)
  assert.equal(world.asked, 1)
  world.hidden = false
  await world.pass(2)
  world.stop.abort()
  await world.pass(60)
  assert.deepEqual([world.asked, world.shown], [2, [restart]])
})
