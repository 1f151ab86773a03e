// What Node's permission model leaves open. This keeps honest code from doing harm; the package runs unconfined in DSH anyway.
import crypto from 'node:crypto'
import dgram from 'node:dgram'
import dns from 'node:dns'
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import net from 'node:net'
import { Readable, Writable } from 'node:stream'
import timers from 'node:timers'
import timerPromises from 'node:timers/promises'
import workers from 'node:worker_threads'
import { elapsed, installClock, random, randomUUID, timerFunctions } from '../../driver/clock.js'

const discarding = () => new Writable({ write: (_chunk, _encoding, done) => done() })

/**
 * @param {any} owner
 * @param {string[]} names
 * @param {string} what
 */
function deny(owner, names, what) {
  for (const name of names) {
    owner[name] = function () {
      throw Object.assign(new Error(`${what} is not allowed while the guard tests this code`), { code: 'ERR_ACCESS_DENIED' })
    }
  }
}

/** fetch, http, tls and WebSocket all end in one of these. */
function denyNetwork() {
  deny(net.Socket.prototype, ['connect'], 'the network')
  deny(net.Server.prototype, ['listen'], 'the network')
  deny(dgram.Socket.prototype, ['bind', 'connect', 'send'], 'the network')
  for (const owner of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype]) {
    deny(owner, Object.getOwnPropertyNames(owner).filter((name) => /^(lookup|resolve|reverse)/.test(name)), 'the network')
  }
}

/** A log or a cache is no reason to refuse a release, so the usual writes seem to work. The permission model denies the rest. */
function discardWrites() {
  for (const name of ['appendFile', 'chmod', 'mkdir', 'rename', 'rm', 'unlink', 'writeFile']) {
    Object.assign(fs, { [`${name}Sync`]: () => {}, [name]: (/** @type {any[]} */ ...args) => queueMicrotask(() => args.at(-1)(null)) })
    Object.assign(fs.promises, { [name]: async () => {} })
  }
  // A file that is opened for writing is the standard error, which leads nowhere.
  const { openSync, closeSync } = fs
  const NOWHERE = 2
  Object.assign(fs, {
    createWriteStream: discarding,
    openSync: (/** @type {string} */ file, flags = 'r') => (/^[aw]/.test(flags) ? NOWHERE : openSync(file, flags)),
    closeSync: (/** @type {number} */ descriptor) => void (descriptor === NOWHERE || closeSync(descriptor)),
  })
  for (const [name, value] of Object.entries({ stdin: Readable.from([]), stdout: discarding(), stderr: discarding() })) {
    Object.defineProperty(process, name, { value })
  }
}

/** SQLite opens its files past the permission model. */
function keepDatabasesInMemory() {
  /** @type {any} Node 20 has none. */
  const sqlite = process.getBuiltinModule?.('node:sqlite')
  if (!sqlite) return
  sqlite.DatabaseSync = new Proxy(sqlite.DatabaseSync, {
    construct: (real, [, ...options], subclass) => Reflect.construct(real, [':memory:', ...options], subclass),
  })
  deny(sqlite, ['backup'], 'a backup')
}

/** Node has more ways than the globals to wait, to tell the time and to draw lots. */
function makeRepeatable() {
  installClock()
  Object.assign(timers, timerFunctions)
  Object.assign(timerPromises, {
    setTimeout: (/** @type {number} */ delay, /** @type {unknown} */ value, /** @type {{signal?: AbortSignal}} */ { signal } = {}) => new Promise((resolve, reject) => {
      setTimeout(resolve, delay, value)
      const abort = () => reject(Object.assign(new Error('The operation was aborted'), { name: 'AbortError', code: 'ABORT_ERR' }))
      if (signal?.aborted) abort()
      signal?.addEventListener('abort', abort)
    }),
  })
  AbortSignal.timeout = (delay) => {
    const controller = new AbortController()
    setTimeout(() => controller.abort(new DOMException('The operation was aborted due to timeout', 'TimeoutError')), delay)
    return controller.signal
  }
  performance.now = elapsed
  const nanoseconds = () => BigInt(elapsed()) * 1_000_000n
  process.hrtime = Object.assign(() => /** @type {[number, number]} */ ([Math.floor(elapsed() / 1000), elapsed() % 1000 * 1e6]), { bigint: nanoseconds })

  /** @param {any} array */
  function getRandomValues(array) {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength)
    for (const at of bytes.keys()) bytes[at] = random() * 256
    return array
  }
  Object.assign(crypto.webcrypto, { randomUUID, getRandomValues })
  Object.assign(crypto, {
    randomUUID,
    randomFillSync: getRandomValues,
    randomInt: (/** @type {number} */ from, /** @type {number} */ to = 0) => Math.min(from, to) + Math.floor(random() * Math.abs(to - from)),
    randomBytes(/** @type {number} */ size, /** @type {Function | undefined} */ done) {
      const bytes = getRandomValues(Buffer.alloc(size))
      return done ? queueMicrotask(() => done(null, bytes)) : bytes
    },
  })
}

export function confine() {
  denyNetwork()
  discardWrites()
  keepDatabasesInMemory()
  makeRepeatable()
  deny(workers, ['Worker'], 'a worker')
  deny(process, ['exit', 'abort', 'kill'], 'ending a process')
  syncBuiltinESMExports()
}
