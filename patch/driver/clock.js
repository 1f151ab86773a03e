// Makes every load of the package alike. Time stands still while code runs and jumps to the next timer, so that a
// minute's timeout takes no time, and random values come from a fixed seed.

const START_OF_TIME = 1_800_000_000_000
const LONGEST_DELAY = 2 ** 31 - 1

/** Milliseconds since the load began. */
let now = 0
let seed = 1
let lastId = 0
/** @type {Timer[]} In the order in which they were set. */
let timers = []

/** A timer fires whether or not it has a ref, as it does in a DSH that keeps running. */
class Timer {
  #id = ++lastId
  due = 0

  /**
   * @param {() => void} callback
   * @param {number} delay
   * @param {boolean} repeats
   */
  constructor(callback, delay, repeats) {
    this.callback = callback
    this.delay = delay >= 1 && delay <= LONGEST_DELAY ? Math.trunc(delay) : 1
    this.repeats = repeats
    this.refresh()
  }

  refresh() {
    this.close().due = now + this.delay
    timers.push(this)
    return this
  }

  close() {
    if (timers.includes(this)) timers.splice(timers.indexOf(this), 1)
    return this
  }

  ref() { return this }
  unref() { return this }
  hasRef() { return true }
  valueOf() { return this.#id }
}

/** @param {boolean} repeats */
const setter = (repeats) => (/** @type {Function} */ callback, /** @type {unknown} */ delay, /** @type {unknown[]} */ ...args) => (
  new Timer(() => callback(...args), Number(delay), repeats)
)

/** @param {unknown} timer The timer, or its number. */
const clear = (timer) => void (timer instanceof Timer ? timer : timers.find((each) => each.valueOf() === timer))?.close()

export const timerFunctions = { setTimeout: setter(false), setInterval: setter(true), clearTimeout: clear, clearInterval: clear }

export const elapsed = () => now

/** Park and Miller's generator. */
export function random() {
  seed = seed * 48_271 % 2_147_483_647
  return seed / 2_147_483_647
}

export const randomUUID = () => 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.split('').map((place) => (
  place === 'x' ? Math.floor(random() * 16).toString(16) : place
)).join('')

/** Takes the place of the engine's own timers, dates and Math.random. */
export function installClock() {
  Object.assign(globalThis, timerFunctions)
  Math.random = random
  Date.now = () => START_OF_TIME + now
  const RealDate = Date
  /** @param {unknown[]} args */
  function SteadyDate(...args) {
    return new.target ? Reflect.construct(RealDate, args.length > 0 ? args : [Date.now()], new.target) : String(new Date())
  }
  SteadyDate.prototype = RealDate.prototype
  globalThis.Date = Object.setPrototypeOf(SteadyDate, RealDate)
}

export function resetClock() {
  now = lastId = 0
  seed = 1
  timers = []
}

/** Jumps to the next timer and fires it. Returns false if there is none. */
export function fireNextTimer() {
  if (timers.length === 0) return false
  const next = timers.reduce((first, timer) => (timer.due < first.due ? timer : first))
  now = next.due
  if (next.repeats) next.refresh()
  else next.close()
  next.callback()
  return true
}
