// Serves the calls of node.go, one at a time.
import { Worker } from 'node:worker_threads'
import { begin, whenIdle } from '../../driver/driver.js'
import { receive, send } from './channel.js'
import { confine } from './confine.js'
import { newLoader } from './modules.js'

/** The processor time of one call, so that neither a busy machine nor a suspended one counts. Dependencies take time to load. */
const LOADING_MS = 4000
const PROBING_MS = 1000

const underWay = new Int32Array(new SharedArrayBuffer(8))
underWay[1] = LOADING_MS
// The worker's streams are not joined to ours, which would make them stop blocking.
const watchdog = new Worker(new URL('watchdog.js', import.meta.url), { workerData: underWay, stdout: true, stderr: true })
await new Promise((resolve, reject) => watchdog.once('online', resolve).once('error', reject))
watchdog.unref()

confine()
// A failure that nobody waits for is no part of a probe's outcome.
process.on('uncaughtException', () => {}).on('unhandledRejection', () => {})

let calls = 0
/** @type {ReturnType<typeof newLoader>} */
let load
/** @type {object | undefined} The message that takes the place of the answer. */
let voided

function startRealm() {
  voided = undefined
  load = newLoader((message) => void (voided ??= message))
}

/** Returns false once Go has gone. */
function beginNextCall() {
  Atomics.store(underWay, 0, 0)
  const request = receive()
  if (!request) return false
  Atomics.store(underWay, 0, ++calls)
  Atomics.store(underWay, 1, request.handler === 'start' ? LOADING_MS : PROBING_MS)
  if (request.handler === 'start') startRealm()
  begin(request.handler, request.argument, load)
  return true
}

// This event comes whenever nothing real is left to wait for, such as a file that is being read.
process.on('beforeExit', () => {
  const answer = calls > 0 && whenIdle()
  if (answer) send(voided ?? { answer })
  if (answer === '' || beginNextCall()) setImmediate(() => {})
})
