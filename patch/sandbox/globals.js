// The globals that parsers and builders use. None reaches a file, the network or the environment, each gives the
// same results on every load, and any other global is a ReferenceError, so that no probe passes by accident.
import { clock, timers } from './clock.js'
import { generatorRunner } from './generators.js'
import { Abort, NamedError, Signal, Stream } from './web.js'

/** @type {Record<string, RegExp>} */
const compiled = {}

/** @type {(pattern: string, flags: string) => object} */
function regExpLiteral(pattern, flags) {
  try {
    return new RegExp(compiled[`${flags}/${pattern}`] ??= new RegExp(pattern, flags))
  } catch (error) {
    // A pattern that is too new for goja matters only if a probe uses it.
    return new Proxy({}, { get() { throw error } })
  }
}

let uuids = 0
const silent = () => {}
Object.assign(globalThis, timers, {
  generatorRunner,
  regExpLiteral,
  ReadableStream: Stream,
  TextDecoderStream: TextDecoder,
  AbortController: Abort,
  AbortSignal: Signal,
  DOMException: NamedError,
  queueMicrotask: (/** @type {() => void} */ task) => void Promise.resolve().then(task),
  // Probes are plain JSON.
  structuredClone: (/** @type {unknown} */ value) => (value === undefined ? value : JSON.parse(JSON.stringify(value))),
  crypto: { randomUUID: () => `00000000-0000-4000-8000-${String(++uuids).padStart(12, '0')}` },
  performance: { now: () => clock.now },
  process: { env: {} },
  console: { debug: silent, log: silent, info: silent, warn: silent, error: silent },
})
