// A worker that ends the process at its limits, which the main thread could not do from inside an endless loop.
import { workerData } from 'node:worker_threads'
import { send } from './channel.js'

const TICK_MS = 25
const MAX_MEMORY = 512 * 2 ** 20
/** This is for a call that blocks, or waits for something real. */
const MAX_TICKS = 10_000 / TICK_MS

/** @type {Int32Array} The number of the call that is under way, or 0, and its limit of processor time in milliseconds. */
const underWay = workerData

function cpuMs() {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

/** @param {string} exceeded */
function end(exceeded) {
  try {
    send({ exceeded })
  } finally {
    process.kill(process.pid, 'SIGKILL')
  }
}

let call = { number: 0, cpuAtStart: 0, ticks: 0 }
setInterval(() => {
  const number = Atomics.load(underWay, 0)
  if (number !== call.number || number === 0) call = { number, cpuAtStart: cpuMs(), ticks: 0 }
  if (process.memoryUsage.rss() > MAX_MEMORY) end('memory')
  if (cpuMs() - call.cpuAtStart > Atomics.load(underWay, 1) || ++call.ticks > MAX_TICKS) end('time')
}, TICK_MS)
