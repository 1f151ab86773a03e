// A warm boot of the real DSH, with the guard installed from its tarballs and Subscriptions already patched.
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { APPLIED } from '../harness/guard.js'
import { checkout, createHome, editJson, run } from '../harness/index.js'
import { appearance, median, medians, ms, timed, times } from './measure.js'

export default async function benchmark(t) {
  const home = await createHome(t, { guard: false })
  const dist = join(home.dir, 'dist')
  await run('go', ['run', './dev/release', '-host', '-out', dist], { cwd: checkout })
  await home.plugin('add', ...(await readdir(dist)).map((tarball) => join(dist, tarball)))
  const first = await home.boot()
  await first.printed(APPLIED)
  await first.stop()

  /** Switches the whole plugin, since the row that serves its page cannot be switched off alone. */
  const switchGuard = (on) => editJson(join(home.profileDir, 'package.json'), (manifest) => {
    const { profile } = manifest.dsh
    profile.bundles = profile.bundles.filter((name) => name !== 'dsh-channel-guard').concat(on ? 'dsh-channel-guard' : [])
    return manifest
  })
  const untilServing = (on) => async () => {
    await switchGuard(on)
    const began = performance.now()
    const dsh = home.serve()
    const time = await appearance(dsh, 'stdout', 'http://') - began
    await dsh.stop()
    return time
  }
  const [without, guarded] = await medians(15, untilServing(false), untilServing(true))

  await home.plugin('add', await home.pack(join(import.meta.dirname, 'stopwatch')))
  await switchGuard(false)
  const floors = []
  async function onEventLoop() {
    const dsh = home.serve()
    const [, busy, floor] = await dsh.printed(/busy (\S+) (\S+)\n/)
    await dsh.stop()
    floors.push(Number(floor))
    return Number(busy)
  }
  const [busy, node] = await medians(15, onEventLoop, () => timed(() => run(process.execPath, ['-e', '0'])))
  return [
    { what: 'Warm boot, until DSH serves', baseline: `${ms(without)} with the plugin switched off`, measured: times(guarded, without) },
    { what: "Time on DSH's event loop at a warm boot", baseline: `${ms(node)} for \`node -e 0\``, measured: times(busy, node) },
    { what: 'Of that, what any plugin of three rows takes that starts a program', baseline: '', measured: times(median(floors), node) },
  ]
}
