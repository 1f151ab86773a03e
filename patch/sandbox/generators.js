// Runs the generators that esbuild lowers async generators to. esbuild's own runner makes five
// promises for each `await`, which in goja is most of a proof's time, and skips the rest of a
// `finally` block that awaits. This one follows its protocol and uses goja's native `await`.

/**
 * @param {new () => [unknown, boolean]} Await what a lowered generator yields in order to await; item 1 marks a `yield*`
 * @param {unknown} self
 * @param {unknown[]} args
 * @param {(...args: any[]) => Generator<any>} lowered
 */
export function generatorRunner(Await, self, args, lowered) {
  const generator = lowered.apply(self, args)
  let pending = 0
  /** @type {Promise<unknown>} */
  let last

  /**
   * @param {'next' | 'throw' | 'return'} how
   * @param {any} value
   */
  async function resume(how, value) {
    try {
      if (pending++) await last.catch(() => {})
      for (;;) {
        const step = generator[how](value)
        const awaiting = step.value instanceof Await
        try {
          if (!awaiting) return step.value instanceof Promise ? { done: step.done, value: await step.value } : step
          value = await step.value[0]
          if (how === 'throw' || !step.value[1]) how = 'next'
        } catch (error) {
          how = 'throw'
          value = error
        }
      }
    } finally {
      pending--
    }
  }

  return {
    next: (/** @type {unknown} */ value) => (last = resume('next', value)),
    throw: (/** @type {unknown} */ value) => (last = resume('throw', value)),
    return: (/** @type {unknown} */ value) => (last = resume('return', value)),
    [Symbol.asyncIterator]() {
      return this
    },
  }
}
