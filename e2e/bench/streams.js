// What the patch and the live guard add to an event: in a parser alone, and through the whole request path from the
// rotation down to the vendor. Each event is a read of its own, the dearest case.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { liveGuard } from '../../plugin/host/live.js'
import { patchedCopy, sse } from '../harness/patched.js'
import { medians, timed } from './measure.js'

setFlagsFromString('--expose-gc')
const gc = runInNewContext('gc')

const envelope = { id: 'chatcmpl-6a1f0c9e2b7d4e', object: 'chat.completion.chunk', created: 1798848000, model: 'kimi-for-coding' }
const chatEvent = (delta) => ({ ...envelope, choices: [{ index: 0, delta, finish_reason: null }] })
const claudeDelta = (isThought, text) => (isThought ? { type: 'thinking_delta', thinking: text } : { type: 'text_delta', text })

/** Each vendor's parser, and its event for a piece of thought or answer. */
const vendors = {
  kimi: { parser: 'openaiChatStream', eventOf: (isThought, text) => chatEvent({ [isThought ? 'reasoning_content' : 'content']: text }) },
  claude: { parser: 'anthropicStream', eventOf: (isThought, text) => ({ type: 'content_block_delta', index: isThought ? 0 : 1, delta: claudeDelta(isThought, text) }) },
  antigravity: { parser: 'googleStream', eventOf: (thought, text) => ({ response: { candidates: [{ content: { role: 'model', parts: [{ thought, text }] } }] } }) },
}

/** Enough different pieces that no runaway guard takes them for a loop. */
const PIECES = Array.from({ length: 1000 }, (_, at) => `答 word${at}`)

/** Returns a maker of bodies of `count` events: half reasoning, then half answer. Its `onRead` hears of each read. */
function bodies({ eventOf }, count) {
  const [thoughts, answers] = [true, false].map((isThought) => PIECES.map((text) => new TextEncoder().encode(sse([eventOf(isThought, text)]))))
  return (onRead) => {
    let sent = 0
    return new ReadableStream({
      pull(controller) {
        onRead?.(sent)
        if (sent === count) controller.close()
        else controller.enqueue((sent < count / 2 ? thoughts : answers)[sent++ % PIECES.length])
      },
    }, { highWaterMark: 0 })
  }
}

/** The ways into the package in `dir` for one provider. Each takes a body and returns its chunks. */
async function waysInto(dir, provider) {
  const load = (file) => import(pathToFileURL(join(dir, 'lib', file)))
  const [wire, { streamWithRotation }, vendor] = await Promise.all(['wire.js', 'stream-rotate.js', `vendors/${provider}.js`].map(load))
  const blob = { accessToken: 'bench', projectId: 'p', paidTierId: 't' }
  return {
    parser: (body) => wire[vendors[provider].parser](body),
    'request path': (body) => streamWithRotation({
      accounts: [{ ref: 'bench', hasToken: true }],
      cooldownMs: 0,
      options: { provider, model: 'm', messages: [] },
      streamOnce: (_, options) => vendor.streamOnce({ blob, options, config: {}, fetchImpl: async () => ({ ok: true, status: 200, body }) }),
    }),
  }
}

/** The live guard, as it runs once the patch is loaded. */
const listener = liveGuard({ effect() {} }, { patchOnItsWay() {}, isOutsideSubscriptions: () => false, proof: () => ({ kimiGetsReasoning: true }) })
const guard = (chunks) => listener({}, () => chunks)

async function drain(chunks, count) {
  let deltas = 0
  for await (const { text } of chunks) if (text) deltas++
  if (deltas !== count) throw new Error(`${deltas} of ${count} events arrived`)
}

export default async function benchmark(t, { source }) {
  const patchedDir = await patchedCopy(t, source)
  const providers = Object.keys(vendors).filter((provider) => existsSync(join(source, `lib/vendors/${provider}.js`)))
  const cases = [
    ...providers.flatMap((provider) => ['parser', 'request path'].map((way) => ({ provider, way, count: 1000, rounds: 51 }))),
    { provider: 'kimi', way: 'request path', count: 200_000, rounds: 3, watchesHeap: true },
  ]

  const rows = []
  for (const { provider, way, count, rounds, watchesHeap } of cases) {
    const [unpatched, patched] = await Promise.all([source, patchedDir].map(async (dir) => (await waysInto(dir, provider))[way]))
    const body = bodies(vendors[provider], count)
    const guarded = (onRead) => drain(guard(patched(body(onRead))), count)
    const [base, ours] = await medians(rounds, () => timed(() => drain(unpatched(body()), count)), () => timed(guarded))

    const heaps = []
    if (watchesHeap) {
      await guarded((sent) => {
        if (sent !== 1000 && sent !== count) return
        gc()
        heaps.push(process.memoryUsage().heapUsed / 2 ** 20)
      })
    }
    const perEvent = (time) => `${((time * 1000) / count).toFixed(1)} µs`
    const growth = watchesHeap ? `; heap grows ${(heaps[1] - heaps[0]).toFixed(1)} MiB` : ''
    const difference = `${perEvent(Math.abs(ours - base))} ${ours < base ? 'less' : 'more'}`
    rows.push({ what: `${provider}, ${way}, each of ${count.toLocaleString('en')} events`, baseline: perEvent(base), measured: difference + growth })
  }
  return rows
}
