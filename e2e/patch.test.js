// The main job in a real DSH: patch at boot and after every upgrade, stay off after a restore, and never be in the way.
import assert from 'node:assert/strict'
import { hash } from 'node:crypto'
import { cp, glob, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { test } from 'node:test'
import { hashSource } from '../plugin/host/source.js'
import { APPLIED, cli, conforms, poll, release, replies, scriptToolTurn, sources, stateMatching, stateWhere, TOOL_TURN, toolTurn, watchers } from './harness/guard.js'
import { checkout, createHome, editJson, sidecarBinary, until } from './harness/index.js'
import { isCallStopped, manage } from './harness/live.js'
import { standIn } from './harness/patched.js'

const posix = { skip: process.platform === 'win32' }
const original = await sources(standIn)
const timesApplied = (...all) => all.flatMap((dsh) => dsh.stderr.match(new RegExp(APPLIED, 'g')) ?? []).length

/** A tarball of the stand-in in which the exported functions of some files are constants, which cannot be wrapped. */
function withConstants(home, files, version) {
  async function edit(dir) {
    for (const file of files) {
      const source = await readFile(join(dir, file), 'utf8')
      await writeFile(join(dir, file), source.replace(/^export ((?:async )?function\*?) (\w+)/gm, 'export const $2 = $1 '))
    }
  }
  return home.subscriptions({ edit, version })
}

async function isGuarded(home, dsh) {
  home.kimi.reply({ think: 'Hm.', say: 'Hello.' })
  const [blocks] = replies(await dsh.prompt(await dsh.newSession(), 'Hi'))
  return blocks.includes('text: Hello.')
}

test('an upgrade, a removal and a later install are each noticed while DSH runs', async (t) => {
  const home = await createHome(t)
  await cli(home, 'apply')
  const dsh = await home.boot()
  await stateWhere(dsh, ({ protection }) => protection === 'protected')

  await home.plugin('add', await release(home, '1.1.0'))
  await dsh.printed(APPLIED)
  assert.match((await sources(home.subscriptionsDir))[0], /release 1\.1\.0/)
  await conforms(home)

  await home.plugin('remove', '@goodandready/dsh-subscriptions')
  const removed = await stateWhere(dsh, ({ disk }) => disk === 'missing')
  assert.deepEqual([removed.protection, removed.problems], ['protected', []], 'DSH goes on running what it loaded')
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

test('an unsupported Subscriptions is left alone and reported, and is no worse than without the guard', async (t) => {
  const home = await createHome(t, { subscriptions: false })
  await home.plugin('add', await withConstants(home, await Array.fromAsync(glob('lib/**/*.js', { cwd: standIn }))))
  const before = await sources(home.subscriptionsDir)
  const dsh = await home.boot()
  await dsh.printed(/is unsupported/)
  const { protection, problems } = await poll(dsh)
  assert.deepEqual([protection, problems.map(({ code }) => code)], ['unprotected', ['unsupported']])
  assert.ok(await isGuarded(home, dsh))
  assert.ok(await isCallStopped(home, dsh))
  assert.deepEqual(await sources(home.subscriptionsDir), before)
  assert.equal(dsh.stderr.trim().split('\n').length, 1)
})

test("an upgrade on which only Kimi's fixes fail gives the way back, and does not let a tool call end the session", async (t) => {
  const home = await createHome(t)
  let dsh = await home.boot()
  await dsh.printed(APPLIED)
  const goBack = /dsh plugin --profile web add "?@goodandready\/dsh-subscriptions@1\.0\.0/

  await home.plugin('add', await withConstants(home, ['lib/messages.js', 'lib/vendors/kimi.js'], '2.0.0'))
  const [line] = await dsh.printed(/Kimi is not protected on Subscriptions 2\.0\.0.*/)
  assert.match(line, goBack)
  assert.doesNotMatch(line, /Restart DSH|active now/)
  const beforeRestart = await poll(dsh)
  assert.deepEqual([beforeRestart.protection, beforeRestart.problems.map(({ code, cause }) => [code, cause])], ['protected', [['kimi-left-out', 'after-restart']]])

  dsh = await home.restart(dsh)
  assert.ok(await isCallStopped(home, dsh))
  assert.deepEqual(home.kimi.requests.map(({ status }) => status), [200])

  const session = await dsh.newSession()
  await dsh.command(session, '/channel-guard off')
  const { kind, text } = await dsh.command(session, '/channel-guard on')
  assert.equal(kind, 'success')
  assert.match(text, /^Partly protected [^]*- Kimi: Not protected[^]*refuses sessions in which it has already used one/)
  assert.match(text, goBack)
  assert.match(dsh.stderr, /Kimi is not protected.*The other fixes are active now\./)

  await home.plugin('add', await home.subscriptions())
  const goneBack = await stateWhere(dsh, ({ versions }) => versions.subscriptions === '1.0.0')
  assert.deepEqual(goneBack.problems.map(({ code }) => code), ['restart'])
})

test('a restore lasts across a running watcher, an upgrade and the next boot, until apply', async (t) => {
  const home = await createHome(t)
  let dsh = await home.boot()
  await dsh.printed(APPLIED)
  const session = await dsh.newSession()
  assert.ok(await isGuarded(home, dsh))

  await cli(home, 'restore')
  await stateMatching(dsh, session, /^Turned off/)
  assert.equal(await isGuarded(home, dsh), false)
  assert.deepEqual(await sources(home.subscriptionsDir), original)

  await home.plugin('add', await release(home, '1.1.0'))
  dsh = await home.restart(dsh)
  assert.equal(await isGuarded(home, dsh), false)
  assert.deepEqual(await sources(home.subscriptionsDir), original.with(0, `${original[0]}// release 1.1.0\n`))

  await cli(home, 'apply')
  await dsh.printed(/The patch is active now/)
  assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN)
  await conforms(home)
})

test('two DSH processes on one profile patch once, and both load the patch', async (t) => {
  const home = await createHome(t)
  await cli(home, 'restore')
  const both = [await home.boot(), await home.boot()]
  await cli(home, 'apply')
  for (const dsh of both) {
    await stateWhere(dsh, ({ protection }) => protection === 'protected')
    assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN)
  }
  await home.plugin('add', await release(home, '1.1.0'))
  for (const dsh of both) await stateWhere(dsh, ({ disk, versions }) => ['applied', 'ok'].includes(disk) && versions.subscriptions === '1.1.0')
  await conforms(home)
  await Promise.all(both.map((dsh) => dsh.stop()))
  assert.equal(timesApplied(...both), 1)
})

test('a headless DSH keeps its stdout, exits by itself, and is whole from its first run', async (t) => {
  const home = await createHome(t, { profile: 'headless' })
  scriptToolTurn(home)
  const first = await home.ask('Any text files?')
  assert.deepEqual([first.code, first.stdout], [0, 'No text files.\n'])
  assert.match(first.stderr, APPLIED)

  scriptToolTurn(home)
  const second = await home.ask('Any text files?')
  assert.deepEqual([second.code, second.stdout], [0, 'No text files.\n'])
  assert.doesNotMatch(second.stderr, /channel-guard/)
})

test('switching the row off in a running DSH stops the sidecar, and on again wraps nothing twice', posix, async (t) => {
  const home = await createHome(t)
  const dsh = await home.boot()
  await dsh.printed(APPLIED)
  async function switchRow(on) {
    const plugins = await dsh.api('pluginManager/listPlugins', { args: {} })
    await manage(dsh, 'setPluginEnabled', { id: plugins.find(({ patchId }) => patchId === 'channel-guard').entryId, enabled: on })
    const atOnce = on && await poll(dsh)
    await until(async () => (await watchers(home)).length === Number(on))
    return atOnce
  }
  await stateWhere(dsh, ({ protection }) => protection === 'protected')
  await switchRow(false)
  assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN, 'the patch stays loaded, as it stays on disk')
  const { protection, problems } = await switchRow(true)
  assert.deepEqual([protection, problems], ['protected', []])
  assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN)
  assert.equal(dsh.stderr.trim().split('\n').length, 1, 'the new row loaded nothing')
  await dsh.command(await dsh.newSession(), '/channel-guard restore')
  assert.equal(await isGuarded(home, dsh), false, "the new row takes out the old row's patch")
  await switchRow(false)
  assert.equal((await switchRow(true)).protection, 'off')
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

test('with the state directory deleted, and the running binary in it, the guard can be turned off and on', posix, async (t) => {
  const home = await createHome(t, { guard: false })
  const pin = { package: 'prebuilt', sha256: hash('sha256', await readFile(await sidecarBinary())) }
  const asReleased = (manifest) => ({ ...manifest, source: hashSource(), platforms: { [`${process.platform}-${process.arch}`]: pin } })
  await home.plugin('add', await home.pack(checkout, { edit: (dir) => editJson(join(dir, 'manifest.json'), asReleased) }))
  await cp(await sidecarBinary(), join(home.profileDir, 'node_modules/prebuilt/dsh-channel-guard'))
  const dsh = await home.boot()
  await dsh.printed(APPLIED)

  for (const [action, protection] of [['restore', 'off'], ['apply', 'protected']]) {
    await rm(home.stateDir, { recursive: true, maxRetries: 10 })
    const state = await dsh.api(`channel-guard.${action}`)
    assert.deepEqual([state.protection, state.problems], [protection, []])
  }
  assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN)
})
