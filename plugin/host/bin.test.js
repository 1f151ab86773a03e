// Finding the binary, through the npm command, in installed copies of the package whose sidecar is the fake.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import { appendFile, chmod, cp, mkdir, readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { until } from '../../e2e/harness/until.js'
import { exe } from './cache.js'
import { packageDir } from './paths.js'
import { buildFake, scratch, script, starts } from './testdata/fixtures.js'

const fake = await readFile(await buildFake({ after }))
const posix = { skip: process.platform === 'win32' }
const noGo = { PATH: '' }

let releasedSource
/** As on Windows, and before Node 22.15. */
const noExecve = { NODE_OPTIONS: '--import=data:text/javascript,delete(process.execve)' }

/** Installs a released package into `home/name`. Bytes after the end of the fake make another release of it. */
async function install(home, name, { release = '', platformPackage = true, platform = `${process.platform}-${process.arch}` } = {}) {
  const dir = join(home, name, 'node_modules/dsh-channel-guard')
  await rm(dir, { recursive: true, force: true })
  for (const part of ['package.json', 'go.mod', 'go.sum', 'plugin/host', 'dev/gobuild', 'dev/selfbuild']) await cp(join(packageDir, part), join(dir, part), { recursive: true })
  await cp(join(import.meta.dirname, 'testdata/fake'), join(dir, 'cmd/dsh-channel-guard'), { recursive: true })
  for (const part of ['backup', 'internal', 'patch']) await mkdir(join(dir, part), { recursive: true })

  const bytes = Buffer.concat([fake, Buffer.from(release)])
  const pin = { package: 'guard-here', sha256: createHash('sha256').update(bytes).digest('hex') }
  releasedSource ??= (await import(pathToFileURL(join(dir, 'plugin/host/source.js')))).hashSource()
  await writeFile(join(dir, 'manifest.json'), JSON.stringify({ version: '1.0.0', source: releasedSource, platforms: { [platform]: pin } }))
  const shipped = join(dir, `../guard-here/dsh-channel-guard${exe}`)
  if (platformPackage) {
    await mkdir(join(shipped, '..'), { recursive: true })
    await writeFile(shipped, bytes, { mode: 0o644 })
  }

  function run(args = ['check'], env) {
    const { promise, resolve } = Promise.withResolvers()
    const options = { env: { ...process.env, DSH_CHANNEL_GUARD_BINARY: undefined, DSH_HOME: home, FAKE_DIR: home, ...env } }
    const child = execFile(process.execPath, [join(dir, 'plugin/host/bin.js'), ...args], options, (_error, stdout, stderr) => {
      resolve({ code: child.exitCode, signal: child.signalCode, stdout, stderr })
    })
    return Object.assign(promise, { child })
  }
  return { dir, shipped, run }
}

const binDir = (home) => join(home, 'state/kimi-channel-guard/bin')
const filesIn = async (home, pattern) => (await readdir(binDir(home))).filter((name) => pattern.test(name)).map((name) => join(binDir(home), name))
const copies = (home) => filesIn(home, /^dsh-channel-guard-[^.]+(\.exe)?$/)
const quiet = { code: 0, signal: null, stdout: '', stderr: '' }

for (const [how, env] of [['in place of Node', {}], ['as a child of Node', noExecve]]) {
  test(`${how}, arguments, output and the exit code pass through, with no Go and no exec bit`, async (t) => {
    const home = await scratch(t)
    const { run } = await install(home, 'a')
    await script(home, 'check', 'out said', 'err warned', 'exit 2')
    const args = ['check', '--target', 'a "b" $(c) 通道', '']
    assert.deepEqual(await run(args, { ...noGo, ...env }), { code: 2, signal: null, stdout: 'said\n', stderr: 'warned\n' })
    assert.deepEqual((await starts(home))[0].args, args)
  })

  test(`${how}, a signal reaches the binary, and its death by one is passed back`, posix, async (t) => {
    const home = await scratch(t)
    await script(home, 'watch', 'await never')
    const running = (await install(home, 'a')).run(['watch'], env)
    const { pid } = await until(async () => (await starts(home))[0])
    assert.equal(pid === running.child.pid, env !== noExecve)
    running.child.kill('SIGTERM')
    assert.equal((await running).signal, 'SIGTERM')
    assert.throws(() => process.kill(pid, 0), { code: 'ESRCH' })
  })
}

test('a named binary that cannot be run is an error with its remedy', async (t) => {
  const home = await scratch(t)
  const { run } = await install(home, 'a')
  for (const named of [join(home, 'missing'), home]) {
    const { code, stderr } = await run(['check'], { DSH_CHANNEL_GUARD_BINARY: named })
    assert.equal(code, 1)
    assert.match(stderr, /could not be started \(\w+\)\. Correct or unset DSH_CHANNEL_GUARD_BINARY/)
  }
})

test('a warm start neither hashes the package\'s binary nor copies it again', async (t) => {
  const home = await scratch(t)
  const { run, shipped } = await install(home, 'a')
  assert.deepEqual(await Promise.all([run(), run(), run()]), [quiet, quiet, quiet])
  const [copy] = await copies(home)
  const before = await stat(copy)
  await writeFile(shipped, 'would fail the hash')
  assert.deepEqual(await run(['check'], noGo), quiet)
  assert.equal((await stat(copy)).ino, before.ino)
  assert.deepEqual(await filesIn(home, /\.tmp$/), [])
})

