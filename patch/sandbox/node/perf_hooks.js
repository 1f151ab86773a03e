// node:perf_hooks, on the sandbox's clock.
import { now } from 'sandbox:host'

export const performance = { now: () => now(), timeOrigin: Date.now() - now() }
