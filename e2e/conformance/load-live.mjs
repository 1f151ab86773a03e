// For `node --import ./load-live.mjs check.mjs DIR`, which then checks a patch that was loaded into running modules.
import { loadThenPatch } from '../harness/load-live.js'

await loadThenPatch(process.argv[2], process.env.DSH_CHANNEL_GUARD_BINARY, process.env)
