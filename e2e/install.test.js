// Every way of installing the guard, from the tarballs of `npm run dist`, outside the checkout and in a real DSH.
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { appendFile, cp, mkdir, mkdtemp, readdir, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { after, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import manifest from '../manifest.json' with { type: 'json' }
import { APPLIED, conforms, poll, replies, scriptToolTurn, sources, stateWhere, TOOL_TURN, toolTurn, watchers } from './harness/guard.js'
import { checkout, createHome, editJson, exe, run, until } from './harness/index.js'
import { startRegistry } from './harness/registry.js'

const NAME = 'dsh-channel-guard'
const platform = `${process.platform}-${process.arch}`
const platformName = manifest.platforms[platform].package

const dir = await mkdtemp(join(tmpdir(), 'guard-dist-'))
after(() => rm(dir, { recursive: true, force: true }))
await run('go', ['run', './dev/release', '-host', '-out', dir], { cwd: checkout })

const [plugin, binary] = await Promise.all([NAME, platformName].map(async (name) => {
  const file = `${name}-${manifest.version}.tgz`
  await mkdir(join(dir, name))
  await run('tar', ['-xzf', `../${file}`], { cwd: join(dir, name) })
  return { tarball: join(dir, file), unpacked: join(dir, name, 'package') }
}))

const registry = await startRegistry({ after }, dir)
await registry.publish(binary.tarball)
await registry.publish(plugin.tarball)

/** A home with Subscriptions alone, on a machine without Go unless asked. */
async function userHome(t, { go = false, online = true } = {}) {
  const home = await createHome(t, { guard: false })
  if (online) home.env.pnpm_config_registry = registry.url
  const hasGo = (path) => existsSync(join(path, `go${exe}`))
  home.withoutGo = { PATH: home.env.PATH.split(delimiter).filter((path) => !hasGo(path)).join(delimiter) }
  // Go may share /usr/bin with the git and sh that an install needs, so it is hidden from the boot alone.
  home.launch = () => home.boot({ env: go ? {} : home.withoutGo })
  return home
}

async function bootsAndPatches(home) {
  const dsh = await home.launch()
  await dsh.printed(APPLIED)
  await conforms(home)
  return dsh
}

const copies = async (home) => (await readdir(join(home.stateDir, 'bin'))).filter((name) => !/\.(lease|lock|json)$/.test(name))

/** Waits until the state says that the sidecar cannot run, and returns that problem. */
const watcherFailure = async (dsh) => (await stateWhere(dsh, ({ problems }) => problems[0]?.code === 'watcher-failed')).problems[0]

/** A repository of the working tree, pinned as for a release and then changed by `edit(repo)`. Returns its spec. */
async function repository(home, edit) {
  const repo = await mkdtemp(join(home.dir, 'repo-'))
  const { stdout } = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: checkout })
  for (const file of stdout.split('\0').filter((file) => file && existsSync(join(checkout, file)))) await cp(join(checkout, file), join(repo, file))
  await cp(join(plugin.unpacked, 'manifest.json'), join(repo, 'manifest.json'))
  await edit?.(repo)
  const git = (...args) => run('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.test', '-c', 'commit.gpgsign=false', '-c', 'tag.gpgsign=false', ...args], { cwd: repo })
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Release'], ['tag', 'v1']]) await git(...args)
  return `git+${pathToFileURL(repo)}#v1`
}

test('by name from a registry, with no Go; then the npm command; then uninstalling', async (t) => {
  const home = await userHome(t)
  await home.plugin('add', NAME)
  let dsh = await bootsAndPatches(home)
  assert.equal(dsh.stderr.trim().split('\n').length, 1)
  assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN)

  // With a second profile to choose from, only the command's own place says which is meant.
  assert.equal(await home.start(['plugin', '--profile', 'other', 'add', await home.subscriptions()]).exited, 0)
  const command = join(home.profileDir, 'node_modules/.bin', process.platform === 'win32' ? `${NAME}.cmd` : NAME)
  const { stdout } = await run(command, ['check'], { cwd: home.workspace, env: home.env, shell: process.platform === 'win32' })
  assert.deepEqual(new Set(JSON.parse(stdout).files.map(({ state }) => state)), new Set(['already-fixed']))

  await home.plugin('remove', NAME)
  assert.ok(!existsSync(join(home.profileDir, 'node_modules', NAME)))
  dsh = await home.restart(dsh)
  scriptToolTurn(home)
  assert.deepEqual(replies(await dsh.prompt(await dsh.newSession(), 'Any text files?')), TOOL_TURN, 'the patch works on without the guard')
  await assert.rejects(poll(dsh))
  if (process.platform !== 'win32') await until(async () => (await watchers(home)).length === 0)
})

