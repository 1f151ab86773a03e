// A patch that is loaded into running modules does all that it does when it is loaded with them.
import assert from 'node:assert/strict'
import { appendFile, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { test } from 'node:test'
import { checkout, run, sidecarBinary } from '../harness/index.js'
import { scratchCopy } from '../harness/patched.js'

async function assertConformsLive({ dir, env }) {
  const options = { cwd: import.meta.dirname, env: { ...env, DSH_CHANNEL_GUARD_BINARY: await sidecarBinary() } }
  const { stdout } = await run(process.execPath, ['--import', './load-live.mjs', 'check.mjs', dir, 'cases.mjs', 'more-cases.mjs'], options)
  assert.match(stdout, /^[1-9]\d* passed, 0 failed\n$/)
}

test('in modules that were loaded unpatched', async (t) => {
  await assertConformsLive(await scratchCopy(t))
})

test('in modules that were loaded with the patch blocks of release 0.1.0', async (t) => {
  const copy = await scratchCopy(t)
  const stored = await readFile(join(checkout, 'cmd/dsh-channel-guard/testdata/ce9d25e/applied.txtar'), 'utf8')
  const patchBlocks = [...stored.matchAll(/^-- .*dsh-subscriptions\/(\S+) --$[^]*?(\n\/\/ dsh-channel-guard:begin [^]*?:end\n)/gm)]
  assert.equal(patchBlocks.length, 3)
  for (const [, file, patchBlock] of patchBlocks) await appendFile(join(copy.dir, file), patchBlock)
  await assertConformsLive(copy)
})
