// A warm boot of the real DSH, with the guard installed from its tarballs and Subscriptions already patched.
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { APPLIED } from '../harness/guard.js'
import { checkout, createHome, run } from '../harness/index.js'
import { medians, ms, timed, times } from './measure.js'

export default async function benchmark(t) {
  const home = await createHome(t, { guard: false })
  const dist = join(home.dir, 'dist')
  await run('go', ['run', './dev/release', '-host', '-out', dist], { cwd: checkout })
  await home.plugin('add', ...(await readdir(dist)).map((tarball) => join(dist, tarball)))
  const first = await home.boot()
  await first.printed(APPLIED)
  await first.stop()

  /** Boots with the guard's rows on or off, and gives what `read` makes of it, or else the time until it serves. */
  const boot = (disabled, read) => async () => {
    await (disabled ? home.disable('channel-guard', 'channel-guard-recall') : home.disable())
    let dsh
    const time = await timed(async () => {
      dsh = home.start(['--profile', home.profile, '--host', '127.0.0.1', '--port', '0', '--no-open'])
      await new Promise((resolve) => dsh.child.stdout.on('data', () => dsh.stdout.includes('http://') && resolve()))
    })
    const result = await read?.(dsh) ?? time
    await dsh.stop()
    return result
  }
  const [without, guarded] = await medians(31, boot(true), boot(false))
  await home.plugin('add', await home.pack(join(import.meta.dirname, 'stopwatch')))
  const [busy] = await medians(15, boot(true, async (dsh) => Number((await dsh.printed(/busy (\S+)\n/))[1])))
  return [
    { what: 'Warm boot, until DSH serves', baseline: `${ms(without)} with both rows disabled`, measured: times(guarded, without) },
    { what: "Time on DSH's event loop at a warm boot", baseline: '', measured: ms(busy) },
  ]
}
