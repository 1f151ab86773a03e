// The main job in a real DSH: patch at boot and after every upgrade, hold after a restore, and never be in the way.
import assert from 'node:assert/strict'
import { appendFile, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { APPLIED, conforms, poll, replies, scriptToolTurn, sources, stateMatching, TOOL_TURN, watchers } from './harness/guard.js'
import { checkout, createHome, run, sidecarBinary, until } from './harness/index.js'

const posix = { skip: process.platform === 'win32' }
const original = await sources(join(checkout, 'e2e/subscriptions'))
const timesApplied = (...all) => all.flatMap((dsh) => dsh.stderr.match(new RegExp(APPLIED, 'g')) ?? []).length

const release = (home, version) => home.subscriptions({ version, edit: (dir) => appendFile(join(dir, 'lib/wire.js'), `// release ${version}\n`) })
const cli = async (home, command) => run(await sidecarBinary(), [command, '--profile-dir', home.profileDir], { env: home.env })

async function isGuarded(home, dsh) {
  home.kimi.reply({ think: 'Hm.', say: 'Hello.' })
  const [blocks] = replies(await dsh.prompt(await dsh.newSession(), 'Hi'))
  return blocks.includes('text: Hello.')
}

test('the first boot patches, and after the restart a thinking turn with a tool call completes', async (t) => {
  const home = await createHome(t)
  let dsh = await home.boot()
  const [line] = await dsh.printed(APPLIED)
  assert.match(line, /restart.*receipt\.json/i)
  assert.match(await readFile(join(home.stateDir, 'guard.log'), 'utf8'), APPLIED)
  assert.equal((await poll(dsh)).notice.kind, 'restart')
  await conforms(home)

  dsh = await home.restart(dsh)
  const session = await dsh.newSession()
  scriptToolTurn(home)
  assert.deepEqual(replies(await dsh.prompt(session, 'Any text files?')), TOOL_TURN)
  await dsh.prompt(session, 'Thanks')

  assert.deepEqual(home.kimi.requests.map(({ status }) => status), [200, 200, 200])
  const history = home.kimi.requests.at(-1).messages.filter(({ role }) => role === 'assistant')
  assert.deepEqual(history.map((turn) => [turn.reasoning_content, turn.content ?? null, turn.tool_calls?.[0].function.name]), [
    ['I should look.', null, 'glob'],
    ['Nothing there.', 'No text files.', undefined],
  ])
  assert.deepEqual([dsh.stderr, (await poll(dsh)).notice], ['', null], 'nothing shows when all is well')
})

test('an upgrade, a removal and a later install are each noticed while DSH runs', async (t) => {
  const home = await createHome(t)
  await cli(home, 'apply')
  const dsh = await home.boot()
  const session = await dsh.newSession()
  await stateMatching(dsh, session, /1\.0\.0/)
  assert.equal((await poll(dsh)).notice, null)

  await home.plugin('add', await release(home, '1.1.0'))
  await dsh.printed(APPLIED)
  assert.equal((await poll(dsh)).notice.kind, 'restart')
  assert.match((await sources(home.subscriptionsDir))[0], /release 1\.1\.0/)
  await conforms(home)

  await home.plugin('remove', '@goodandready/dsh-subscriptions')
  await until(async () => (await poll(dsh)).notice === null)
  await home.plugin('add', await release(home, '0.9.0'))
  await dsh.printed(APPLIED, { times: 2 })
  await conforms(home)
  assert.equal(timesApplied(dsh), 2)
})

test('only the running profile is patched, whatever DSH_PROFILE_DIR says and though the two share pnpm\'s store', async (t) => {
  const home = await createHome(t)
  assert.equal(await home.start(['plugin', '--profile', 'other', 'add', await home.subscriptions()]).exited, 0)
  const other = join(home.profileDir, '../other')
  const dsh = await home.boot({ env: { DSH_PROFILE_DIR: other } })
  await dsh.printed(APPLIED)
  await conforms(home)
  assert.deepEqual(await sources(join(other, 'node_modules/@goodandready/dsh-subscriptions')), original)
})

test('an unsupported Subscriptions is left alone and reported, and replies are still guarded', async (t) => {
  const home = await createHome(t, { subscriptions: false })
  const frozen = async (dir) => {
    const source = original[0].replace('export async function* openaiChatStream', 'export const openaiChatStream = async function* ')
    await writeFile(join(dir, 'lib/wire.js'), source)
  }
  await home.plugin('add', await home.subscriptions({ edit: frozen }))
  const before = await sources(home.subscriptionsDir)
  const dsh = await home.boot()
  await dsh.printed(/wire\.js/)
  assert.equal((await poll(dsh)).notice.kind, 'unsupported')
  assert.ok(await isGuarded(home, dsh))
  assert.deepEqual(await sources(home.subscriptionsDir), before)
  assert.equal(dsh.stderr.trim().split('\n').length, 1)
})

test('a restore holds across a running watcher, an upgrade and the next boot, until apply', async (t) => {
  const home = await createHome(t)
  let dsh = await home.boot()
  await dsh.printed(APPLIED)
  const session = await dsh.newSession()
  assert.ok(await isGuarded(home, dsh))

  await cli(home, 'restore')
  await stateMatching(dsh, session, /\bapply\b/)
  assert.equal(await isGuarded(home, dsh), false)
  assert.deepEqual(await sources(home.subscriptionsDir), original)

  await home.plugin('add', await release(home, '1.1.0'))
  dsh = await home.restart(dsh)
  assert.equal(await isGuarded(home, dsh), false)
  assert.deepEqual(await sources(home.subscriptionsDir), original.with(0, `${original[0]}// release 1.1.0\n`))

  await cli(home, 'apply')
  await dsh.printed(/Restart DSH/i)
  assert.ok(await isGuarded(home, dsh))
  await conforms(home)
})

test('the slash command restores and applies', async (t) => {
  const home = await createHome(t)
  const dsh = await home.boot()
  const session = await dsh.newSession()
  await stateMatching(dsh, session, APPLIED)

  assert.equal((await dsh.command(session, '/channel-guard restore')).kind, 'success')
  assert.deepEqual(await sources(home.subscriptionsDir), original)
  assert.equal(await isGuarded(home, dsh), false)

  assert.match((await dsh.command(session, '/channel-guard apply')).text, /Restart DSH/)
  assert.ok(await isGuarded(home, dsh))
  await conforms(home)
})

test('two DSH processes on one profile patch once, and both ask for a restart', async (t) => {
  const home = await createHome(t, { subscriptions: false })
  const both = [await home.boot(), await home.boot()]
  await home.plugin('add', await home.subscriptions())
  for (const dsh of both) await until(async () => (await poll(dsh)).notice?.kind === 'restart')
  await conforms(home)
  await Promise.all(both.map((dsh) => dsh.stop()))
  assert.equal(timesApplied(...both), 1)
  await cli(home, 'restore')
  assert.deepEqual(await sources(home.subscriptionsDir), original)
})

test('a headless DSH keeps its stdout, exits by itself, and is whole from its second run', async (t) => {
  const home = await createHome(t, { profile: 'headless' })
  home.kimi.reply({ think: 'Hm.', say: 'Hello.' })
  const first = await home.ask('Hi')
  assert.deepEqual([first.code, first.stdout], [0, 'Hello.\n'])
  await until(() => conforms(home).catch(() => false))

  scriptToolTurn(home)
  const second = await home.ask('Any text files?')
  assert.deepEqual([second.code, second.stdout, second.stderr], [0, 'No text files.\n', ''])
})

test('switching the row off in a running DSH stops the sidecar and the live guard, and on starts them', posix, async (t) => {
  const home = await createHome(t)
  const dsh = await home.boot()
  await dsh.printed(APPLIED)
  const turn = async (on) => {
    // DSH drops a change that closely follows another, so this one is made until it has an effect.
    await until(async () => {
      await (on ? home.disable() : home.disable('channel-guard'))
      await sleep(500)
      return (await watchers(home)).length === Number(on)
    })
    assert.equal(await isGuarded(home, dsh), on)
  }
  await turn(false)
  await turn(true)
  await until(async () => (await poll(dsh)).notice?.kind === 'restart', 'the new row to learn that a restart is still due')
})

test('a killed sidecar comes back, and a killed DSH leaves none behind', posix, async (t) => {
  const home = await createHome(t)
  const dsh = await home.boot()
  await dsh.printed(APPLIED)
  const [{ pid }] = await watchers(home)
  process.kill(pid, 'SIGKILL')
  await home.plugin('add', await release(home, '1.1.0'))
  await dsh.printed(APPLIED, { times: 2 })
  assert.equal((await watchers(home)).length, 1)

  await dsh.stop('SIGKILL')
  await until(async () => (await watchers(home)).length === 0)
})
