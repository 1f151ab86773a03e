// node:perf_hooks, on the sandbox's clock.
import { now } from 'sandbox:host'
import { unsupported } from './internal/errors.js'

/** @type {Map<unknown, number>} The time of the latest mark with each name. */
const marks = new Map()

/** @param {unknown} name */
function timeOf(name) {
  const time = marks.get(name)
  if (time === undefined) throw unsupported('performance.measure without a mark')
  return time
}

export const performance = {
  timeOrigin: Date.now() - now(),
  now: () => now(),

  /** @param {string} name */
  mark(name) {
    marks.set(name, now())
    return { name, entryType: 'mark', startTime: now(), duration: 0 }
  },

  /** @type {(name: string, start?: string, end?: string) => object} */
  measure(name, start, end) {
    const startTime = start === undefined ? 0 : timeOf(start)
    return { name, entryType: 'measure', startTime, duration: (end === undefined ? now() : timeOf(end)) - startTime }
  },

  /** @param {string} [name] */
  clearMarks(name) {
    if (name === undefined) marks.clear()
    else marks.delete(name)
  },

  clearMeasures() {},
}