test('a copy that lost its exec bit or its content is made again', posix, async (t) => {
  const home = await scratch(t)
  const { run } = await install(home, 'a')
  await run()
  await chmod((await copies(home))[0], 0o600)
  assert.deepEqual(await run(), quiet)
  await writeFile((await copies(home))[0], '')
  assert.deepEqual(await run(), quiet)
  assert.equal((await starts(home)).length, 3)
})

test('a binary that does not match its pin is never run', async (t) => {
  const home = await scratch(t)
  const { run, shipped } = await install(home, 'a')
  await appendFile(shipped, 'more')
  const { code, stderr } = await run(['check'], noGo)
  assert.equal(code, 1)
  assert.match(stderr, /guard-here@1.0.0 was not run: its SHA-256 is \w{64}, but manifest.json pins \w{64}\. Remove dsh-channel-guard/)
  assert.deepEqual([await starts(home), await copies(home)], [[], []])
})

test('a later commit never runs the released binary, even one that has run here', async (t) => {
  const home = await scratch(t)
  assert.deepEqual(await (await install(home, 'a')).run(['check'], noGo), quiet)
  const later = await install(home, 'a')
  await writeFile(join(later.dir, 'patch/wrapper.js'), 'a later wrapper')
  const { code, stderr } = await later.run(['check'], noGo)
  assert.equal(code, 1)
  assert.match(stderr, /is not a released version.* Install a released version, or install Go/)
  assert.equal((await starts(home)).length, 1)
})

test('a later commit with the same source needs no Go, whatever its line endings', async (t) => {
  const home = await scratch(t)
  const { run, dir } = await install(home, 'a')
  await appendFile(join(dir, 'plugin/host/words.js'), '// A later change to the plugin alone.\n')
  await writeFile(join(dir, 'patch/new_test.go'), 'tests are not source')
  await writeFile(join(dir, 'go.mod'), (await readFile(join(dir, 'go.mod'), 'utf8')).replaceAll('\n', '\r\n'))
  assert.deepEqual(await run(['check'], noGo), quiet)
})

test('only a platform with no prebuilt binary is told to install Go', async (t) => {
  const home = await scratch(t)
  const advice = async (name, options) => (await (await install(home, name, options)).run(['check'], noGo)).stderr
  assert.match(await advice('a', { platform: 'plan9-x64' }), /no prebuilt background program for .* install Go/)
  const forMirror = await advice('profiles/web', { platformPackage: false })
  assert.match(forMirror, /guard-here@1.0.0 was not installed.*`dsh plugin --profile web remove dsh-channel-guard` and `dsh plugin --profile web add dsh-channel-guard`/)
  assert.doesNotMatch(forMirror, /\bGo\b/)
})

test('a state directory that cannot be made is named', async (t) => {
  const home = await scratch(t)
  await writeFile(join(home, 'state'), '')
  assert.match((await (await install(home, 'a')).run()).stderr, /cannot be put in .*kimi-channel-guard.* Make that directory writable/)
})

test('an old copy goes once it neither runs nor is awaited by another installation', async (t) => {
  const home = await scratch(t)
  await script(home, 'watch', 'stdin')
  const watcher = (await install(home, 'a', { release: 'first' })).run(['watch'])
  await until(async () => (await starts(home)).length)
  const { run } = await install(home, 'a', { release: 'second' })
  await run()
  assert.equal((await copies(home)).length, 2, 'the running copy stays')

  watcher.child.stdin.end()
  await watcher
  await run()
  assert.equal((await copies(home)).length, 1, 'the upgraded copy goes')

  await (await install(home, 'b', { release: 'third' })).run()
  await run()
  assert.equal((await copies(home)).length, 2, 'another installation\'s copy stays')

  for (const lease of await filesIn(home, /\.lease$/)) await utimes(lease, 0, 0)
  await run()
  assert.equal((await filesIn(home, /^dsh-/)).length, 2, 'only one binary and its lease are left')
})

test('without the platform package it builds, again only when the source changes', async (t) => {
  const home = await scratch(t)
  const [a, b] = await Promise.all(['a', 'b'].map((name) => install(home, name, { platformPackage: false })))
  // In a checkout, unlike an installed package, an edit of any file is noticed.
  await mkdir(join(a.dir, '.git'))
  await mkdir(binDir(home), { recursive: true })

  const starting = [a.run(['check'], { GOOS: 'plan9', GOFLAGS: '-mod=vendor' }), b.run()]
  const [copy] = await until(async () => (await copies(home)).length && copies(home))
  const built = await stat(copy)
  for (const { code, stderr } of await Promise.all(starting)) assert.equal(code, 0, stderr)
  assert.equal((await stat(copy)).ino, built.ino, 'two profiles built it once')

  await writeFile(join(a.dir, 'patch/new_test.go'), 'tests are not source')
  assert.deepEqual(await a.run(['check'], noGo), quiet)

  await writeFile(join(a.dir, 'patch/embedded.js'), 'changed')
  assert.match((await a.run()).stderr, /Building the background program with Go/)
  assert.equal((await copies(home)).length, 2)

  await rm(join(a.dir, 'patch/embedded.js'))
  await appendFile(join(a.dir, 'cmd/dsh-channel-guard/main.go'), 'func broken() { missing() }')
  assert.match((await a.run()).stderr, /Building one failed: .*undefined: missing/)
})
