// The guard's row against a fake sidecar and the little of Cordis that it uses. e2e/ has the real ones.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { format } from 'node:util'
import { until } from '../../e2e/harness/until.js'
import manifest from '../../manifest.json' with { type: 'json' }
import { apply } from './index.js'
import { dshHome, profileDir } from './paths.js'
import { buildFake, scratch, script, starts } from './testdata/fixtures.js'

const fake = await buildFake({ after })

// The plugin keeps no process alive, this one included.
const alive = setInterval(() => {}, 1000)
after(() => clearInterval(alive))

const out = (event) => `out ${JSON.stringify(event)}`
const hello = out({ type: 'hello', protocol: manifest.protocol, version: manifest.version })
const status = (state, more) => out({ type: 'status', state, level: 'info', message: `It is ${state}.`, ...more })

const colliding = [{ type: 'reasoning-delta', index: 0, text: 'Hm' }, { type: 'text-delta', index: 0, text: 'Hi' }]

function setEnv(t, values) {
  const before = process.env
  process.env = { ...before, ...values }
  t.after(() => (process.env = before))
}

async function start(t, watch, env) {
  const disposers = []
  const dispose = () => disposers.splice(0).forEach((it) => it())
  t.after(dispose)
  const dir = await scratch(t)
  setEnv(t, { DSH_HOME: dir, FAKE_DIR: dir, DSH_CHANNEL_GUARD_BINARY: fake, DSH_PROFILE_DIR: join(dir, 'stale'), ...env })
  await script(dir, 'watch', ...watch)

  const row = { dir, dispose, stderr: [], logged: [], proceed: (name) => writeFile(join(dir, name), '') }
  t.mock.method(console, 'error', (...parts) => row.stderr.push(format(...parts)))
  const log = (...parts) => row.logged.push(format(...parts))
  const ctx = {
    logger: { info: log, warn: log },
    get: (name) => ({ profileContext: { dir: join(dir, 'profile') } })[name],
    inject: (_names, use) => use(ctx),
    effect: (begin) => disposers.push(begin()),
    on(event, listener) {
      if (event !== 'llm/stream') return
      row.isGuarding = async () => {
        const chunks = await Array.fromAsync(listener({ messages: [] }, async function* () { yield* colliding }))
        return new Set(chunks.map((chunk) => chunk.index)).size === 2
      }
    },
    commands: { register: ({ handler }) => (row.command = (rawInput) => handler({ rawInput })) },
    connection: { rpc: { handle: (_path, handle) => (row.poll = async () => (await handle('', {})).value) } },
  }
  apply(ctx)
  row.notice = (kind) => until(async () => {
    const { notice } = await row.poll()
    return notice?.kind === kind && notice.reason
  }, `a ${kind} notice`)
  return row
}

