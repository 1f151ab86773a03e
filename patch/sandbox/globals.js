// The few globals that Subscriptions' parsers and builders use. None reaches a file, the network
// or the environment, and any other global is a ReferenceError, so that no probe passes by accident.
import { generatorRunner } from './generators.js'

/** @type {Set<{due: number, run: () => void}>} */
const timers = new Set()
export const clock = {
  now: 0,
  /** Jumps to the next timer and runs it. */
  advance() {
    const [timer] = [...timers].sort((a, b) => a.due - b.due)
    if (!timer) return false
    timers.delete(timer)
    clock.now = timer.due
    timer.run()
    return true
  },
  reset() {
    timers.clear()
    clock.now = 0
  },
}

/** @typedef {{start?: Function, pull?: Function, cancel?: Function}} Source */

/** A web stream that pulls only when it is read. */
class Stream {
  /** @param {Source} source */
  constructor(source) {
    /** @type {{done: boolean, value?: unknown}[]} */
    const ready = []
    let closed = false
    let wake = () => {}
    const controller = {
      enqueue: (/** @type {unknown} */ value) => (ready.push({ done: false, value }), wake()),
      close: () => ((closed = true), wake()),
    }
    source.start?.(controller)
    this.reader = {
      async read() {
        if (!ready.length && !closed) {
          await new Promise((resolve, reject) => {
            wake = () => resolve(undefined)
            source.pull?.(controller)?.catch(reject)
          })
        }
        return ready.shift() ?? { done: true }
      },
      async cancel() {
        if (closed) return
        controller.close()
        await source.cancel?.()
      },
      releaseLock() {},
    }
  }

  getReader() {
    return this.reader
  }

  [Symbol.asyncIterator]() {
    return { next: this.reader.read, return: () => this.reader.cancel().then(() => ({ done: true })) }
  }
}

class Abort {
  /** @type {Set<() => void>} */
  listeners = new Set()
  signal = {
    aborted: false,
    addEventListener: (/** @type {string} */ _, /** @type {() => void} */ listener) => this.listeners.add(listener),
    removeEventListener: (/** @type {string} */ _, /** @type {() => void} */ listener) => this.listeners.delete(listener),
    throwIfAborted() {
      if (this.aborted) throw Object.assign(new Error('aborted'), { name: 'AbortError' })
    },
  }

  abort() {
    this.signal.aborted = true
    for (const listener of this.listeners) listener()
  }
}

/** @type {Record<string, RegExp>} */
const compiled = {}
const silent = () => {}
Object.assign(globalThis, {
  generatorRunner,
  regExpLiteral: (/** @type {string} */ pattern, /** @type {string} */ flags) => new RegExp(compiled[`${flags}/${pattern}`] ??= new RegExp(pattern, flags)),
  ReadableStream: Stream,
  AbortController: Abort,
  setTimeout(/** @type {Function} */ callback, delay = 0, /** @type {unknown[]} */ ...args) {
    const timer = { due: clock.now + delay, run: () => callback(...args), ref: () => timer, unref: () => timer }
    timers.add(timer)
    return timer
  },
  clearTimeout: (/** @type {any} */ timer) => timers.delete(timer),
  queueMicrotask: (/** @type {() => void} */ task) => void Promise.resolve().then(task),
  // Probes are plain JSON.
  structuredClone: (/** @type {unknown} */ value) => (value === undefined ? value : JSON.parse(JSON.stringify(value))),
  process: { env: {} },
  console: { debug: silent, log: silent, info: silent, warn: silent, error: silent },
})
