// Gives a goja runtime as much of Node as Subscriptions uses, and hands the driver to sandbox.go.
/* global $host */
import { elapsed, installClock, randomUUID, timerFunctions } from '../../driver/clock.js'
import { begin, whenIdle } from '../../driver/driver.js'
import { AbortController, AbortSignal, DOMException } from './abort.js'
import { Await, asyncGenerator, yieldStar } from './generators.js'
import { lacks, only } from './lacks.js'
import { mendLanguage } from './language.js'
import { MODULE_URL, readFileSync } from './manifest.js'
import { ReadableStream, Response } from './streams.js'
import { TextDecoder, TextEncoder, URL } from './text.js'

const ignore = () => {}

/** @param {string} algorithm */
function createHash(algorithm) {
  let text = ''
  const refuse = () => $host.refuse('this use of createHash')
  /** @type {object} */
  const hash = only('a hash', {
    update(/** @type {unknown} */ more, encoding = 'utf8') {
      text += typeof more === 'string' && encoding === 'utf8' ? more : refuse()
      return hash
    },
    digest: (/** @type {unknown} */ encoding) => (algorithm === 'sha256' && encoding === 'hex' ? $host.sha256(text) : refuse()),
  })
  return hash
}

/** What the sandbox has of Node's modules. */
const NODE_MODULES = new Map([['crypto', { createHash, randomUUID }], ['fs', /** @type {object} */ ({ readFileSync })]])

/**
 * A module outside the package. esbuild reads its exports from an object with the same prototype, and takes the
 * object itself for the default export.
 * @param {string} specifier
 */
function outside(specifier) {
  const exports = NODE_MODULES.get(specifier.replace(/^node:/, ''))
  const namespace = only(specifier, { ...exports, __esModule: undefined })
  const refuse = () => $host.refuse(specifier)
  // A bound function can be called and constructed, and has no property that a proxy must show.
  return new Proxy(outside.bind(null), {
    getPrototypeOf: () => namespace, get: (_, key) => Reflect.get(namespace, key), ownKeys: () => [],
    has: refuse, set: refuse, apply: refuse, construct: refuse,
  })
}

mendLanguage()
installClock()
const ownGlobals = {
  ...timerFunctions,
  AbortController, AbortSignal, DOMException, ReadableStream, Response, TextDecoder, TextEncoder, URL,
  global: globalThis,
  fetch: () => $host.refuse('the network'),
  console: only('console', { debug: ignore, error: ignore, info: ignore, log: ignore, warn: ignore }),
  crypto: only('crypto', { randomUUID }),
  performance: only('performance', { now: elapsed }),
  // The variables that every machine has are refused, and the others are unset.
  process: only('process', { platform: $host.platform, arch: $host.arch, env: lacks('process.env', {}, 'HOME PATH TEMP TMP TMPDIR USERPROFILE') }),
}
Object.assign(globalThis, ownGlobals)
lacks('globalThis', globalThis, `
  AsyncDisposableStack Atomics Blob BroadcastChannel Buffer ByteLengthQueuingStrategy CloseEvent CompressionStream CountQueuingStrategy
  Crypto CryptoKey CustomEvent DecompressionStream DisposableStack ErrorEvent Event EventTarget File FinalizationRegistry FormData Headers Intl
  MessageChannel MessageEvent MessagePort Navigator Performance PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver
  PerformanceObserverEntryList PerformanceResourceTiming ReadableByteStreamController ReadableStreamBYOBReader ReadableStreamBYOBRequest
  ReadableStreamDefaultController ReadableStreamDefaultReader Request SharedArrayBuffer Storage SubtleCrypto SuppressedError Temporal
  TextDecoderStream TextEncoderStream TransformStream TransformStreamDefaultController URLPattern URLSearchParams WeakRef WebAssembly
  WebSocket WritableStream WritableStreamDefaultController WritableStreamDefaultWriter
  atob btoa clearImmediate localStorage navigator queueMicrotask sessionStorage setImmediate structuredClone
`)

const lastingNames = new Set(Reflect.ownKeys(globalThis))

function resetGlobals() {
  for (const key of Reflect.ownKeys(globalThis)) if (!lastingNames.has(key)) Reflect.deleteProperty(globalThis, key)
  Object.assign(globalThis, ownGlobals)
}

Object.assign($host, {
  resetGlobals,
  begin,
  whenIdle,
  outside,
  generatorHelpers: [Await, asyncGenerator, yieldStar],
  meta: only('import.meta', { url: MODULE_URL }),
})
