// The ways in which a probe can call the layers around a provider: the runaway guard, the sentinel and the rotation.

/** @import { Input, Outcome } from './calls.js' */
/** @typedef {(subject: Function, input: Input, outcome: Outcome) => Promise<void>} Call */

/** The most chunks that a layer may keep back before the probe gives up on it. */
const MAX_KEPT_BACK = 64

/**
 * A stream that follows a script, whose steps are chunks and the sentences below.
 * @param {any[]} script
 * @param {{stop: AbortController, delivered: unknown[]}} [consumer]
 */
async function* play(script, consumer) {
  for (const [at, step] of script.entries()) {
    if (step === 'the same until it is delivered') {
      for (let count = 0; count < MAX_KEPT_BACK && consumer?.delivered.length === 0; count++) yield script[at - 1]
    } else if (step === 'the connection breaks') {
      // This is what fetch throws. A rotation may go by its class, its message or its cause.
      throw Object.assign(new TypeError('fetch failed'), { cause: { code: 'ECONNRESET' } })
    } else if (step === 'the user stops' || step === 'something else aborts') {
      if (step === 'the user stops') consumer?.stop.abort()
      throw Object.assign(new Error('aborted'), { name: 'AbortError' })
    } else {
      yield step
    }
  }
}

/** @type {Call} Calls a function that takes a stream and returns one. */
export async function filter(layer, { scripts }, outcome) {
  for await (const chunk of layer(play(scripts[0]), {})) outcome.chunks.push(chunk)
}

/** @type {Call} Calls the rotation with one account. Each attempt follows the next script. */
export async function rotate(rotation, { scripts }, outcome) {
  const stop = new AbortController()
  let attempts = 0
  const chunks = rotation({
    accounts: [{ ref: 'probe', hasToken: true }],
    nowMs: () => 1,
    cooldownMs: 60_000,
    // A lease is a file for each account that is in use, and the sandbox has no files.
    options: { provider: 'probe', model: 'm', messages: [], signal: stop.signal, leaseEnabled: false },
    onCooldown: () => void (outcome.rested = true),
    streamOnce: () => play(scripts[attempts++] ?? [], { stop, delivered: outcome.chunks }),
  })
  for await (const chunk of chunks) outcome.chunks.push(chunk)
}
