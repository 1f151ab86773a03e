// npm run bench -- [NAME...] [--package DIR] [--peer CLI_JS]. docs/performance.md has the method.
import { cpus } from 'node:os'
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { standIn } from '../harness/patched.js'

const ALL = ['commands', 'boot', 'activation', 'watcher', 'streams', 'builders', 'recall', 'healing', 'page', 'marker']
const { values, positionals } = parseArgs({ allowPositionals: true, options: { package: { type: 'string' }, peer: { type: 'string' } } })
const unknown = positionals.find((name) => !ALL.includes(name))
if (unknown) throw new Error(`there is no benchmark "${unknown}"; choose from ${ALL.join(', ')}`)

console.log(`${cpus().length} x ${cpus()[0].model}, ${process.platform}, Node ${process.version}\n\n| What | Baseline | Measured |\n| --- | --- | --- |`)
for (const name of positionals.length ? positionals : ALL) {
  const cleanups = []
  const { default: benchmark } = await import(`./${name}.js`)
  try {
    const rows = await benchmark({ after: (cleanup) => cleanups.unshift(cleanup) }, { source: resolve(values.package ?? standIn), peer: values.peer })
    for (const { what, baseline, measured } of rows) console.log(`| ${what} | ${baseline} | ${measured} |`)
  } finally {
    for (const cleanup of cleanups) await cleanup()
  }
}
