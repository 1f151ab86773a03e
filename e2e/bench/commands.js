// The commands as whole processes, beside an empty Node and, if one is named, dsh-kimi-channel-guard.
import { execFileSync } from 'node:child_process'
import { appendFile, cp, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { checkout, sidecarBinary } from '../harness/index.js'
import { scratchCopy } from '../harness/patched.js'
import { medians, ms, timed, times } from './measure.js'

const ROUNDS = 21

/** Adds 100 imported modules, 1 MB in all. */
async function enlarge(dir) {
  for (let module = 0; module < 100; module++) {
    const functions = Array.from({ length: 100 }, (_, n) => `export function f${n}(list) { return list.filter((item) => /^a${n}/i.test(item.name)).map((item) => item.id) }\n`)
    await writeFile(join(dir, `lib/extra${module}.js`), functions.join(''))
    await appendFile(join(dir, 'lib/messages.js'), `\nexport { f0 as extra${module} } from './extra${module}.js'`)
  }
}

let releases = 0

/** Replaces a package with its next release, which changes the entry and nothing on the way of a request. */
async function upgrade(dir, source) {
  await rm(dir, { recursive: true })
  await cp(source, dir, { recursive: true })
  const manifest = JSON.parse(await readFile(join(dir, 'package.json'), 'utf8'))
  await writeFile(join(dir, 'package.json'), JSON.stringify({ ...manifest, version: `9.0.${++releases}` }))
  await appendFile(join(dir, manifest.main ?? 'index.js'), `\nexport const release = ${releases}\n`)
}

export default async function benchmark(t, { source, peer }) {
  const binary = await sidecarBinary()
  const tools = { guard: [binary], npx: [process.execPath, join(checkout, 'plugin/host/bin.js')], ...(peer && { peer: [process.execPath, peer] }) }
  const large = (await scratchCopy(t, source)).dir
  await enlarge(large)
  const rows = []
  for (const [size, from] of [['', source], [', 1 MB more source', large]]) {
    const copies = {}
    const install = async (tool) => (copies[tool] = await scratchCopy(t, from))
    const command = (name, tool, prepare) => async () => {
      await prepare?.(tool)
      const { dir, home, env } = copies[tool]
      const [file, ...args] = tools[tool]
      return timed(() => execFileSync(file, [...args, name, '--target', dir], { env: { ...env, HOME: home, DSH_CHANNEL_GUARD_BINARY: binary } }))
    }
    for (const [what, name, prepare] of [
      ['First `apply`', 'apply', install],
      ['`apply` after an upgrade', 'apply', (tool) => upgrade(copies[tool].dir, from)],
      ['`check`, patched', 'check'],
      ['`apply`, patched', 'apply'],
    ]) {
      const empty = () => timed(() => execFileSync(process.execPath, ['-e', '0']))
      const [node, guard, npx, rival] = await medians(ROUNDS, empty, ...Object.keys(tools).map((tool) => command(name, tool, prepare)))
      rows.push({
        what: what + size,
        baseline: `\`node -e 0\` ${ms(node)}${peer ? `; peer ${times(rival, node)}` : ''}`,
        measured: `${times(guard, node)}${peer ? `, ${(guard / rival).toFixed(2)}x the peer` : ''}; through the npm command ${ms(npx)}`,
      })
    }
  }
  return rows
}
