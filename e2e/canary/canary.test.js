// The canary passes on a release that the guard handles, and fails each check that a bad release or DSH breaks.
import assert from 'node:assert/strict'
import { appendFile, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { sources } from '../harness/guard.js'
import { createHome, run, sidecarBinary } from '../harness/index.js'
import { startKimi } from '../harness/kimi.js'
import { standIn } from '../harness/patched.js'

// The canary would ask the user's registry. Kimi answers 404 to pnpm, which makes it an empty one.
const registry = await startKimi()
after(() => registry.close())

async function canary(...args) {
  const env = { ...process.env, E2E_SIDECAR: await sidecarBinary(), npm_config_registry: registry.url }
  const { code = 0, stdout } = await run(process.execPath, [join(import.meta.dirname, 'index.js'), ...args], { env }).catch((error) => error)
  return { code, stdout, outcomes: stdout.match(/^(ok|FAILED) +[^:]+/gm).map((line) => line.replace(/ +/, ' ')) }
}

test('a directory that can be patched passes, and is not changed', async () => {
  const before = await sources(standIn)
  const { code, stdout, outcomes } = await canary(standIn)
  assert.deepEqual([code, outcomes], [0, ['ok apply', 'ok host check at boot', 'ok host check of an agent', 'ok conformance']], stdout)
  assert.match(stdout, /the patch is active with no restart/)
  assert.deepEqual(await sources(standIn), before)
})

test('a tarball with a fix left out fails, as does a DSH that lacks a feature', async (t) => {
  const home = await createHome(t, { subscriptions: false, guard: false })
  const tarball = await home.subscriptions({
    async edit(dir) {
      await appendFile(join(dir, 'lib/wire.js'), 'googleStream = async function* () {}\n')
      // The real Kimi imports this package, which DSH has and which is not on disk beside Subscriptions.
      await appendFile(join(dir, 'lib/vendors/kimi.js'), "import { LlmError } from '@deepseek-ai/dsh-llm'\n")
      const entry = await readFile(join(dir, 'index.js'), 'utf8')
      const withoutFlush = "$& ctx.inject(['sessions'], ({ sessions }) => void (sessions.flush = undefined));"
      await writeFile(join(dir, 'index.js'), entry.replace(/export function apply\(.*\{/, withoutFlush))
    },
  })
  const { code, stdout, outcomes } = await canary(tarball)
  assert.deepEqual([code, outcomes], [1, ['FAILED apply', 'FAILED host check at boot', 'ok host check of an agent', 'FAILED conformance']], stdout)
  assert.match(stdout, /Left out, Gemini stream[^]*recall needs sessions\.flush[^]*FAIL googleStream/)
})

test('a path that does not exist is named', async () => {
  const { code, stdout } = await canary('./no-such.tgz')
  assert.equal(code, 1)
  assert.match(stdout, /There is no file or directory .*no-such\.tgz/)
})
