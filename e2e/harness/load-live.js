// Does to a package in this process what DSH's first boot does to Subscriptions.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { glob } from 'node:fs/promises'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { pathToFileURL } from 'node:url'
import { followReport } from '../../plugin/host/activation/index.js'
import { LoadedModules } from '../../plugin/host/activation/modules.js'

/** Loads every module of the package in `root`, and only then has the sidecar patch it and the plugin load that patch. */
export async function loadThenPatch(root, binary, env) {
  // A module that needs DSH cannot be loaded here.
  for await (const file of glob('lib/**/*.js', { cwd: root })) await import(pathToFileURL(join(root, file))).catch(() => {})

  const watcher = spawn(binary, ['watch', '--json', '--target', root], { env, stdio: ['pipe', 'pipe', 'ignore'] })
  let report
  for await (const line of createInterface(watcher.stdout)) {
    report = JSON.parse(line)
    if (report.type === 'status') watcher.stdin.end()
  }
  assert.equal(report?.state, 'applied', report?.summary)

  const loaded = new LoadedModules({ get() {} })
  loaded.addRoot(root)
  await loaded.discover()
  assert.equal((await followReport(report, loaded.list(), { modules: [] })).restart, undefined)
}
