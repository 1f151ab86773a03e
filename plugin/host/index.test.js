// The guard's row against a fake sidecar and the little of Cordis that it uses. e2e/ has the real ones.
import assert from 'node:assert/strict'
import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { format } from 'node:util'
import { until } from '../../e2e/harness/until.js'
import manifest from '../../manifest.json' with { type: 'json' }
import { loadBlock } from '../../patch/js/loaded.js'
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
const call = (index) => [{ type: 'block-start', index, blockType: 'tool-call' }, { type: 'tool-call-delta', index, id: `call_${index}`, argumentsDelta: '{}' }]
const finish = (kind) => ({ type: 'finish', reason: { kind } })

const SOURCE = 'export class Adapter {}\nexport function parse() {}\nexport function setParse(replacement) { parse = replacement }\n'
const finding = (fix, families, more) => ({ fix, file: 'wire.js', state: 'already-fixed', families, ...more })
/** The report on a Subscriptions with this source that needs no patch. */
const sound = (source, more) => status('ok', {
  fixes: [finding('chat stream', ['kimi', 'chat'])], blocks: [], sources: { 'wire.js': hash('sha256', source) }, kimiGetsReasoning: true, loadsLive: true, ...more,
})

function setEnv(t, values) {
  const before = process.env
  process.env = { ...before, ...values }
  t.after(() => (process.env = before))
}

/** Starts the guard's row in a DSH that has loaded a Subscriptions of one file, with `watch` as the watcher's script. */
async function start(t, watch, { env, services } = {}) {
  const disposers = []
  const dispose = () => disposers.splice(0).forEach((it) => it())
  t.after(dispose)
  const dir = await scratch(t)
  setEnv(t, { DSH_HOME: dir, FAKE_DIR: dir, DSH_CHANNEL_GUARD_BINARY: fake, DSH_PROFILE_DIR: join(dir, 'stale'), ...env })

  const root = join(dir, 'node_modules/@goodandready/dsh-subscriptions')
  await mkdir(root, { recursive: true })
  await writeFile(join(root, 'package.json'), '{"type": "module"}')
  await writeFile(join(root, 'wire.js'), SOURCE)
  const url = pathToFileURL(join(root, 'wire.js')).href
  const namespace = await import(url)
  const loadCache = new Map([[url, { module: { getNamespace: () => namespace } }]])

  const row = { dir, dispose, url, namespace, stderr: [], logged: [], proceed: (name) => writeFile(join(dir, name), '') }
  row.script = (lines) => script(dir, 'watch', ...lines.map((line) => line.replace('"type":"status"', () => `"type":"status","root":${JSON.stringify(root)}`)))
  await row.script(watch)
  t.mock.method(console, 'error', (...parts) => row.stderr.push(format(...parts)))
  const log = (...parts) => row.logged.push(format(...parts))
  const endpoints = new Map()
  const adapters = new Map([['kimi', { adapter: new namespace.Adapter() }], ['kimi-plugin', { adapter: new class Adapter {}() }]])
  const ctx = {
    logger: { info: log, warn: log },
    get: (name) => ctx[name],
    inject: (_names, use) => use(ctx),
    effect: (begin) => disposers.push(begin()),
    on(event, listener) {
      if (event !== 'llm/stream') return
      row.stream = (chunks, request) => Array.fromAsync(listener({ provider: 'kimi', ...request }, async function* () { yield* chunks }))
    },
    profileContext: { dir: join(dir, 'profile') },
    loader: { internal: { loadCache }, import: async () => ({ APP_IDENTITY: { version: '9.9.9' } }) },
    llm: { stream() {}, adapters },
    sessions: { get() {}, list: () => [] },
    commands: { register: ({ handler }) => (row.command = (rawInput) => handler({ rawInput })) },
    connection: { rpc: { handle: (path, handle) => endpoints.set(path, handle) } },
    ...services,
  }
  apply(ctx)
  row.call = (name, payload) => endpoints.get(`/channel-guard.${name}`)('', payload)
  row.poll = async () => (await row.call('status', {})).value
  row.problem = (code) => until(async () => (await row.poll()).problems.find((problem) => problem.code === code), `the problem ${code}`)
  row.reaches = (protection) => until(async () => (await row.poll()).protection === protection, protection)
  row.isGuarding = async () => new Set((await row.stream([thought, answer(0)])).map((chunk) => chunk.index)).size === 2
  return row
}

