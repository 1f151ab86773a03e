// The patch takes effect in a running DSH. No test here restarts DSH in order to load it.
import assert from 'node:assert/strict'
import { readFile, rm, utimes, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { APPLIED, cli, FILES, poll, release, replies, scriptToolTurn, stateWhere, TOOL_TURN, toolTurn } from './harness/guard.js'
import { checkout, createHome, until } from './harness/index.js'

const SWALLOWED_TURN = [['reasoning: I should look.']]
const codes = ({ problems }) => problems.map(({ code, cause }) => [code, cause].filter(Boolean).join(': '))

test('one DSH, from its first boot', async (t) => {
  const home = await createHome(t)
  await home.plugin('add', await home.pack(join(checkout, 'e2e/reloader')))
  const dsh = await home.boot()
  const session = await dsh.newSession()

  await t.test('the first tool loop finishes, and the session goes on', async () => {
    scriptToolTurn(home)
    assert.deepEqual(replies(await dsh.prompt(session, 'Any text files?')), TOOL_TURN)
    await dsh.prompt(session, 'Thanks')
    assert.deepEqual(home.kimi.requests.map(({ status }) => status), [200, 200, 200])
    const history = home.kimi.requests.at(-1).messages.filter(({ role }) => role === 'assistant')
    assert.deepEqual(history.map((turn) => [turn.reasoning_content, turn.content ?? null]), [['I should look.', null], ['Nothing there.', 'No text files.']])
  })

  await t.test('so does one with Kimi as a custom vendor, which Subscriptions made before the patch was loaded', async () => {
    const sessionId = await dsh.newSession()
    await dsh.call('session/selectModel', { sessionId, provider: 'my-proxy', model: 'my-proxy-model' })
    scriptToolTurn(home)
    assert.deepEqual(replies(await dsh.prompt(sessionId, 'Any text files?')), TOOL_TURN)
    // DSH makes the last choice the default for new sessions.
    await dsh.call('session/selectModel', { sessionId, provider: 'kimi', model: 'kimi-vision' })
  })

  await t.test('the terminal, the log and the state say that the patch is active', async () => {
    const active = /Applied channel isolation patch to Subscriptions 1\.0\.0\. The patch is active now\. Backup receipt: .*receipt\.json/
    assert.match(dsh.stderr, active)
    assert.equal(dsh.stderr.trim().split('\n').length, 1)
    await until(async () => active.test(await readFile(join(home.stateDir, 'guard.log'), 'utf8')))
    const state = await poll(dsh)
    assert.deepEqual([state.protection, state.disk, state.problems, state.kimiCallsWork], ['protected', 'patched', [], true])
    const { text } = await dsh.command(session, '/channel-guard STATUS')
    assert.match(text, /^Protected\. Subscriptions 1\.0\.0; Channel Guard \S+; DSH 0\.1\.0-rc\.8\.\n- Kimi: protected\n/)
    assert.doesNotMatch(text, /restart/i)
  })

  await t.test('restore and apply take effect at once, from the slash command', async () => {
    assert.match((await dsh.command(session, '/channel-guard Restore')).text, /^Turned off\./)
    assert.equal((await poll(dsh)).patchLoaded, false)
    assert.deepEqual(await toolTurn(home, dsh), SWALLOWED_TURN)
    assert.match((await dsh.command(session, '/channel-guard APPLY')).text, /^Protected\./)
    assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN)
  })

  await t.test('and from a terminal', async () => {
    await cli(home, 'restore')
    await stateWhere(dsh, ({ protection }) => protection === 'off')
    assert.deepEqual(await toolTurn(home, dsh), SWALLOWED_TURN)
    await cli(home, 'apply')
    await stateWhere(dsh, ({ protection }) => protection === 'protected')
    assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN)
  })

  await t.test('a reply that is streaming goes on through twenty activations', async () => {
    const rest = Promise.withResolvers()
    const streaming = await dsh.newSession()
    const requestsBefore = home.kimi.requests.length
    home.kimi.reply({ think: 'Hm.', say: ['Before ', rest.promise, 'and after.'] })
    const turn = dsh.prompt(streaming, 'Hi')
    await until(() => home.kimi.requests.length > requestsBefore)
    const act = (action) => dsh.api(`channel-guard.${action}`, {}, `/channel-guard.${action}`)
    for (let round = 0; round < 20; round++) {
      assert.equal((await act('restore')).protection, 'off')
      assert.equal((await act('apply')).protection, 'protected')
    }
    rest.resolve()
    assert.deepEqual(replies(await turn), [['reasoning: Hm.', 'text: Before and after.']])
    assert.equal(home.kimi.requests.length, requestsBefore + 1, 'activation makes no request')
    assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN)
  })

  await t.test('an upgrade that DSH has not loaded leaves the running release with its patch', async () => {
    await home.plugin('add', await release(home, '1.1.0'))
    assert.match((await dsh.printed(/Applied channel isolation patch to Subscriptions 1\.1\.0.*/))[0], /Restart DSH fully: it is still running/)
    const state = await poll(dsh)
    assert.deepEqual([state.protection, state.versions.running, state.versions.subscriptions, state.problems], ['protected', '1.0.0', '1.1.0', []])
    assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN)
  })

  await t.test('an upgrade that DSH loads before it is patched is whole from its first request', async () => {
    // DSH 0.2.x loads it while it still holds the installer's lock, for which the watcher waits.
    const tarball = await release(home, '1.2.0')
    const lock = join(home.profileDir, 'package.json.lock')
    await writeFile(lock, `${dsh.child.pid}\n`)
    await home.plugin('add', tarball)
    assert.doesNotMatch(await readFile(join(home.subscriptionsDir, 'lib/wire.js'), 'utf8'), /dsh-channel-guard:begin/)
    assert.equal((await dsh.command(session, '/reload')).kind, 'success')
    assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN)
    await rm(lock)
    assert.match(dsh.stderr, /Subscriptions 1\.2\.0\. The patch is active now/)
    const state = await poll(dsh)
    assert.deepEqual([state.protection, state.versions.running], ['protected', '1.2.0'])
  })

  await t.test('an upgrade while DSH is stopped is whole from the next boot, and the boot after that is silent', async () => {
    await dsh.stop()
    await home.plugin('add', await release(home, '1.3.0'))
    const upgraded = await home.boot()
    assert.deepEqual(await toolTurn(home, upgraded), TOOL_TURN)
    assert.match(upgraded.stderr, /Subscriptions 1\.3\.0\. The patch is active now/)

    await upgraded.stop()
    const tomorrow = new Date(Date.now() + 86_400_000)
    for (const file of FILES) await utimes(join(home.subscriptionsDir, file), tomorrow, tomorrow)
    const warm = await home.boot()
    assert.deepEqual(await toolTurn(home, warm), TOOL_TURN)
    const state = await poll(warm)
    assert.deepEqual([warm.stderr, state.protection, state.problems], ['', 'protected', []])
  })
})