test('from the local tarballs, with no registry and no Go', async (t) => {
  const home = await userHome(t, { online: false })
  await home.plugin('add', plugin.tarball, binary.tarball)
  await bootsAndPatches(home)
})

test('from Git, as a hub installs it: a release, and then a commit that changes the sidecar', async (t) => {
  const home = await userHome(t)
  await home.plugin('add', await repository(home))
  await (await bootsAndPatches(home)).stop()

  await home.plugin('add', await repository(home, (repo) => appendFile(join(repo, 'cmd', NAME, 'main.go'), '\n// A later change.\n')))
  const withoutGo = await home.boot({ env: home.withoutGo })
  assert.equal((await watcherFailure(withoutGo)).cause, 'unreleased', 'the released binary is installed and has run, but is of another source')
  assert.deepEqual(await toolTurn(home, withoutGo), TOOL_TURN, 'the patch on disk works on')
  await withoutGo.stop()

  const withGo = await home.boot()
  await stateWhere(withGo, ({ protection, watcher }) => protection === 'protected' && watcher.state === 'running')
  assert.match(withGo.stderr, /Building the background program/)
  await withGo.stop()

  const warm = await home.boot({ env: home.withoutGo })
  await stateWhere(warm, ({ watcher }) => watcher.state === 'running')
  assert.equal(warm.stderr, '')
})

test('from a mirror that lacks the platform package, the printed commands bring it once it is there', async (t) => {
  const home = await userHome(t)
  const mirror = await startRegistry(t, await mkdtemp(join(dir, 'mirror-')))
  await mirror.publish(plugin.tarball)
  home.env.pnpm_config_registry = mirror.url
  await home.plugin('add', NAME)
  const dsh = await home.launch()
  const { cause, detail } = await watcherFailure(dsh)
  assert.equal(cause, 'no-binary')
  assert.doesNotMatch(detail, /\bGo\b/)
  await dsh.stop()

  await mirror.publish(binary.tarball)
  for (const [, command] of detail.matchAll(/`dsh (.*?)`/g)) assert.equal(await home.start(command.split(' ')).exited, 0)
  await bootsAndPatches(home)
})

test('from a linked checkout, it builds', async (t) => {
  const home = await userHome(t, { go: true, online: false })
  await home.plugin('add', `link:${checkout}`)
  assert.match((await bootsAndPatches(home)).stderr, /Building the background program/)
})

test('a tampered binary is not run, and replies are still guarded', async (t) => {
  const home = await userHome(t, { online: false })
  await home.plugin('add', plugin.tarball, await home.pack(binary.unpacked, { edit: (dir) => appendFile(join(dir, NAME + exe), 'tampered') }))
  const before = await sources(home.subscriptionsDir)
  const dsh = await home.launch()
  assert.equal((await watcherFailure(dsh)).cause, 'wrong-version')
  assert.match(dsh.stderr, /was not run: its SHA-256/)

  home.kimi.reply({ think: 'Hm.', say: 'Hello.' })
  assert.deepEqual(replies(await dsh.prompt(await dsh.newSession(), 'Hi')), [['reasoning: Hm.', 'text: Hello.']])
  assert.deepEqual([await sources(home.subscriptionsDir), await copies(home)], [before, []])
})

test('upgrading the guard over a running one', async (t) => {
  const home = await userHome(t, { online: false })
  await home.plugin('add', plugin.tarball, binary.tarball)
  const old = await bootsAndPatches(home)
  const [oldCopy] = await copies(home)

  // Bytes after its end make another binary that runs the same.
  const sha256 = createHash('sha256').update(await readFile(join(binary.unpacked, NAME + exe))).update('next').digest('hex')
  const repin = (it) => ({ ...it, platforms: { [platform]: { package: platformName, sha256 } } })
  await home.plugin('add',
    await home.pack(plugin.unpacked, { version: '99.0.0', edit: (dir) => editJson(join(dir, 'manifest.json'), repin) }),
    await home.pack(binary.unpacked, { version: '99.0.0', edit: (dir) => appendFile(join(dir, NAME + exe), 'next') }))

  const reinstall = (version) => home.subscriptions({ version }).then((tarball) => home.plugin('add', tarball))
  await reinstall('1.1.0')
  await until(() => conforms(home).catch(() => false), 'the old sidecar to go on patching')

  await old.stop()
  await reinstall('1.2.0')
  await bootsAndPatches(home)
  await until(async () => (await copies(home)).length === 1, 'the old copy to go')
  assert.notEqual((await copies(home))[0], oldCopy)
})