test('the sidecar gets the running profile and not an inherited one', async (t) => {
  const row = await start(t, [hello, sound(SOURCE), 'stdin'])
  await row.reaches('not-needed')
  const [{ args, home, profile }] = await starts(row.dir)
  assert.deepEqual({ args, home, profile }, { args: ['watch', '--json', '--profile-dir', join(row.dir, 'profile')], home: row.dir, profile: '' })
  assert.deepEqual([row.logged, row.stderr, (await row.poll()).problems], [['It is ok.'], [], []])
})

test('without a profile context, the profile is the one around the config, and only then DSH_PROFILE_DIR', async (t) => {
  const dir = await scratch(t)
  const inner = join(dir, 'profile/node_modules/bundle')
  await mkdir(inner, { recursive: true })
  await writeFile(join(inner, 'package.json'), '{"dsh": {"bundle": {}}}')
  await writeFile(join(dir, 'profile/package.json'), '\ufeff{"dsh": {"profile": {}}}\r\n')
  const at = (path) => profileDir({ get() {}, baseUrl: pathToFileURL(`${path}/`).href })

  setEnv(t, { DSH_PROFILE_DIR: join(dir, 'named') })
  assert.equal(at(inner), join(dir, 'profile'))
  assert.equal(at(dir), join(dir, 'named'))
  process.env.DSH_PROFILE_DIR = ' '
  assert.throws(() => at(dir), /Set DSH_PROFILE_DIR/)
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
  const row = await start(t, [hello, status('unsupported', { level: 'warn' }), 'stdin'])
  await row.problem('unsupported')
  await row.script([hello, status('unsupported', { level: 'warn' }), status('failed', { level: 'warn', cause: 'disk-full' }), 'stdin'])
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
  assert.match((await row.command('apply')).text, /^No patch is needed\. Subscriptions 1\.0\.0;/)
})

test('a watcher that hangs is not taken at its last word, and is replaced', async (t) => {
  t.mock.timers.enable({ apis: ['setInterval'] })
  const row = await start(t, [hello, sound(SOURCE), 'await never'])
  await row.reaches('not-needed')
  assert.match((await row.command('')).text, /DSH is running Subscriptions 1\.0\.0;[^]*is not answering/)

  await row.script([hello, sound(SOURCE, { version: '1.1.0' }), 'stdin'])
  t.mock.timers.tick(30_000)
  await until(async () => (await row.poll()).versions.subscriptions === '1.1.0')
  assert.match(row.stderr.join('\n'), /stopped answering\. Starting it again/)
})

