// Each case must give the same result in the sandbox as in Node.
import { createHash, randomUUID } from 'node:crypto'

const log = []
const sleep = (delay) => new Promise((resolve) => setTimeout(resolve, delay))

async function each(items, use = (item) => item()) {
  const results = []
  for (const item of items) {
    try {
      results.push(await use(item))
    } catch (error) {
      results.push(`threw ${error.name} ${error.code}`)
    }
  }
  return results
}

const everyEnding = (make) => each(
  [['next', 'next', 'next', 'next'], ['next', 'return', 'next', 'next'], ['next', 'next', 'return', 'next'], ['return', 'next']],
  (steps) => ((generator) => each(steps, (how) => generator[how]('sent')))(make()),
)

async function* guarded() {
  try {
    log.push(yield 1)
    yield Promise.resolve(2)
    return sleep(1).then(() => 3)
  } finally {
    await sleep(1)
    log.push('one')
    await null
    log.push('two')
  }
}

function counting(ending) {
  let count = 0
  return new ReadableStream({
    pull: (controller) => (log.push('pull'), count < 2 ? controller.enqueue(count++) : ending(controller)),
    cancel: (reason) => void log.push(`cancel ${reason}`),
  }, { highWaterMark: 0 })
}

const cases = {
  finallyThatAwaits: () => everyEnding(guarded),
  finallyThatYields: () => everyEnding(async function* () { try { yield 1 } finally { yield 2 } }),
  delegation: () => everyEnding(async function* () { try { log.push(yield* guarded()); yield* [Promise.resolve(4)] } finally { log.push('outer') } }),
  plainDelegation: () => [...(function* () { yield* [1]; yield* 'ab' })()],
  loops: () => everyEnding(async function* () { for await (const a of guarded()) for await (const b of [1, 2]) { yield [a, b]; break } }),
  innerCloseThrows: () => everyEnding(async function* () { yield* (async function* () { try { yield 1 } finally { await Promise.reject(new URIError()) } })() }),
  yieldOfRejection: () => everyEnding(async function* () { try { yield Promise.reject(new URIError()) } catch { yield 1 } }),
  queuedCalls: () => ((generator) => Promise.all([generator.next(), generator.next(), generator.return(9), generator.next()]))(guarded()),
  async methods() {
    class Child { #n = 1; async* items(a) { yield [a, this.#n, arguments[1]] } }
    return new Child().items(5, 6).next()
  },
  spreadInOptionalChain: (none) => [none?.(...[1]), Math.max(...[1], none?.f(...[]) ?? 2)],
  patterns: () => [/\p{L}+/u.exec('1é中2'), /(?<=a)(?<n>b)/.exec('ab').groups, 'é😀'.replace(/[^\0-\x7F]/gu, '?'), RegExp(/a/g).flags, /a/ instanceof RegExp],

  timers: () => new Promise((done) => {
    clearTimeout(setTimeout(() => log.push('never')))
    const began = Date.now()
    const timer = setInterval((word) => log.push(word) === 2 && done([clearInterval(timer), Date.now() - began, +new Date() - began, new Date(0) instanceof Date, Date.UTC(1971)]), 60_000, 'again').unref()
  }),
  hashes: () => [createHash('sha256').update('é').update('a', 'utf8').digest('hex'), randomUUID().length],
  addresses: () => ['https://a.example', 'http://127.0.0.1/v1/x:y?alt=sse'].map((text) => new URL(text)).map((url) => (
    [`${url}`, url.origin, url.host, url.port, url.pathname, url.search, url instanceof URL]
  )),
  decoding() {
    const bytes = new TextEncoder().encode('\uFEFFa答😀\uFEFF')
    const decoder = new TextDecoder()
    return [...[...bytes].map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true })), decoder.decode(), decoder.decode(bytes)]
  },
  aborting() {
    const controller = new AbortController()
    const follower = AbortSignal.any([new AbortController().signal, controller.signal])
    follower.addEventListener('abort', ({ type }) => log.push(type), { once: true })
    controller.signal.addEventListener('abort', () => log.push('first'))
    controller.abort()
    return each([() => [follower.aborted, follower.reason.message, follower.reason instanceof Error], () => follower.throwIfAborted()])
  },
  reading: () => each([(controller) => controller.close(), (controller) => controller.error(new RangeError())], (ending) => {
    const reader = counting(ending).getReader()
    return each(['read', 'read', 'read', 'read', 'cancel'], (how) => reader[how]())
  }),
  async stoppingEarly() {
    const stream = counting(() => {})
    for await (const chunk of stream) if (log.push(chunk)) break
    const reader = counting(() => {}).getReader()
    return [stream.locked, await reader.read(), await reader.read(), await Promise.all([reader.read(), sleep(1).then(() => reader.cancel('why'))])]
  },
  responses: () => each([
    () => new Response('答').text(), () => new Response(new Response('')).text(), () => new Response('', { status: 429 }).ok,
    () => ['content-TYPE', 'other'].map((name) => new Response('', { headers: { 'Content-Type': 'a' } }).headers.get(name)),
  ]),
}

export async function* run() {
  const results = {}
  for (const [name, attempt] of Object.entries(cases)) results[name] = [await attempt(), log.splice(0)]
  yield results
}
