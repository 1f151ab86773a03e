// A plugin that loads the guard's rows into a DSH that has gone quiet, and prints how long that kept the event loop busy.
// It then does the same for the least that such a plugin can be.
import { spawn } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'

const ROWS = [{}, { part: 'recall' }, { part: 'page' }]

async function busy(work) {
  const before = performance.eventLoopUtilization().active
  await work?.()
  await sleep(200)
  return performance.eventLoopUtilization().active - before
}

export function apply(ctx) {
  const loading = (name, alsoDo) => busy(async () => {
    const plugin = await import(name)
    for (const config of ROWS) ctx.plugin(plugin, config)
    alsoDo?.()
  })
  sleep(0).then(async () => {
    await ctx.get('loader').await()
    await sleep(1000)
    const idle = Math.min(await busy(), await busy())
    const guard = await loading('dsh-channel-guard')
    const empty = await loading('./empty.js', () => spawn('tar', ['--version']))
    console.error('busy', guard - idle, empty - idle)
  })
}
