// A plugin that loads both of the guard's rows into a DSH that has gone quiet, and prints how long that kept the event loop busy.
import { setTimeout as sleep } from 'node:timers/promises'

async function busy(work) {
  const before = performance.eventLoopUtilization().active
  await work?.()
  await sleep(200)
  return performance.eventLoopUtilization().active - before
}

export function apply(ctx) {
  sleep(2000).then(async () => {
    const idle = await busy()
    const loading = await busy(async () => {
      const guard = await import('dsh-channel-guard')
      ctx.plugin(guard)
      ctx.plugin(guard, { part: 'recall' })
    })
    console.error('busy', loading - idle)
  })
}