test('the sidecar gets the running profile and not an inherited one', async (t) => {
  const row = await start(t, [hello, status('ok'), 'stdin'])
  assert.deepEqual(await row.command(''), { kind: 'success', text: 'It is ok.' })
  const [{ args, home, profile }] = await starts(row.dir)
  assert.deepEqual({ args, home, profile }, { args: ['watch', '--json', '--profile-dir', join(row.dir, 'profile')], home: row.dir, profile: '' })
  assert.deepEqual([row.logged, row.stderr, (await row.poll()).notice], [['It is ok.'], [], null])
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

test('disposing the row closes the sidecar\'s stdin', async (t) => {
  const row = await start(t, [hello, status('ok'), 'stdin', 'touch finished'])
  await row.command('')
  row.dispose()
  await until(() => existsSync(join(row.dir, 'finished')))
})

test('a dead sidecar is restarted, and what it repeats is not printed again', async (t) => {
  const row = await start(t, [hello, status('unsupported', { level: 'warn' }), 'stdin'])
  await row.notice('unsupported')
  await script(row.dir, 'watch', hello, status('unsupported', { level: 'warn' }), status('applied', { level: 'warn' }), 'stdin')
  process.kill((await starts(row.dir))[0].pid, 'SIGKILL')
  await row.notice('restart')
  const [first, death, last, ...more] = row.stderr
  assert.deepEqual([first, last, more], ['[channel-guard] It is unsupported.', '[channel-guard] It is applied.', []])
  assert.match(death, /The sidecar .* Starting it again/)
})

test('a sidecar that keeps dying is given up aloud, with its panic on one harmless line', async (t) => {
  const row = await start(t, [hello, 'err noise', 'err panic: 100%s\x1b[2Jbad\rforged', 'err goroutine 1', 'exit 2'])
  const reason = await row.notice('sidecar')
  assert.match(reason, /after 5 tries: .* exited with code 2 \(panic: 100%s \[2Jbad\)/)
  assert.deepEqual(row.stderr.slice(1), [`[channel-guard] ${reason}`])
  assert.equal((await starts(row.dir)).length, 5)
  assert.ok(await row.isGuarding())
})

test('a binary that cannot be started is named, with the setting that chose it', async (t) => {
  const row = await start(t, [], { DSH_CHANNEL_GUARD_BINARY: 'no-such\nsidecar' })
  assert.match(await row.notice('sidecar'), /no-such sidecar could not be started \(\w+\)\. Correct or unset DSH_CHANNEL_GUARD_BINARY/)
  assert.equal((await row.command('apply')).kind, 'error')
})

for (const [greeting, complaint] of [
  [out({ type: 'hello', protocol: 99, version: '9.0.0' }), `is version 9.0.0 and speaks protocol 99, but this plugin is version ${manifest.version} and needs protocol ${manifest.protocol}`],
  ['out Usage: something else', 'did not answer as a sidecar'],
]) {
  test(`a program that ${complaint} is neither believed nor retried`, async (t) => {
    const row = await start(t, [greeting, status('held'), 'stdin'])
    assert.ok((await row.notice('sidecar')).includes(complaint))
    assert.ok(await row.isGuarding())
    assert.equal((await starts(row.dir)).length, 1)
  })
}

test('lines that are not a status are passed over', async (t) => {
  const row = await start(t, [hello, 'out {', 'out null', out({ type: 'later' }), out({ type: 'status' }), status('ok'), 'stdin'])
  assert.equal((await row.command('status')).text, 'It is ok.')
})

test('the first reply waits to learn of a hold, and the guard returns when it is lifted', async (t) => {
  const row = await start(t, [hello, 'await speak', status('held'), 'await lift', status('applied'), 'stdin'])
  const first = row.isGuarding()
  await row.proceed('speak')
  assert.equal(await first, false)
  await row.proceed('lift')
  await row.notice('restart')
  assert.ok(await row.isGuarding())
})

test('a sidecar that never reports does not hold up replies for good', async (t) => {
  const row = await start(t, [hello, 'stdin'])
  assert.ok(await row.isGuarding())
  assert.equal((await row.command('')).text, 'The sidecar is starting.')
})

test('the restart notice outlasts later passes', async (t) => {
  const row = await start(t, [hello, status('missing'), 'await install', status('applied'), 'await rescan', status('ok'), 'stdin'])
  await row.command('')
  assert.equal((await row.poll()).notice, null)
  await row.proceed('install')
  assert.equal(await row.notice('restart'), 'It is applied.')
  await row.proceed('rescan')
  await until(() => row.logged.includes('It is ok.'))
  assert.deepEqual((await row.poll()).notice, { kind: 'restart', reason: 'It is applied.' })
})

for (const [what, line, kind] of [
  ['a patch from before this process', status('ok', { patchedAt: performance.timeOrigin - 1 }), undefined],
  ['a patch that another process made since', status('ok', { patchedAt: performance.timeOrigin + 1 }), 'restart'],
  ['a hold', status('held', { patchedAt: Date.now() }), undefined],
  ['a failed write', status('failed'), 'failed'],
  ['the rival', status('ok', { rival: true }), 'rival'],
]) {
  test(`the notice for ${what} is ${kind ?? 'none'}`, async (t) => {
    const row = await start(t, [hello, line, 'stdin'])
    await row.command('')
    assert.equal((await row.poll()).notice?.kind, kind)
  })
}

test('the slash command restores and applies at once, and passes on a refusal', async (t) => {
  const row = await start(t, [hello, status('ok'), 'stdin'])
  await script(row.dir, 'restore', 'err wire.js was edited since.', 'exit 1')
  assert.deepEqual(await row.command(' restore '), { kind: 'error', text: 'wire.js was edited since.' })
  assert.ok(await row.isGuarding())

  await script(row.dir, 'restore', out({ restored: true, restartRequired: true }))
  assert.match((await row.command('restore')).text, /guard is off.*Restart DSH/)
  assert.equal(await row.isGuarding(), false)

  await script(row.dir, 'apply', out({ changed: false, restartRequired: false }))
  assert.equal((await row.command('apply')).text, 'The patch is in place and the guard is on.')
  assert.ok(await row.isGuarding())

  assert.match((await row.command('apply --target /')).text, /^Use \/channel-guard/)
  assert.deepEqual((await starts(row.dir)).map(({ args }) => args[0]), ['watch', 'restore', 'restore', 'apply'])
})
