// Timers on a clock that jumps, so that a probe can wait out a minute's timeout in no time.

/** @type {Set<{due: number, run: () => void}>} */
const waiting = new Set()

export const clock = {
  now: 0,
  /** Jumps to the next timer and runs it. */
  advance() {
    const [timer] = [...waiting].sort((a, b) => a.due - b.due)
    if (!timer) return false
    clock.now = timer.due
    timer.run()
    return true
  },
  reset() {
    waiting.clear()
    clock.now = 0
  },
}

/** @type {(repeats: boolean) => (callback: Function, delay?: number, ...args: unknown[]) => object} */
const schedule = (repeats) => (callback, delay = 0, ...args) => {
  const timer = {
    due: clock.now + delay,
    run() {
      if (repeats) timer.due += delay
      else waiting.delete(timer)
      callback(...args)
    },
    unref: () => timer,
  }
  waiting.add(timer)
  return timer
}

const clear = (/** @type {any} */ timer) => waiting.delete(timer)

export const timers = { setTimeout: schedule(false), setInterval: schedule(true), clearTimeout: clear, clearInterval: clear }
