// The sidecar: how soon it patches an upgrade, and what it holds while idle. It reads /proc, so Linux only.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFile, cp, readdir, readFile, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { sidecarBinary } from '../harness/index.js'
import { scratchCopy } from '../harness/patched.js'
import { median, ms, timed } from './measure.js'

const UPGRADES = 200
const IDLE_MS = 60_000

const resident = async (pid) => `${((await readFile(`/proc/${pid}/status`, 'utf8')).match(/VmRSS:\s+(\d+)/)[1] / 1024).toFixed(1)} MiB`
const holding = async (pid) => `${await resident(pid)}, ${(await readdir(`/proc/${pid}/fd`)).length} descriptors`

async function cpuMs(pid) {
  const threads = await readdir(`/proc/${pid}/task`)
  const stats = await Promise.all(threads.map((thread) => readFile(`/proc/${pid}/task/${thread}/schedstat`, 'utf8')))
  return stats.reduce((sum, stat) => sum + parseInt(stat) / 1e6, 0)
}

export default async function benchmark(t, { source }) {
  if (process.platform !== 'linux') return []
  const { dir, env } = await scratchCopy(t, source)
  const start = (...command) => {
    const child = spawn(...command, { env, stdio: ['pipe', 'pipe', 'ignore'] })
    t.after(() => (child.stdin.end(), once(child, 'close')))
    return child
  }
  const node = start(process.execPath, ['-e', 'process.stdin.resume()'])
  const sidecar = start(await sidecarBinary(), ['watch', '--target', dir])
  const lines = createInterface(sidecar.stdout)[Symbol.asyncIterator]()
  const applied = async () => {
    while (JSON.parse((await lines.next()).value).state !== 'applied');
  }
  await applied()
  await sleep(1000)
  const atFirst = await holding(sidecar.pid)

  const waits = []
  for (let upgrade = 0; upgrade < UPGRADES; upgrade++) {
    await cp(source, `${dir}_tmp`, { recursive: true })
    await appendFile(join(`${dir}_tmp`, 'lib/wire.js'), `// ${upgrade}\n`)
    await rm(dir, { recursive: true })
    await rename(`${dir}_tmp`, dir)
    waits.push(await timed(applied))
  }
  await sleep(1000)
  const before = await cpuMs(sidecar.pid)
  await sleep(IDLE_MS)
  const cpu = ((await cpuMs(sidecar.pid) - before) / IDLE_MS) * 100
  return [
    { what: `Upgrade finished to patch written, ${UPGRADES} upgrades`, baseline: '', measured: `median ${ms(median(waits))}, slowest ${ms(Math.max(...waits))}` },
    { what: 'Idle sidecar, after a proof', baseline: `idle Node ${await resident(node.pid)}`, measured: atFirst },
    { what: `Idle sidecar, after ${UPGRADES} upgrades`, baseline: '', measured: `${await holding(sidecar.pid)}, ${cpu.toFixed(3)}% CPU` },
  ]
}
