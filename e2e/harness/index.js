// A throwaway DSH home with a real DSH, the stand-in for Subscriptions and a loopback Kimi. Run it under Node 24.
import { execFile } from 'node:child_process'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { cp, mkdir, mkdtemp, readFile, realpath, rename, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join, relative } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { Dsh, hostDir } from './dsh.js'
import { startKimi } from './kimi.js'

export { until } from './until.js'

export const run = promisify(execFile)
export const checkout = fileURLToPath(new URL('../..', import.meta.url))
export const exe = process.platform === 'win32' ? '.exe' : ''

const unshipped = new Set(['.git', 'dist', 'e2e', 'node_modules', 'tools'])

let built
/** The path of a sidecar built from this checkout. The npm scripts build one for all test files, and name it in E2E_SIDECAR. */
export async function sidecarBinary() {
  return process.env.E2E_SIDECAR || (built ??= buildSidecar())
}

async function buildSidecar() {
  const dir = await mkdtemp(join(tmpdir(), 'guard-sidecar-'))
  process.on('exit', () => rmSync(dir, { recursive: true, force: true, maxRetries: 10 }))
  const path = join(dir, `dsh-channel-guard${exe}`)
  await run('go', ['run', './dev/selfbuild', path], { cwd: checkout })
  return path
}

class Home {
  #started = []

  constructor({ dir, kimi, profile, env }) {
    Object.assign(this, { dir, kimi, profile })
    this.workspace = join(dir, 'workspace')
    this.profileDir = join(dir, 'dsh/profiles', profile)
    this.stateDir = join(dir, 'dsh/state/kimi-channel-guard')
    this.subscriptionsDir = join(this.profileDir, 'node_modules/@goodandready/dsh-subscriptions')
    const inherited = Object.entries(process.env).filter(([name]) => !/^(DSH_|DEEPSEEK_|npm_|pnpm_|NODE_TEST_|PATH$|(HTTPS?|ALL)_PROXY$)/i.test(name))
    /** The environment of every later process. Tests may change it. */
    this.env = {
      ...Object.fromEntries(inherited),
      PATH: [dirname(process.execPath), join(checkout, 'e2e/node_modules/.bin'), process.env.PATH].join(delimiter),
      DSH_HOME: join(dir, 'dsh'),
      DSH_AGENTS_HOME: join(dir, 'agents'),
      DSH_TELEMETRY_DISABLED: '1',
      DEEPSEEK_BASE_URL: `${kimi.url}/deepseek`,
      DEEPSEEK_SEARCH_BASE_URL: `${kimi.url}/deepseek-search`,
      NODE_OPTIONS: ['wheel.cjs', 'only-loopback.cjs'].map((file) => `--require ${JSON.stringify(join(hostDir, file))}`).join(' '),
      E2E_REFUSED_HOSTS: join(dir, 'refused-hosts'),
      KIMI_URL: kimi.url,
      // Kimi answers 404 to pnpm, which makes it an empty registry: no test asks the public one for anything.
      pnpm_config_registry: kimi.url,
      pnpm_config_store_dir: join(dir, 'store'),
      pnpm_config_cache_dir: join(dir, 'cache'),
      pnpm_config_update_notifier: 'false',
      ...env,
    }
  }

  /** Starts `dsh ARGS`. */
  start(args, env) {
    const dsh = new Dsh(args, { cwd: this.workspace, env: { ...this.env, ...env } })
    this.#started.push(dsh)
    return dsh
  }

  async dshVersion() {
    const dsh = this.start(['--version'])
    await dsh.exited
    return dsh.stdout.trim()
  }

  /** Runs `dsh plugin ARGS` on the profile. */
  async plugin(...args) {
    const dsh = this.start(['plugin', '--profile', this.profile, ...args])
    if (await dsh.exited) throw new Error(`dsh plugin ${args.join(' ')} failed:\n${dsh.stdout}${dsh.stderr}`)
  }

