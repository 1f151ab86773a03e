// The guard's row against a fake sidecar and a stand-in for DSH 0.2.3, which cannot be run yet. e2e/ has the real ones.
import assert from 'node:assert/strict'
import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { cp, mkdir, rm, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { format } from 'node:util'
import { until } from '../../e2e/harness/until.js'
import manifest from '../../manifest.json' with { type: 'json' }
import { apply } from '../index.js'
import { dshHome, profileDir } from './paths.js'
import { buildFake, scratch, script, starts } from './testdata/fixtures.js'

const fake = await buildFake({ after })

// The plugin keeps no process alive, this one included.
const alive = setInterval(() => {}, 1000)
after(() => clearInterval(alive))

const out = (event) => `out ${JSON.stringify(event)}`
const hello = out({ type: 'hello', protocol: manifest.protocol, version: manifest.version })
const status = (state, more) => out({ type: 'status', state, level: 'info', summary: `It is ${state}.`, version: '1.0.0', ...more })

const thought = { type: 'reasoning-delta', index: 0, text: 'Hm' }
const answer = (index) => ({ type: 'text-delta', index, text: 'Hi' })
const call = (index, id = `call_${index}`) => [{ type: 'block-start', index, blockType: 'tool-call' }, { type: 'tool-call-delta', index, id, argumentsDelta: '{}' }]
const finish = (kind) => ({ type: 'finish', reason: { kind } })
const unsupported = (more) => status('unsupported', { trouble: 'unsupported', ...more })

const SOURCE = 'export class Adapter {}\n'
const finding = (id, more) => ({ id, fix: id.replace('-', ' '), file: 'wire.js', state: 'already-fixed', ...more })
/** The report on a Subscriptions with this source that needs no patch. */
const sound = (source, more) => status('ok', {
  protection: 'not-needed', fixes: [finding('chat-stream')], blocks: [], sources: { 'wire.js': hash('sha256', source) }, kimiGetsReasoning: true, loadsLive: true, ...more,
})

function setEnv(t, values) {
  const before = process.env
  process.env = { ...before, ...values }
  t.after(() => (process.env = before))
}

/** Starts the guard's row in a DSH that has loaded a Subscriptions of one file, with `watch` as the watcher's script. */
async function start(t, watch, { env, services, source = SOURCE, plugin = { apply } } = {}) {
  const disposers = []
  const dispose = () => disposers.splice(0).forEach((it) => it())
  t.after(dispose)
  const dir = await scratch(t)
  setEnv(t, { DSH_HOME: dir, FAKE_DIR: dir, DSH_CHANNEL_GUARD_BINARY: fake, DSH_PROFILE_DIR: join(dir, 'stale'), ...env })

  const root = join(dir, 'node_modules/@goodandready/dsh-subscriptions')
  await mkdir(root, { recursive: true })
  await writeFile(join(root, 'package.json'), '{"type": "module"}')
  await writeFile(join(root, 'wire.js'), source)
  const url = pathToFileURL(join(root, 'wire.js')).href
  const namespace = await import(url)
  const loadCache = new Map([[url, { module: { getNamespace: () => namespace } }]])

  const row = { dir, dispose, emitted: [], listeners: {}, stderr: [], logged: [], proceed: (name) => writeFile(join(dir, name), '') }
  row.script = (lines) => script(dir, 'watch', ...lines.map((line) => line.replace('"type":"status"', () => `"type":"status","root":${JSON.stringify(root)}`)))
  await row.script(watch)
  t.mock.method(console, 'error', (...parts) => row.stderr.push(format(...parts)))
  const log = (...parts) => row.logged.push(format(...parts))
  const endpoints = new Map()
  const adapters = new Map(['kimi', 'subscriptions-kimi', 'glm', 'my-proxy', 'moonshot'].map((id) => [id, { adapter: new namespace.Adapter() }]))
  adapters.set('kimi-plugin', { adapter: new class Adapter {}() })
  function notify(event) {
    row.emitted.push(event)
    return row.listeners[event]?.()
  }
  const ctx = {
    [Symbol.for('cordis.root')]: {},
    get root() { throw new Error('cannot get property "root" without inject') },
    emit: (event) => void notify(event),
    parallel: async (event) => notify(event),
    logger: { info: log, warn: log },
    get: (name) => ctx[name],
    inject: (names, use) => names.every((name) => ctx[name]) && use(ctx),
    effect: (begin) => disposers.push(begin()),
    on(event, listener) {
      row.listeners[event] = listener
      return () => {}
    },
    profileContext: { dir: join(dir, 'profile') },
    loader: { internal: { loadCache }, import: async () => ({ APP_IDENTITY: { version: '9.9.9' } }) },
    llm: { stream() {}, adapters },
    sessions: { get() {}, list: () => [] },
    sessionQuery: { observeSession() {} },
    commands: { register: ({ handler }) => (row.command = (rawInput) => handler({ rawInput })) },
    connection: { fetch: { register: ({ path, fetch }) => endpoints.set(path, fetch) } },
    ...services,
  }
  plugin.apply(ctx)
  row.ctx = ctx
  row.stream = (chunks, request) => Array.fromAsync(row.listeners['llm/stream']({ provider: 'kimi', ...request }, async function* () { yield* chunks }))
  row.call = async (name, payload) => (await (await endpoints.get(`/api/channel-guard.${name}`)({ json: async () => ({ rpcId: '1', payload }) })).json()).result
  row.poll = async () => (await row.call('status', {})).value
  row.problem = (code) => until(async () => (await row.poll()).problems.find((problem) => problem.code === code), `the problem ${code}`)
  row.reaches = (protection) => until(async () => (await row.poll()).protection === protection, protection)
  row.isGuarding = async () => new Set((await row.stream([thought, answer(0)])).map((chunk) => chunk.index)).size === 2
  return row
}

test('the sidecar gets the running profile and not an inherited one', async (t) => {
  const row = await start(t, [hello, sound(SOURCE), 'stdin'])
  await row.reaches('not-needed')
  const [{ args, home, profile, node }] = await starts(row.dir)
  assert.deepEqual({ args, home, profile }, { args: ['watch', '--json', '--profile-dir', join(row.dir, 'profile')], home: row.dir, profile: '' })
  assert.equal(node, process.execPath)
  assert.deepEqual([row.logged, row.stderr, (await row.poll()).problems], [['It is ok.'], [], []])
})

test('what the bundle leaves until first use still works after the plugin was uninstalled', async (t) => {
  const installed = await scratch(t)
  for (const file of ['package.json', 'manifest.json', 'plugin/host/bundle.js', 'plugin/host/bundle-later.js']) {
    await cp(new URL(`../../${file}`, import.meta.url), join(installed, file))
  }
  const plugin = await import(pathToFileURL(join(installed, 'plugin/host/bundle.js')))
  await rm(installed, { recursive: true })

  const row = await start(t, [hello, sound(SOURCE), 'stdin'], { plugin, services: { sessions: {} } })
  assert.ok(await row.isGuarding())
  await row.problem('missing-features')
  assert.ok((await row.command('')).text.startsWith(`Not needed (Subscriptions 1.0.0; Channel Guard ${manifest.version};`))
})

test('without a profile context, the profile is DSH_PROFILE_DIR', (t) => {
  setEnv(t, { DSH_PROFILE_DIR: join(homedir(), 'named') })
  assert.equal(profileDir({ get() {} }), join(homedir(), 'named'))
  process.env.DSH_PROFILE_DIR = ' '
  assert.throws(() => profileDir({ get() {} }), /Set DSH_PROFILE_DIR/)
})

test('DSH_HOME reads as DSH reads it', (t) => {
  setEnv(t, { DSH_HOME: '  ' })
  assert.equal(dshHome(), join(homedir(), '.dsh'))
  process.env.DSH_HOME = '~/elsewhere'
  assert.equal(dshHome(), join(homedir(), 'elsewhere'))
})

test("disposing the row closes the sidecar's stdin", async (t) => {
  const row = await start(t, [hello, sound(SOURCE), 'stdin', 'touch finished'])
  await row.reaches('not-needed')
  row.dispose()
  await until(() => existsSync(join(row.dir, 'finished')))
})

test('a dead sidecar is restarted, and what it repeats is not printed again', async (t) => {
  const row = await start(t, [hello, unsupported({ level: 'warn' }), 'stdin'])
  await row.problem('unsupported')
  await row.script([hello, unsupported({ level: 'warn' }), status('failed', { level: 'warn', trouble: 'patch-failed', cause: 'disk-full' }), 'stdin'])
  process.kill((await starts(row.dir))[0].pid, 'SIGKILL')
  assert.equal((await row.problem('patch-failed')).cause, 'disk-full')
  const [first, death, last, ...more] = row.stderr
  assert.deepEqual([first, last, more], ['[channel-guard] It is unsupported.', '[channel-guard] It is failed.', []])
  assert.match(death, /The background program .* Starting it again/)
})

test('a sidecar that keeps dying is given up aloud, its last word is not repeated, and apply tries again', async (t) => {
  const row = await start(t, [hello, sound(SOURCE), 'err noise', 'err panic: 100%s\x1b[2Jbad\rforged', 'err goroutine 1', 'exit 2'])
  await row.problem('watcher-failed')
  assert.match(row.stderr[1], /after 5 tries: .* exited with code 2 \(panic: 100%s \[2Jbad\)/)
  assert.equal((await starts(row.dir)).length, 5)
  const { disk, versions } = await row.poll()
  assert.deepEqual([disk, versions.subscriptions, versions.running], ['unknown', undefined, '1.0.0'])
  assert.ok(await row.isGuarding())

  await row.script([hello, sound(SOURCE), 'stdin'])
  assert.match((await row.command('apply')).text, /^Not needed \(Subscriptions 1\.0\.0;/)
})

test('a watcher that hangs is not taken at its last word, and is replaced', async (t) => {
  t.mock.timers.enable({ apis: ['setInterval'] })
  const row = await start(t, [hello, sound(SOURCE), 'await never'])
  await row.reaches('not-needed')
  assert.match((await row.command('')).text, /is not answering/)
  assert.equal((await row.poll()).disk, 'unknown')

  await row.script([hello, sound(SOURCE, { version: '1.1.0' }), 'stdin'])
  t.mock.timers.tick(120_000)
  await until(async () => (await row.poll()).versions.subscriptions === '1.1.0')
  assert.match(row.stderr.join('\n'), /stopped answering\. Starting it again/)
})

test('a watcher is given the time of its longest pass: a proof, and the wait for the lock', async (t) => {
  t.mock.timers.enable({ apis: ['setInterval'] })
  const row = await start(t, [hello, sound(SOURCE), 'await proven', sound(SOURCE, { version: '1.1.0' }), 'stdin'])
  await row.reaches('not-needed')
  t.mock.timers.tick(32_000 + 60_000)
  await row.proceed('proven')
  await until(async () => (await row.poll()).versions.subscriptions === '1.1.0')
  assert.deepEqual([(await starts(row.dir)).length, row.stderr], [1, []])
})

test('the guard can be turned off and on while the watcher hangs', async (t) => {
  const row = await start(t, [hello, sound(SOURCE), 'await never'])
  await row.reaches('not-needed')
  const { setTimeout } = globalThis
  t.mock.method(globalThis, 'setTimeout', (act, delay, ...args) => setTimeout(act, delay === 8000 ? 100 : delay, ...args))
  assert.equal((await row.call('restore')).value.protection, 'off')
  assert.equal((await row.call('apply')).value.protection, 'not-needed')
  assert.ok(await row.isGuarding())
})

test('a row that is switched off in the middle of an activation does not ask for a restart', async (t) => {
  const source = `${SOURCE}// dsh-channel-guard.loaded-blocks.v1\n`
  const blocks = [{ file: 'wire.js', id: 'new' }]
  const row = await start(t, [hello, sound(source, { blocks }), 'stdin'], { source })
  await until(() => existsSync(join(row.dir, 'asked-to-identify')))
  row.dispose()
  await row.isGuarding()
  assert.deepEqual([row.stderr, (await row.poll()).problems], [[], []])
})

test('a binary that cannot be started is named, with the setting that chose it', async (t) => {
  const row = await start(t, [], { env: { DSH_CHANNEL_GUARD_BINARY: 'no-such\nsidecar' } })
  assert.equal((await row.problem('watcher-failed')).cause, 'named-binary')
  assert.match((await row.command('')).text, /^State unknown [^]*no-such sidecar could not be started \(\w+\)\. Correct or unset DSH_CHANNEL_GUARD_BINARY/)
  assert.equal((await row.command('apply')).kind, 'error')
})

for (const [greeting, complaint] of [
  [out({ type: 'hello', protocol: 99, version: '9.0.0' }), `is version 9.0.0 and speaks protocol 99, but this plugin is version ${manifest.version} and needs protocol ${manifest.protocol}`],
  ['out Usage: something else', "did not answer as Channel Guard's background program"],
]) {
  test(`a program that ${complaint} is neither believed nor retried`, async (t) => {
    const row = await start(t, [greeting, status('held'), 'stdin'])
    assert.ok((await row.problem('watcher-failed')).detail.includes(complaint))
    assert.ok(await row.isGuarding())
    assert.equal((await starts(row.dir)).length, 1)
  })
}

test('lines that are not a status are passed over', async (t) => {
  const row = await start(t, [hello, 'out {', 'out null', out({ type: 'later' }), out({ type: 'status' }), sound(SOURCE), 'stdin'])
  await row.reaches('not-needed')
  assert.deepEqual(row.logged, ['It is ok.'])
})

test('the first reply waits to learn that the guard is off, and the guard returns when it is turned on', async (t) => {
  const row = await start(t, [hello, 'await speak', status('held'), 'await lift', sound(SOURCE), 'stdin'])
  const first = row.isGuarding()
  assert.equal((await row.poll()).protection, 'checking')
  await row.proceed('speak')
  assert.equal(await first, false)
  await row.proceed('lift')
  await row.reaches('not-needed')
  assert.ok(await row.isGuarding())
})

test('a request that waits for the patch can be cancelled, and the wait runs out once for all requests', async (t) => {
  const row = await start(t, [hello, 'await never'])
  t.mock.timers.enable({ apis: ['setTimeout'] })
  const cancel = new AbortController()
  let hasAnswered = false
  const cancelled = row.stream([answer(0)], { signal: cancel.signal })
  const patient = row.stream([answer(0)]).then(() => (hasAnswered = true))
  await new Promise(setImmediate)
  cancel.abort()
  await cancelled
  await new Promise(setImmediate)
  assert.equal(hasAnswered, false)

  t.mock.timers.tick(8000)
  await patient
  assert.ok(await row.isGuarding())
})

test("another plugin's provider does not wait for the patch", async (t) => {
  const row = await start(t, [hello, 'await never'])
  t.mock.timers.enable({ apis: ['setTimeout'] })
  assert.deepEqual(await row.stream([answer(0)], { provider: 'kimi-plugin' }), [answer(0)])
})

test("another plugin's Kimi gets no credit for the state of Subscriptions", async (t) => {
  const row = await start(t, [hello, sound(SOURCE), 'stdin'])
  await row.reaches('not-needed')
  const swallowing = [thought, ...call(0), finish('tool-calls')]
  assert.equal((await row.stream(swallowing)).at(-1).reason.kind, 'tool-calls')
  const stopped = await row.stream(swallowing, { provider: 'kimi-plugin' })
  assert.deepEqual(stopped, [thought, { type: 'finish', reason: { kind: 'max-tokens', channelGuard: { version: 1, cause: 'call-stopped-elsewhere' } } }])

  const soundReply = [thought, ...call(1), finish('tool-calls')]
  assert.deepEqual(await row.stream(soundReply, { provider: 'kimi-plugin' }), soundReply)
})

test("an adapter is Subscriptions' if it extends one of its classes, but not for the base class that DSH gives to all", async (t) => {
  const source = 'export class LlmAdapter {}\nexport class Adapter extends LlmAdapter {}\nexport const none = null\n'
  const row = await start(t, [hello, sound(source), 'stdin'], { source })
  await row.reaches('not-needed')
  const Adapter = row.ctx.llm.adapters.get('kimi').adapter.constructor
  row.ctx.llm.adapters.set('kimi-derived', { adapter: new class extends Adapter {}() })
  row.ctx.llm.adapters.set('kimi-plugin', { adapter: new class extends Object.getPrototypeOf(Adapter) {}() })
  const finishOf = async (provider) => (await row.stream([thought, ...call(0), finish('tool-calls')], { provider })).at(-1).reason.kind
  assert.deepEqual([await finishOf('kimi-derived'), await finishOf('kimi-plugin')], ['tool-calls', 'max-tokens'])
})

test("a user's own vendor that leads to Kimi has its call stopped if its fix is left out", async (t) => {
  const leftOut = finding('second-try', { state: 'unsupported', reason: 'constant' })
  const row = await start(t, [hello, sound(SOURCE, { fixes: [leftOut], trouble: 'left-out' }), 'stdin'])
  await row.problem('left-out')
  const finishOf = async (provider) => (await row.stream([thought, ...call(0), finish('tool-calls')], { provider, model: 'kimi-k3' })).at(-1).reason.kind
  assert.deepEqual([await finishOf('my-proxy'), await finishOf('kimi'), await finishOf('subscriptions-kimi')], ['max-tokens', 'tool-calls', 'tool-calls'])
})

test('a release that needs no patch is not said to be running while the faulty one is', async (t) => {
  const row = await start(t, [hello, sound(`${SOURCE}// fixed\n`, { version: '2.0.0' }), 'stdin'])
  assert.equal((await row.problem('restart')).cause, 'other-source')
  const { text } = await row.command('')
  assert.match(text, /^Not protected [^]*Restart DSH/)
  assert.equal((await row.poll()).kimiCallsWork, false)
})

test('a fix that is left out is named with its providers and its reason, also after apply', async (t) => {
  const leftOut = finding('claude-stream', { state: 'unsupported', reason: 'constant', detail: 'it is a const' })
  const families = [{ family: 'kimi', state: 'not-needed', reasons: [] }, { family: 'claude', state: 'unprotected', reasons: ['constant'] }]
  const row = await start(t, [hello, sound(SOURCE, { protection: 'partial', trouble: 'left-out', families, fixes: [leftOut], rival: true }), 'stdin'])
  await row.problem('left-out')
  const { text } = await row.command('Apply')
  assert.match(text, /^Partly protected /)
  assert.match(text, /- Kimi: No fix needed.\n- Claude: Not protected. The code to fix is written in a way that cannot be patched/)
  assert.match(text, /claude stream: it is a const/)
  assert.match(text, /Uninstall dsh-kimi-channel-guard/)
})

test('the slash command turns the guard off at once, and passes on a refusal', async (t) => {
  const row = await start(t, [hello, sound(SOURCE), 'await restored', status('held'), 'stdin'])
  await row.reaches('not-needed')
  await script(row.dir, 'restore', 'touch restored')
  assert.match((await row.command(' RESTORE ')).text, /^Turned off [^]*run: \/channel-guard apply$/)
  assert.equal(await row.isGuarding(), false)

  await script(row.dir, 'apply', 'err The disk is full.', 'exit 1')
  assert.deepEqual(await row.command('apply'), { kind: 'error', text: 'The disk is full.' })
  for (const input of ['apply --target /', 'constructor']) assert.match((await row.command(input)).text, /^Use \/channel-guard/)
  assert.deepEqual((await starts(row.dir)).map(({ args }) => args[0]), ['watch', 'restore', 'apply'])
})

test("while Kimi's history is not right", async (t) => {
  const row = await start(t, [hello, unsupported(), 'stdin'])
  await row.problem('unsupported')
  const kinds = async (chunks, request) => (await row.stream(chunks, request)).flatMap((chunk) => (chunk.type === 'block-start' ? [] : chunk.reason?.kind ?? chunk.type))

  await t.test('a call that would have been swallowed is stopped, with the calls beside it, and no word is put in the reply', async () => {
    const reply = [thought, ...call(0), ...call(1), finish('tool-calls')]
    assert.deepEqual(await row.stream(reply), [thought, { type: 'finish', reason: { kind: 'max-tokens', channelGuard: { version: 1, cause: 'call-stopped' } } }])
    for (const request of [{ provider: 'my-proxy', model: 'any' }, { provider: 'glm', model: 'k3' }, { provider: 'glm', model: 'deepseek-reasoner' }]) {
      assert.deepEqual(await kinds(reply, request), ['reasoning-delta', 'max-tokens'], request.model)
    }
  })
  await t.test("so is any call after Kimi's thought, but not on a guess that the model is Kimi's own", async () => {
    const reply = [thought, answer(0), ...call(1), finish('tool-calls')]
    for (const provider of ['kimi', 'subscriptions-kimi', 'moonshot']) assert.deepEqual(await kinds(reply, { provider }), ['reasoning-delta', 'text-delta', 'max-tokens'])
    for (const provider of ['my-proxy', 'kimi-plugin']) assert.equal((await kinds(reply, { provider, model: 'kimi-k3' })).at(-1), 'tool-calls')
  })
  await t.test('a reply that fails keeps its own error', async () => {
    assert.deepEqual(await kinds([thought, ...call(0), finish('error')]), ['reasoning-delta', 'error'])
  })
  await t.test('a call with no thought, or from a parser that someone has mended, is run', async () => {
    assert.deepEqual(await kinds([...call(0), finish('tool-calls')]), ['tool-call-delta', 'tool-calls'])
    const announced = { type: 'block-start', index: 0, blockType: 'reasoning' }
    assert.deepEqual(await kinds([announced, thought, ...call(1), finish('tool-calls')]), ['reasoning-delta', 'tool-call-delta', 'tool-calls'])
  })
  await t.test('calls with one id each get their own', async () => {
    const end = { type: 'block-end', index: 2, block: { type: 'tool-call', id: 'a', name: 'glob', arguments: '{}' } }
    const chunks = await row.stream([...call(0, 'a'), ...call(1, 'a_2'), ...call(2, 'a'), ...call(0, 'a'), end], { provider: 'glm' })
    assert.deepEqual(chunks.flatMap(({ id, block }) => id ?? block?.id ?? []), ['a', 'a_2', 'a_2_2', 'a', 'a_2_2'])
  })
  await t.test("another provider's call is saved", async () => {
    assert.deepEqual(await kinds([thought, ...call(0), finish('tool-calls')], { provider: 'glm' }), ['reasoning-delta', 'tool-call-delta', 'tool-calls'])
  })
})

test('what DSH or its page lacks is named once, with the version, on stderr and by the slash command', async (t) => {
  const row = await start(t, [hello, sound(SOURCE), 'stdin'], { services: { sessions: {} } })
  const fromPage = { missing: [{ feature: 'recovered', need: 'a slot\x1b[2J' }] }
  for (let tab = 0; tab < 2; tab++) assert.equal((await row.call('missing-guard', fromPage)).ok, true)
  assert.equal((await row.call('missing-guard', { missing: [{ feature: 1 }] })).ok, false)

  assert.match((await row.command('')).text, /healing needs sessions\.get[^]*recovered needs a slot \[2J/)
  await until(() => row.stderr.length === 2)
  for (const line of [/on DSH 9\.9\.9: repairing .*, because it lacks sessions\.get/, /on DSH 9\.9\.9: showing recovered .*, because its page lacks a slot \[2J/]) {
    assert.equal(row.stderr.filter((printed) => line.test(printed)).length, 1)
  }
})

test('the pages are told of each change of the state, and of nothing else', async (t) => {
  const row = await start(t, [hello, sound(SOURCE), 'await hold', status('held'), 'stdin'])
  await row.reaches('not-needed')
  await until(() => row.emitted.length > 0)
  row.emitted.length = 0
  await row.poll()
  assert.deepEqual(row.emitted, [])
  await row.proceed('hold')
  await until(() => row.emitted.length > 0)
  assert.deepEqual([row.emitted, (await row.poll()).protection], [['commands/change'], 'off'])
})

// The test runner fails on an unhandled rejection, which would end DSH.
test("another plugin's listener may reject when the pages are told of a change", async (t) => {
  const row = await start(t, [hello, sound(SOURCE), 'stdin'])
  row.listeners['commands/change'] = () => Promise.reject(new Error('its own fault'))
  await row.reaches('not-needed')
  await new Promise(setImmediate)
})

test('on a host whose every service throws, both rows only warn, and replies arrive', async (t) => {
  const row = await start(t, [hello, 'await speak', sound(SOURCE), 'await never'])
  const fail = () => { throw new Error('gone') }
  const session = { header: { isSeeded: true }, surface: { nodes: [0] } }
  apply(row.ctx, { part: 'recall' })
  for (const key of ['get', 'parallel']) row.ctx[key] = fail
  Object.defineProperty(row.ctx, 'logger', { get: fail })
  await row.proceed('speak')
  await until(() => row.stderr.some((line) => line.includes('not told of a change')))

  assert.deepEqual(await row.stream([answer(0), finish('stop')]), [answer(0), finish('stop')])
  await row.listeners['llm/adapters-updated']()
  await row.listeners['agent/created']({ agent: { id: 's', session }, source: 'startup' })
  await row.listeners['session/event'](session, { type: 'user/message', data: { source: { kind: 'user' } } })
  assert.deepEqual(await row.call('status', {}), { ok: false, error: { code: 'internal', message: 'gone', details: {} } })
  assert.equal((await row.call('missing-guard', { missing: [{ feature: 'recovered', need: 'a slot' }] })).ok, true)
})
