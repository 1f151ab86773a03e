// A patch that is loaded into running modules does all that it does when it is loaded with them.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { run, sidecarBinary } from '../harness/index.js'
import { scratchCopy } from '../harness/patched.js'

test('in modules that were loaded unpatched', async (t) => {
  const { dir, env } = await scratchCopy(t)
  const options = { cwd: import.meta.dirname, env: { ...env, DSH_CHANNEL_GUARD_BINARY: await sidecarBinary() } }
  const { stdout } = await run(process.execPath, ['--import', './load-live.mjs', 'check.mjs', dir, 'cases.mjs', 'more-cases.mjs', 'vendor-cases.mjs'], options)
  assert.match(stdout, /^[1-9]\d* passed, 0 failed\n$/)
})