  /** Switches off the given rows of the profile, and no others. */
  async disable(...rows) {
    // By rename: a running DSH reads the file as soon as it is truncated, and ignores further changes for 50 ms.
    const path = join(this.profileDir, 'cordis.patch.yml')
    await writeFile(`${path}.new`, JSON.stringify(rows.map((id) => ({ id, disabled: true }))))
    await rename(`${path}.new`, path)
  }

  /** Returns a tarball of the package in `source`, under another `version` or changed by `edit(dir)` if asked. */
  async pack(source, { version, edit } = {}) {
    const stage = await mkdtemp(join(this.dir, 'pack-'))
    const dir = join(stage, 'package')
    await cp(source, dir, { recursive: true, filter: (path) => !unshipped.has(relative(source, path)) })
    if (version) await editJson(join(dir, 'package.json'), (manifest) => ({ ...manifest, version }))
    await edit?.(dir)
    await run('tar', ['-czf', 'package.tgz', 'package'], { cwd: stage })
    return join(stage, 'package.tgz')
  }

  /** A tarball of the stand-in, with the options of `pack`. */
  subscriptions(options) {
    return this.pack(join(checkout, 'e2e/subscriptions'), options)
  }

  /** Asks a headless DSH one question; resolves to the process once it has exited, with its `code`. */
  async ask(text, env) {
    const dsh = this.start(['--profile', this.profile, text], env)
    return Object.assign(dsh, { code: await dsh.exited })
  }

  /** Starts a web DSH. */
  serve({ port = 0, env } = {}) {
    const address = ['--host', '127.0.0.1', '--port', String(port), '--no-open']
    return this.start(['--profile', this.profile, '--patch', join(hostDir, 'wheel.yml'), ...address], env)
  }

  /** Boots a web DSH and resolves once it serves at its `url`. */
  async boot(options) {
    const dsh = this.serve(options)
    await dsh.logIn()
    return dsh
  }

  /** Stops a web DSH and boots another on its port, so that an open page finds it. */
  async restart(dsh) {
    await dsh.stop()
    return this.boot({ port: new URL(dsh.url).port })
  }

  async close() {
    await Promise.all(this.#started.map((dsh) => dsh.stop()))
    this.kimi.close()
    const refused = existsSync(this.env.E2E_REFUSED_HOSTS) && readFileSync(this.env.E2E_REFUSED_HOSTS, 'utf8')
    await rm(this.dir, { recursive: true, force: true, maxRetries: 10 })
    if (refused) throw new Error(`DSH tried to connect to:\n${refused}`)
  }
}

export async function editJson(path, change) {
  await writeFile(path, JSON.stringify(change(JSON.parse(await readFile(path, 'utf8'))), null, 2))
}

/**
 * Makes a home that `t.after` closes; `t` is a test context or anything else with `after`.
 *
 * - `profile`: `web` or `headless`.
 * - `model`: `kimi-vision` or `kimi-text`.
 * - `subscriptions`, `guard`: whether to install the stand-in and this checkout.
 * - `sidecar`: `true` for one built from this checkout, the path of another, or `false` to let the launcher find its own.
 */
export async function createHome(t, { profile = 'web', model = 'kimi-vision', subscriptions = true, guard = true, sidecar = guard, env } = {}) {
  const binary = sidecar === true ? await sidecarBinary() : sidecar || undefined
  const dir = await realpath(await mkdtemp(join(tmpdir(), 'guard-e2e-')))
  const home = new Home({ dir, kimi: await startKimi(), profile, env: { KIMI_MODEL: model, DSH_CHANNEL_GUARD_BINARY: binary, ...env } })
  t.after(() => home.close())
  await mkdir(home.workspace)
  const specs = await Promise.all([subscriptions && home.subscriptions(), guard && home.pack(checkout)].filter(Boolean))
  if (specs.length) await home.plugin('add', ...specs)
  return home
}
