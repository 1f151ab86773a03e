// Runs the async generators that esbuild has turned into plain ones. esbuild's own helpers take twice as long, and
// cut a `finally` short at its first `await` when the generator is stopped early.
/* global $host */

/** What a lowered generator yields in place of an `await`. */
export class Await {
  /** @param {unknown} promise */
  constructor(promise) {
    this.promise = promise
  }
}

/** What a `yield*` that is being stopped yields once it has closed its iterator. */
const GO_ON_STOPPING = Symbol('go on stopping')

/** @typedef {{how: 'next' | 'return', value: unknown, resolve: Function, reject: Function}} Request */

class AsyncGenerator {
  #body
  /** @type {Request[]} The first is the one that the body is working on. */
  #requests = []
  // A function is costly to make in goja, so these three serve every promise.
  #enqueue = (/** @type {Function} */ resolve, /** @type {Function} */ reject) => this.#requests.push({ how: 'next', value: undefined, resolve, reject })
  #resume = (/** @type {unknown} */ value) => this.#step('next', value)
  #raise = (/** @type {unknown} */ error) => this.#step('throw', error)

  /** @param {Generator} body */
  constructor(body) {
    this.#body = body
  }

  /** @param {unknown} value */
  next(value) { return this.#request('next', value) }

  /** @param {unknown} value */
  return(value) { return this.#request('return', value) }

  throw() { return $host.refuse("an async generator's throw") }

  [Symbol.asyncIterator]() { return this }

  get [Symbol.toStringTag]() { return 'AsyncGenerator' }

  /** @type {(how: Request['how'], value: unknown) => Promise<unknown>} */
  #request(how, value) {
    const answer = new Promise(this.#enqueue)
    const request = this.#requests[this.#requests.length - 1]
    request.how = how
    request.value = value
    if (this.#requests.length === 1) this.#step(how, value)
    return answer
  }

  /** @type {(how: Request['how'] | 'throw', sent: unknown) => void} */
  #step(how, sent) {
    try {
      const result = this.#body[how](sent)
      const { value } = result
      if (value instanceof Await) Promise.resolve(value.promise).then(this.#resume, this.#raise)
      else if (value === GO_ON_STOPPING) this.#step('return', this.#requests[0].value)
      else if (typeof value?.then === 'function') this.#answerWhenSettled(result)
      else this.#answer('resolve', result)
    } catch (error) {
      this.#answer('reject', error)
    }
  }

  /** @param {IteratorResult<unknown>} result */
  #answerWhenSettled({ value, done }) {
    // A `catch` around the `return` should have had this error.
    const fail = done ? () => $host.refuse('the return of a promise that fails from an async generator') : this.#raise
    Promise.resolve(value).then((settled) => this.#answer('resolve', { value: settled, done }), fail)
  }

  /** @type {(how: 'resolve' | 'reject', answer: unknown) => void} */
  #answer(how, answer) {
    this.#requests.shift()?.[how](answer)
    const waiting = this.#requests[0]
    if (waiting) this.#step(waiting.how, waiting.value)
  }
}

/** @type {(self: unknown, args: unknown[], body: () => Generator) => AsyncGenerator} */
export const asyncGenerator = (self, args, body) => new AsyncGenerator(Reflect.apply(body, self, args ?? []))

/**
 * esbuild puts this around the operand of every `yield*`, in a plain generator too.
 * @param {any} iterable
 */
export function yieldStar(iterable) {
  if (!iterable[Symbol.asyncIterator]) return iterable
  return iterable[Symbol.iterator] ? $host.refuse('a yield* of what can be iterated in both ways') : delegate(iterable[Symbol.asyncIterator]())
}

/**
 * @param {AsyncIterator<unknown, unknown, unknown>} iterator
 * @returns {Generator<unknown, unknown, any>}
 */
function* delegate(iterator) {
  /** @type {unknown} */
  let sent
  let isAtYield = false
  try {
    for (;;) {
      const { value, done } = yield new Await(iterator.next(sent))
      if (done) return value
      isAtYield = true
      sent = yield value
      isAtYield = false
    }
  } finally {
    if (isAtYield && iterator.return) {
      if (!(yield new Await(iterator.return())).done) $host.refuse('a yield* of a generator that goes on when it is stopped')
      yield GO_ON_STOPPING
    }
  }
}