test('a binary that cannot be started is named, with the setting that chose it', async (t) => {
  const row = await start(t, [], { env: { DSH_CHANNEL_GUARD_BINARY: 'no-such\nsidecar' } })
  assert.equal((await row.problem('watcher-failed')).cause, 'named-binary')
  assert.match((await row.command('')).text, /^Could not be checked\.[^]*no-such sidecar could not be started \(\w+\)\. Correct or unset DSH_CHANNEL_GUARD_BINARY/)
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
  assert.match(stopped.at(-2).text, /Kimi's tool call was not run\. The plugin that serves this model[^]*提供此模型的插件/)

  const soundReply = [thought, ...call(1), finish('tool-calls')]
  assert.deepEqual(await row.stream(soundReply, { provider: 'kimi-plugin' }), soundReply)
})

test("a user's own vendor that leads to Kimi has its call stopped if its fix is left out", async (t) => {
  const leftOut = finding('custom vendor reasoning', ['chat'], { state: 'unsupported', reason: 'constant' })
  const row = await start(t, [hello, sound(SOURCE, { fixes: [leftOut] }), 'stdin'])
  await row.problem('left-out')
  const finishOf = async (provider) => (await row.stream([thought, ...call(0), finish('tool-calls')], { provider, model: 'kimi-k3' })).at(-1).reason.kind
  assert.deepEqual([await finishOf('my-proxy'), await finishOf('kimi'), await finishOf('subscriptions-kimi')], ['stop', 'tool-calls', 'tool-calls'])
})

test('a release that needs no patch is not said to be running while the faulty one is', async (t) => {
  const row = await start(t, [hello, sound(`${SOURCE}// fixed\n`, { version: '2.0.0' }), 'stdin'])
  assert.equal((await row.problem('restart')).cause, 'other-source')
  const { text } = await row.command('')
  assert.match(text, /^Not protected\.[^]*- Kimi: not protected \(DSH must be restarted\)[^]*Restart DSH fully/)
  assert.equal((await row.poll()).kimiCallsWork, false)
})

test('a fix that is left out is named with its providers and its reason, also after apply', async (t) => {
  const leftOut = finding('Claude stream', ['claude'], { state: 'unsupported', reason: 'constant', detail: 'it is a const' })
  const row = await start(t, [hello, sound(SOURCE, { fixes: [finding('chat stream', ['kimi']), leftOut], rival: true, profile: 'web' }), 'stdin'])
  await row.problem('left-out')
  const { text } = await row.command('Apply')
  assert.match(text, /^Partly protected\./)
  assert.match(text, /- Kimi: no patch is needed\n- Claude: not protected \(a function is written so that it cannot be patched\)/)
  assert.match(text, /Left out, Claude stream: it is a const/)
  assert.match(text, /run: dsh plugin --profile web remove dsh-kimi-channel-guard$/m)
})

test('the slash command turns the guard off at once, and passes on a refusal', async (t) => {
  const row = await start(t, [hello, sound(SOURCE), 'await restored', status('held'), 'stdin'])
  await row.reaches('not-needed')
  await script(row.dir, 'restore', 'touch restored')
  assert.match((await row.command(' RESTORE ')).text, /^Turned off\.[^]*run: \/channel-guard apply$/)
  assert.equal(await row.isGuarding(), false)

  await script(row.dir, 'apply', 'err The disk is full.', 'exit 1')
  assert.deepEqual(await row.command('apply'), { kind: 'error', text: 'The disk is full.' })
  for (const input of ['apply --target /', 'constructor']) assert.match((await row.command(input)).text, /^Use \/channel-guard/)
  assert.deepEqual((await starts(row.dir)).map(({ args }) => args[0]), ['watch', 'restore', 'apply'])
})

test("while Kimi's history is not right", async (t) => {
  const row = await start(t, [hello, status('unsupported'), 'stdin'])
  await row.problem('unsupported')
  const kinds = async (chunks, request) => (await row.stream(chunks, request)).flatMap((chunk) => (chunk.type === 'block-start' ? [] : chunk.reason?.kind ?? chunk.type))

  await t.test('a call that would have been swallowed is stopped, with the calls beside it', async () => {
    const reply = [thought, ...call(0), ...call(1), finish('tool-calls')]
    assert.deepEqual(await kinds(reply), ['reasoning-delta', 'text-delta', 'stop'])
    for (const model of ['Kimi-K3', 'k3', 'deepseek-reasoner']) {
      assert.deepEqual(await kinds(reply, { provider: 'my-proxy', model }), ['reasoning-delta', 'text-delta', 'stop'], model)
    }
  })
  await t.test('a reply that fails keeps its own error', async () => {
    assert.deepEqual(await kinds([thought, ...call(0), finish('error')]), ['reasoning-delta', 'error'])
  })
  await t.test('a call that would have run is run', async () => {
    assert.deepEqual(await kinds([...call(0), finish('tool-calls')]), ['tool-call-delta', 'tool-calls'])
    assert.deepEqual(await kinds([thought, ...call(1), finish('tool-calls')]), ['reasoning-delta', 'tool-call-delta', 'tool-calls'])
  })
  await t.test('a patched parser does not make a swallowed call safe', async () => {
    const { url, namespace } = row
    loadBlock(url, 'id', [{ fix: 'chat stream', get: () => namespace.parse, set: namespace.setParse, wrap: (original) => original }])
    assert.deepEqual(await kinds([thought, ...call(1), finish('tool-calls')]), ['reasoning-delta', 'text-delta', 'stop'])
    assert.deepEqual(await kinds([thought, answer(1), ...call(2), finish('tool-calls')]), ['reasoning-delta', 'text-delta', 'tool-call-delta', 'tool-calls'])
    assert.deepEqual(await kinds([thought, ...call(1), finish('tool-calls')], { provider: 'kimi-plugin' }), ['reasoning-delta', 'tool-call-delta', 'tool-calls'])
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

  const { text } = await row.command('')
  for (const line of [/on DSH 9\.9\.9: healing .*, because it lacks sessions\.get/, /on DSH 9\.9\.9: showing the recovered .*, because its page lacks a slot \[2J/]) {
    assert.match(text, line)
    assert.equal(row.stderr.filter((printed) => line.test(printed)).length, 1)
  }
})
