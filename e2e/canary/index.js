// Tries this checkout on other releases of Subscriptions and DSH, so that we learn of a break before users do.
// docs/releasing.md says what each check means.
import { cp, mkdir, readdir, symlink } from 'node:fs/promises'
import { findPackageJSON } from 'node:module'
import { dirname, join } from 'node:path'
import { parseArgs } from 'node:util'
import { checkout, createHome, run, sidecarBinary } from '../harness/index.js'
import { installDsh, pathOrVersion, readPackageJson, registrySettings, subscriptionsSpec } from './install.js'

const USAGE = `Usage: npm run canary -- [SUBSCRIPTIONS] [--dsh DSH]

SUBSCRIPTIONS  A version, a tag, a tarball or a directory. The default is latest.
DSH            A version, a tag, a tarball, or a directory in which DSH is installed. The default is latest,
               or the tests' own DSH when SUBSCRIPTIONS is a tarball or a directory.`

const CONFORMANCE = join(checkout, 'e2e/conformance')

const cleanups = []
const lifetime = { after: (/** @type {() => unknown} */ cleanup) => cleanups.push(cleanup) }

try {
  const wanted = readArguments()
  if (wanted) await tryReleases(wanted)
} catch (error) {
  fail('setting up', error)
} finally {
  for (const cleanup of cleanups.reverse()) await cleanup()
}

/** Returns nothing if only the usage was asked for. */
function readArguments() {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { dsh: { type: 'string' }, help: { type: 'boolean' } } })
  if (values.help) return console.log(USAGE)
  if (positionals.length > 1) throw new Error(USAGE)
  const subscriptions = pathOrVersion(positionals[0] ?? 'latest')
  const usesPinnedDsh = subscriptions.path && !values.dsh
  return { subscriptions, dsh: usesPinnedDsh ? undefined : pathOrVersion(values.dsh ?? 'latest') }
}

/**
 * @typedef {{path?: string, version?: string}} Release
 * @param {{subscriptions: Release, dsh?: Release}} wanted With no `dsh`, the tests' own is used.
 */
async function tryReleases(wanted) {
  const options = { subscriptions: false, guard: false, sidecar: true, env: await registrySettings() }
  const web = await createHome(lifetime, options)
  const headless = await createHome(lifetime, { ...options, profile: 'headless' })
  if (wanted.dsh) web.env.E2E_DSH = headless.env.E2E_DSH = await installDsh(wanted.dsh, join(web.dir, 'host'), web.env)

  const guardAndProbe = [await web.pack(checkout), await web.pack(join(import.meta.dirname, 'probe'))]
  await web.plugin('add', await subscriptionsSpec(wanted.subscriptions, web), ...guardAndProbe)
  console.log(`Subscriptions ${(await readPackageJson(web.subscriptionsDir)).version}, DSH ${await web.dshVersion()}`)

  // The boot patches the installed package, so the command gets a copy beside it, which finds the same dependencies.
  const copy = `${web.subscriptionsDir}-copy`
  await cp(web.subscriptionsDir, copy, { recursive: true })
  let needsPatch = false
  await check('apply', async () => {
    const applied = await apply(copy, web)
    needsPatch = applied.changed
    return summarizeFixes(applied)
  })
  const dsh = web.serve()
  await check('host check at boot', () => checkBoot(dsh, needsPatch))
  await check('host check of an agent', () => checkAgent(headless, guardAndProbe))
  await check('conformance', () => checkConformance(copy, web, dsh))
}

/**
 * Prints the outcome of one check. A failure does not stop the others.
 * @param {string} name
 * @param {() => Promise<string>} work
 */
async function check(name, work) {
  try {
    console.log(`ok      ${name}: ${await work()}`)
  } catch (error) {
    fail(name, error)
  }
}

/** @type {(name: string, error: any) => void} */
function fail(name, error) {
  // A program that failed has said why in its own output.
  const reason = `${error.stdout ?? ''}${error.stderr ?? ''}`.trim() || error.message
  console.log(`FAILED  ${name}: ${reason.trim().replaceAll('\n', '\n        ')}`)
  process.exitCode = 1
}

/** @type {(dir: string, home: any) => Promise<any>} The JSON of the command `apply`. */
async function apply(dir, home) {
  const { stdout, stderr } = await run(await sidecarBinary(), ['apply', '--target', dir], { env: home.env }).catch((error) => error)
  if (!stdout) throw new Error(stderr)
  return JSON.parse(stdout)
}

/**
 * Throws if any fix was left out. The command succeeds then, but some of our users would be without that fix.
 * @param {{problem?: string, fixes: {fix: string, state: string, detail?: string}[]}} applied
 */
function summarizeFixes({ problem, fixes }) {
  const leftOut = fixes.filter(({ state }) => state === 'unsupported').map(({ fix, detail }) => `Left out, ${fix}: ${detail}`)
  if (problem || leftOut.length > 0) throw new Error([problem, ...leftOut].filter(Boolean).join('\n'))
  return `all ${fixes.length} fixes are proven or not needed`
}

/** @type {(dsh: any, moment: 'boot' | 'agent') => Promise<void>} */
async function requireNothingMissing(dsh, moment) {
  const [, json] = await dsh.printed(new RegExp(`canary ${moment} (.*)\\n`))
  const missing = JSON.parse(json).map(({ feature, need }) => `${feature} needs ${need}`)
  if (missing.length > 0) throw new Error(missing.join('\n'))
}

/** @type {(dsh: any, needsPatch: boolean) => Promise<string>} */
async function checkBoot(dsh, needsPatch) {
  await dsh.logIn()
  await requireNothingMissing(dsh, 'boot')
  if (!needsPatch) return 'DSH lacks nothing'
  const [line] = await dsh.printed(/\[channel-guard\] .*\n/)
  if (!line.includes('The patch is active now.')) throw new Error(line)
  return 'DSH lacks nothing, and the patch is active with no restart'
}

/** @type {(home: any, guardAndProbe: string[]) => Promise<string>} */
async function checkAgent(home, guardAndProbe) {
  // A question is the simplest way to make DSH create an agent. The scripted provider answers it with the chunks that it spells out.
  await home.plugin('add', await home.pack(join(checkout, 'e2e/provider')), ...guardAndProbe)
  const question = JSON.stringify([{ type: 'finish', reason: { kind: 'stop' } }])
  await requireNothingMissing(home.start(['--profile', home.profile, question]), 'agent')
  return 'DSH lacks nothing'
}

/**
 * DSH hands Subscriptions this package inside its own process. Plain Node has to find it on disk.
 * @type {(dir: string, dsh: any) => Promise<void>}
 */
async function linkLlmPackage(dir, dsh) {
  const [, entry] = await dsh.printed(/canary packages (.*)\n/)
  const link = join(dir, 'node_modules/@deepseek-ai/dsh-llm')
  await mkdir(dirname(link), { recursive: true })
  await symlink(dirname(findPackageJSON(entry, entry) ?? entry), link, 'junction')
}

/** @type {(dir: string, home: any, dsh: any) => Promise<string>} */
async function checkConformance(dir, home, dsh) {
  await linkLlmPackage(dir, dsh)
  const caseFiles = (await readdir(CONFORMANCE)).filter((name) => name.endsWith('cases.mjs'))
  const { stdout } = await run(process.execPath, ['check.mjs', dir, ...caseFiles], { cwd: CONFORMANCE, env: home.env })
  return stdout.trim()
}