test('where Node refuses the inspector, DSH carries on and asks for a restart', async (t) => {
  const allowed = ['fs-read=*', 'fs-write=*', 'child-process', 'addons', 'worker'].map((it) => `--allow-${it}`)
  const home = await createHome(t)
  // The permission model forbids fsync too, without which DSH stores no session.
  const noSync = join(home.dir, 'no-sync.mjs')
  await writeFile(noSync, `const file = await (await import('node:fs/promises')).open(import.meta.filename)
    Object.assign(Object.getPrototypeOf(file), { async sync() {}, async datasync() {} })
    await file.close()`)
  const boot = () => home.boot({ env: { NODE_OPTIONS: `--permission ${allowed.join(' ')} --no-warnings --import=${pathToFileURL(noSync)}` } })
  // DSH links its own packages into a new home, which the permission model forbids.
  await home.disable('channel-guard')
  await (await home.boot()).stop()
  await home.disable()

  const dsh = await boot()
  assert.match((await dsh.printed(APPLIED))[0], /Restart DSH fully: the running code could not be changed/)
  const session = await dsh.newSession()
  assert.match((await dsh.command(session, '/channel-guard apply')).text, /^Not protected\.[^]*Restart DSH fully/)
  assert.deepEqual(codes(await poll(dsh)), ['restart: refused'])
  const [[thought, message]] = await toolTurn(home, dsh)
  assert.equal(thought, 'reasoning: I should look.')
  assert.match(message, /tool call was not run.*Restart DSH, then ask again/)

  await dsh.stop()
  const warm = await boot()
  assert.deepEqual(await toolTurn(home, warm), TOOL_TURN)
  assert.deepEqual([warm.stderr, codes(await poll(warm))], ['', []], 'a warm boot needs no inspector')
})
