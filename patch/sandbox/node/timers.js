// node:timers, on the sandbox's clock.
import { cancel, schedule } from 'sandbox:host'
import { detached } from './internal/errors.js'

export * as promises from './timers/promises.js'

const LONGEST_DELAY = 2 ** 31 - 1

/** @type {Map<number, Timeout>} The timers that have been turned into numbers. */
const numbered = new Map()

class Timeout {
  #run
  #delay
  #id = 0
  #isCleared = false
  #hasRef = true

  /**
   * @param {Function} callback
   * @param {unknown[]} args
   * @param {number} delay
   * @param {boolean} repeats
   */
  constructor(callback, args, delay, repeats) {
    const call = detached(callback, args, this)
    this.#delay = delay
    this.#run = () => {
      if (repeats) this.refresh()
      call()
    }
    this.#id = schedule(this.#run, delay)
  }

  refresh() {
    cancel(this.#id)
    if (!this.#isCleared) this.#id = schedule(this.#run, this.#delay)
    return this
  }

  close() {
    this.#isCleared = true
    cancel(this.#id)
    return this
  }

  // A timer fires whether or not it has a ref, as it does in a DSH that keeps running.
  ref() {
    this.#hasRef = true
    return this
  }

  unref() {
    this.#hasRef = false
    return this
  }

  hasRef() {
    return this.#hasRef
  }

  [Symbol.dispose]() {
    this.close()
  }

  [Symbol.toPrimitive]() {
    numbered.set(this.#id, this)
    return this.#id
  }
}

/** @param {unknown} delay */
function wholeDelay(delay) {
  const milliseconds = Number(delay)
  return milliseconds >= 1 && milliseconds <= LONGEST_DELAY ? Math.trunc(milliseconds) : 1
}

/** @type {(callback: Function, delay?: number, ...args: unknown[]) => Timeout} */
export const setTimeout = (callback, delay, ...args) => new Timeout(callback, args, wholeDelay(delay), false)

/** @type {(callback: Function, delay?: number, ...args: unknown[]) => Timeout} */
export const setInterval = (callback, delay, ...args) => new Timeout(callback, args, wholeDelay(delay), true)

/** @type {(callback: Function, ...args: unknown[]) => Timeout} */
export const setImmediate = (callback, ...args) => new Timeout(callback, args, 0, false)

/** @param {unknown} timer */
export function clearTimeout(timer) {
  if (timer instanceof Timeout) timer.close()
  else if (timer != null) numbered.get(Number(timer))?.close()
}

export { clearTimeout as clearInterval, clearTimeout as clearImmediate }
