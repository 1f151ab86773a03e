// A patched parser behind the live guard, beside the unpatched parser. Each event is a read of its own, the dearest case.
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { isolateChannels } from '../../patch/js/channels.js'
import { modulesOf, patchedCopy, sse } from '../harness/patched.js'
import { medians, timed } from './measure.js'

setFlagsFromString('--expose-gc')
const gc = runInNewContext('gc')
const envelope = { id: 'chatcmpl-6a1f0c9e2b7d4e', object: 'chat.completion.chunk', created: 1798848000, model: 'kimi-for-coding' }
const formats = {
  openaiChatStream: (thought) => ({ ...envelope, choices: [{ index: 0, delta: { [thought ? 'reasoning_content' : 'content']: '答案 word' }, finish_reason: null }] }),
  anthropicStream: (thought) => ({ type: 'content_block_delta', index: +!thought, delta: thought ? { type: 'thinking_delta', thinking: 'word' } : { type: 'text_delta', text: 'word' } }),
  googleStream: (thought) => ({ response: { candidates: [{ content: { role: 'model', parts: [{ thought, text: 'word' }] } }] } }),
}

/** Half reasoning, then half answer. `onRead` hears of each read. */
function body(parser, count, onRead) {
  const events = [true, false].map((thought) => new TextEncoder().encode(sse([formats[parser](thought)])))
  let sent = 0
  return new ReadableStream({
    pull(controller) {
      onRead?.(sent)
      if (sent === count) controller.close()
      else controller.enqueue(events[+(sent++ >= count / 2)])
    },
  }, { highWaterMark: 0 })
}

async function drain(chunks) {
  for await (const chunk of chunks) void chunk
}

export default async function benchmark(t, { source }) {
  const [faulty, patched] = await Promise.all([source, await patchedCopy(t, source)].map(modulesOf))
  const rows = []
  const perEvent = (time, count) => `${((time * 1000) / count).toFixed(1)} µs`
  for (const [parser, count, rounds] of [...Object.keys(formats).map((parser) => [parser, 1000, 101]), ['openaiChatStream', 1_000_000, 3]]) {
    const guarded = (onRead) => drain(isolateChannels(patched[parser](body(parser, count, onRead))))
    const [base, ours] = await medians(rounds, () => timed(() => drain(faulty[parser](body(parser, count)))), () => timed(guarded))
    const heaps = []
    if (count > 1000) await guarded((sent) => (sent === 1000 || sent === count) && (gc(), heaps.push(process.memoryUsage().heapUsed / 2 ** 20)))
    const growth = heaps.length ? `; heap grows ${(heaps[1] - heaps[0]).toFixed(1)} MiB` : ''
    rows.push({ what: `\`${parser}\`, each of ${count.toLocaleString('en')} events`, baseline: perEvent(base, count), measured: `${perEvent(ours - base, count)} more${growth}` })
  }
  return rows
}
