// Async generators, which goja lacks. generators.go turns the body of one into an async function that calls a Generator.

/**
 * One call of next, throw or return.
 * @typedef {{how: 'next' | 'throw' | 'return', value: unknown}} Resumption
 * @typedef {Resumption & {resolve: (result: IteratorResult<unknown>) => void, reject: (error: unknown) => void}} Request
 */

/** Thrown to unwind a body from a yield that is inside an expression. */
const RETURN_SIGNAL = Symbol('return')

/** The side of an async generator that its body sees. */
class Generator {
  /** @param {(generator: Generator) => Promise<unknown>} body */
  constructor(body) {
    /** @type {typeof body | undefined} It is unset once it has started, or has been cancelled before that. */
    this.body = body
    /** @type {Request[]} The first is the one that the body is working on. */
    this.requests = []
    /** @type {((resumption: Resumption | Promise<Resumption>) => void) | undefined} It is set while the body waits at a yield. */
    this.wake = undefined
    /** @type {unknown} The value that was given to return(). */
    this.received = undefined

    // A function is costly to make in goja, so each promise is made with one of these two.
    /** @type {(resolve: Request['resolve'], reject: Request['reject']) => unknown} */
    this.enqueue = (resolve, reject) => this.requests.push({ how: 'next', value: undefined, resolve, reject })
    this.sleep = (/** @type {NonNullable<Generator['wake']>} */ wake) => (this.wake = wake)
  }

  /**
   * @param {Resumption['how']} how
   * @param {unknown} value
   */
  request(how, value) {
    const promise = new Promise(this.enqueue)
    const request = this.requests[this.requests.length - 1]
    request.how = how
    request.value = value
    if (this.requests.length === 1) this.serve()
    return promise
  }

  /** Starts on the first request. */
  serve() {
    const request = this.requests[0]
    const { body, wake } = this
    this.body = this.wake = undefined
    if (wake) wake(request.how === 'return' ? awaitReturned(request.value) : request)
    else if (body && request.how === 'next') this.finish(body(this))
    else if (request.how === 'throw') this.finish(Promise.reject(request.value))
    else this.finish(Promise.resolve(request.how === 'return' ? request.value : undefined))
  }

  /** @param {Promise<unknown>} ended */
  finish(ended) {
    ended.then(
      (value) => this.answer({ value, done: true }),
      (error) => {
        if (error === RETURN_SIGNAL) return this.answer({ value: this.received, done: true })
        this.requests.shift()?.reject(error)
        if (this.requests.length > 0) this.serve()
      },
    )
  }

  /** @param {IteratorResult<unknown>} result */
  answer(result) {
    this.requests.shift()?.resolve(result)
    if (this.requests.length > 0) this.serve()
  }

  /**
   * @param {any} value
   * @returns {Promise<Resumption>}
   */
  yield(value) {
    return typeof value?.then === 'function' ? this.yieldWhenSettled(value) : this.yieldNow(value)
  }

  /** @param {PromiseLike<unknown>} promise */
  async yieldWhenSettled(promise) {
    return this.yieldNow(await promise)
  }

  /**
   * @param {unknown} value
   * @returns {Promise<Resumption>}
   */
  yieldNow(value) {
    const resumed = new Promise(this.sleep)
    this.answer({ value, done: false })
    return resumed
  }

  /**
   * Does a `yield*`.
   * @param {any} iterable
   * @returns {Promise<Resumption>}
   */
  async delegate(iterable) {
    const isAsync = iterable[Symbol.asyncIterator] != null
    const iterator = isAsync ? iterable[Symbol.asyncIterator]() : iterable[Symbol.iterator]()
    /** @type {Resumption} */
    let resumption = { how: 'next', value: undefined }
    for (;;) {
      const { how, value } = resumption
      if (how === 'return' && iterator.return == null) return resumption
      if (how === 'throw' && iterator.throw == null) {
        await iterator.return?.()
        throw new TypeError("The iterator does not provide a 'throw' method")
      }
      const result = await iterator[how](value)
      if (Object(result) !== result) throw new TypeError(`Iterator result ${result} is not an object`)
      const item = isAsync ? result.value : await result.value
      if (result.done) return { how: how === 'return' ? 'return' : 'next', value: item }
      resumption = await this.yieldNow(item)
    }
  }

  /**
   * Goes on after a yield statement, and tells whether the body must return.
   * @param {Resumption} resumption
   */
  returns({ how, value }) {
    if (how === 'next') return false
    if (how === 'throw') throw value
    this.received = value
    return true
  }

  /**
   * Goes on after a yield inside an expression.
   * @param {Resumption} resumption
   */
  valueOfYield(resumption) {
    if (this.returns(resumption)) throw RETURN_SIGNAL
    return resumption.value
  }

  /** @param {unknown} caught */
  rethrowSignal(caught) {
    if (caught === RETURN_SIGNAL) throw caught
  }
}

/** @type {(value: unknown) => Promise<Resumption>} */
const awaitReturned = (value) => Promise.resolve(value).then((value) => ({ how: 'return', value }), (value) => ({ how: 'throw', value }))

/** The side of an async generator that its caller sees. */
class AsyncGenerator {
  #generator

  /** @param {Generator} generator */
  constructor(generator) {
    this.#generator = generator
  }

  /** @param {unknown} value */
  next(value) {
    return this.#generator.request('next', value)
  }

  /** @param {unknown} value */
  throw(value) {
    return this.#generator.request('throw', value)
  }

  /** @param {unknown} value */
  return(value) {
    return this.#generator.request('return', value)
  }

  [Symbol.asyncIterator]() {
    return this
  }

  get [Symbol.toStringTag]() {
    return 'AsyncGenerator'
  }
}

/** @param {(generator: Generator) => Promise<unknown>} body */
export const asyncGenerator = (body) => new AsyncGenerator(new Generator(body))
