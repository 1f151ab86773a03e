// What healing adds to a request in the real DSH, on a session in which every turn is merged.
import { appendFile } from 'node:fs/promises'
import { join } from 'node:path'
import { APPLIED } from '../harness/guard.js'
import { checkout, createHome } from '../harness/index.js'
import { longSession, TURN } from '../harness/long-session.js'
import { median, ms } from './measure.js'

const REQUESTS = 8
// Equal pieces would be cut as a loop before the patch is loaded.
const pieces = (word) => [...Array.from({ length: 25 }, (_, at) => `${word}${at} `), TURN]

// Runs inside DSH: it times the patched builder on each request, without the lookup and with it.
const STOPWATCH = `
import { openaiMessages } from './lib/messages.js'
const stream = SubscriptionAdapter.prototype.stream
SubscriptionAdapter.prototype.stream = function (options) {
  const key = Symbol.for('dsh-channel-guard.true-blocks.v1')
  const lookup = globalThis[key]
  if (lookup && !options.purpose) {
    console.error('took', ...[undefined, undefined, lookup].map((value) => {
      globalThis[key] = value
      const began = performance.now()
      openaiMessages(options)
      return performance.now() - began
    }).slice(1))
  }
  return stream.call(this, options)
}`

export default async function benchmark(t) {
  const rows = []
  for (const turns of [200, 2000]) {
    const home = await createHome(t, { subscriptions: false, guard: false, sidecar: true })
    await home.plugin('add', await home.subscriptions({ edit: (dir) => appendFile(join(dir, 'index.js'), STOPWATCH) }))
    const session = await longSession(home, await home.boot(), turns, { replies: [{ think: pieces('thought'), say: pieces('answer') }] })
    await session.dsh.stop()
    await home.plugin('add', await home.pack(checkout))
    const dsh = await home.boot()
    await dsh.printed(APPLIED)

    const [unhealed, added] = [[], []]
    for (let request = 1; request <= REQUESTS; request++) {
      await dsh.send(session.sessionId, 'Go on')
      const [, base, healed] = await dsh.printed(/took (\S+) (\S+)\n/, { times: request })
      unhealed.push(Number(base))
      added.push(healed - base)
    }
    if (!home.kimi.requests.at(-1).messages.some((message) => message.reasoning_content)) throw new Error('nothing was healed')
    await dsh.stop()
    rows.push({
      what: `Healing ${turns.toLocaleString('en')} merged turns of 52 chunks`,
      baseline: `${ms(median(unhealed))} to build unhealed`,
      measured: `first request ${ms(added[0])} more, later ones ${ms(median(added.slice(1)))}`,
    })
  }
  return rows
}
