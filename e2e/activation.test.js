// The patch takes effect in a running DSH. No test here restarts DSH in order to load it.
import assert from 'node:assert/strict'
import { appendFile, readFile, utimes, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { test } from 'node:test'
import { APPLIED, cli, FILES, poll, release, replies, scriptToolTurn, stateWhere, TOOL_TURN, toolTurn } from './harness/guard.js'
import { createHome, until } from './harness/index.js'
import { isCallStopped, manage, SUBSCRIPTIONS } from './harness/live.js'

const SWALLOWED_TURN = [['reasoning: I should look.']]
const codes = ({ problems }) => problems.map(({ code, cause }) => [code, cause].filter(Boolean).join(': '))

test('one DSH, from its first boot', async (t) => {
  const home = await createHome(t)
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
    assert.deepEqual([state.protection, state.problems, state.kimiCallsWork], ['protected', [], true])
    const { text } = await dsh.command(session, '/channel-guard STATUS')
    assert.match(text, /^Protected \(Subscriptions 1\.0\.0; Channel Guard \S+; DSH 0\.\S+\)\n.*\n- Kimi: Protected\.\n/)
    assert.doesNotMatch(text, /restart/i)
  })

  await t.test('restore and apply take effect at once, from the slash command', async () => {
    assert.match((await dsh.command(session, '/channel-guard Restore')).text, /^Turned off /)
    assert.equal((await poll(dsh)).patchLoaded, false)
    assert.deepEqual(await toolTurn(home, dsh), SWALLOWED_TURN)
    assert.match((await dsh.command(session, '/channel-guard APPLY')).text, /^Protected /)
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
    const act = (action) => dsh.api(`channel-guard.${action}`)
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
    assert.match((await dsh.printed(/Applied channel isolation patch to Subscriptions 1\.1\.0.*/))[0], /Restart DSH fully. Subscriptions has changed/)
    const state = await poll(dsh)
    assert.deepEqual([state.protection, state.versions.running, state.versions.subscriptions, state.problems], ['protected', '1.0.0', '1.1.0', []])
    assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN)
  })

  await t.test('and gives it that patch again when the guard is turned off and on', async () => {
    await dsh.api('channel-guard.restore')
    assert.deepEqual(await toolTurn(home, dsh), SWALLOWED_TURN)
    const state = await dsh.api('channel-guard.apply')
    assert.deepEqual([state.protection, state.versions.running, state.problems], ['protected', '1.0.0', []])
    assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN)
  })

  await t.test('the state follows Subscriptions as it is removed on the Plugins page', async () => {
    await manage(dsh, 'removeBundle', { name: SUBSCRIPTIONS })
    const state = await stateWhere(dsh, ({ disk }) => disk === 'missing')
    assert.deepEqual([state.protection, state.families, state.problems], ['no-subscriptions', [], []])
  })

  await t.test('a release that is added there is whole from its first request, though DSH loads it before it is patched', async () => {
    await manage(dsh, 'installBundle', { spec: await release(home, '1.2.0') })
    assert.match((await poll(dsh)).protection, /^(checking|protected)$/)
    assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN)
    assert.match(dsh.stderr, /Subscriptions 1\.2\.0\. The patch is active now/)
    const state = await poll(dsh)
    assert.deepEqual([state.protection, state.versions.running], ['protected', '1.2.0'])
  })

  await t.test('Subscriptions is not called protected while it is switched off', async () => {
    await manage(dsh, 'setBundleEnabled', { name: SUBSCRIPTIONS, enabled: false })
    const off = await stateWhere(dsh, ({ protection }) => protection !== 'checking')
    assert.deepEqual([off.protection, off.families, off.problems], ['subscriptions-off', [], []])
    await manage(dsh, 'setBundleEnabled', { name: SUBSCRIPTIONS, enabled: true })
    assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN)
    assert.equal((await poll(dsh)).protection, 'protected')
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
    await warm.stop()
  })

  await t.test('a comment saved as GBK, or text after a block where there was no final newline, needs no restart', async () => {
    await cli(home, 'restore')
    const [wire, messages] = FILES.map((file) => join(home.subscriptionsDir, file))
    await appendFile(wire, Buffer.from('// \xcd\xa8\xb5\xc0\xe4\xb8\n', 'latin1'))
    await appendFile(messages, '// no final newline')
    await cli(home, 'apply')
    await appendFile(messages, '// added later\n')
    const edited = await home.boot()
    const state = await stateWhere(edited, ({ protection }) => protection !== 'checking')
    assert.deepEqual([state.protection, state.problems], ['protected', []])
    assert.deepEqual(await toolTurn(home, edited), TOOL_TURN)
  })
})

test('where Node refuses the inspector, DSH carries on and asks for a restart', async (t) => {
  const allowed = ['fs-read=*', 'fs-write=*', 'child-process', 'addons', 'worker'].map((it) => `--allow-${it}`)
  // From Node 25 the permission model covers the network. Only a DSH from npm runs on this Node.
  if (process.env.E2E_DSH && process.allowedNodeEnvironmentFlags.has('--allow-net')) allowed.push('--allow-net')
  const home = await createHome(t)
  // The permission model forbids fsync too, without which DSH stores no session.
  const noSync = join(home.dir, 'no-sync.cjs')
  await writeFile(noSync, `const files = require('node:fs/promises')
    const { open } = files
    files.open = async (...args) => Object.assign(await open(...args), { async sync() {}, async datasync() {} })`)
  const boot = () => home.boot({ env: { NODE_OPTIONS: `${home.env.NODE_OPTIONS} --permission ${allowed.join(' ')} --no-warnings --require ${JSON.stringify(noSync)}` } })
  const dsh = await boot()
  assert.match((await dsh.printed(APPLIED))[0], /Restart DSH fully. The change could not be made/)
  const session = await dsh.newSession()
  assert.match((await dsh.command(session, '/channel-guard apply')).text, /^Not protected [^]*Restart DSH/)
  assert.deepEqual(codes(await poll(dsh)), ['restart: refused'])
  assert.ok(await isCallStopped(home, dsh))

  await dsh.stop()
  const warm = await boot()
  assert.deepEqual(await toolTurn(home, warm), TOOL_TURN)
  assert.deepEqual([warm.stderr, codes(await poll(warm))], ['', []], 'a warm boot needs no inspector')
})
