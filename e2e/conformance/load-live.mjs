// For `node --import`: loads every module of the package that is the program's first argument, and only then has the
// sidecar at DSH_CHANNEL_GUARD_BINARY patch it and the plugin load that patch, as at DSH's first boot.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { glob } from 'node:fs/promises'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { pathToFileURL } from 'node:url'
import { followReport } from '../../plugin/host/activation/index.js'
import { LoadedModules } from '../../plugin/host/activation/modules.js'

const root = process.argv[2]
// A module that needs DSH cannot be loaded here, and no case needs it.
for await (const file of glob('lib/**/*.js', { cwd: root })) await import(pathToFileURL(join(root, file))).catch(() => {})

const watcher = spawn(process.env.DSH_CHANNEL_GUARD_BINARY, ['watch', '--json', '--target', root], { stdio: ['pipe', 'pipe', 'ignore'] })
for await (const line of createInterface(watcher.stdout)) {
  const report = JSON.parse(line)
  if (report.type !== 'status') continue
  watcher.stdin.end()
  assert.equal(report.state, 'applied', report.summary)
  const loaded = new LoadedModules({ get() {} })
  loaded.addRoot(root)
  await loaded.discover()
  assert.equal((await followReport(report, loaded.list(), { modules: [] })).restart, undefined)
}
