import { setTimeout as sleep } from 'node:timers/promises'

/**
 * Polls until `probe` gives something truthy, and returns it. The deadline only turns a hang into a failure that says
 * what was awaited, so it is long enough for a loaded machine to compile the sidecar. E2E_PATIENCE_MS changes it.
 */
export async function until(probe, what = () => String(probe)) {
  const deadline = Date.now() + Number(process.env.E2E_PATIENCE_MS ?? 180_000)
  for (;;) {
    const value = await probe()
    if (value) return value
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${typeof what === 'function' ? what() : what}`)
    await sleep(20)
  }
}
