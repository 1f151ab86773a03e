// AbortController and AbortSignal.
/* global $host */
import { lacks } from './lacks.js'

export class DOMException extends Error {
  constructor(message = '', name = 'Error') {
    super(message)
    const code = { AbortError: 20, TimeoutError: 23 }[name] ?? $host.refuse(`a DOMException named ${name}`)
    Object.defineProperties(this, { name: { value: name }, code: { value: code } })
  }
}

/** @type {(signal: AbortSignal, reason: unknown) => void} */
let abort

export class AbortSignal {
  /** @type {Set<Function>} */
  #listeners = new Set()
  /** @type {AbortSignal[]} Those that `any` has made of this one. */
  #followers = []
  /** @type {unknown} */
  #reason

  static {
    abort = (signal, reason) => {
      if (signal.aborted) return
      signal.#reason = reason
      for (const listener of signal.#listeners) listener.call(signal, { type: 'abort', target: signal })
      for (const follower of signal.#followers) abort(follower, reason)
    }
  }

  /** @param {AbortSignal[]} signals */
  static any(signals) {
    const follower = new AbortSignal()
    for (const signal of signals) {
      if (signal.aborted) abort(follower, signal.reason)
      else signal.#followers.push(follower)
    }
    return follower
  }

  get aborted() { return this.#reason !== undefined }
  get reason() { return this.#reason }

  throwIfAborted() {
    if (this.aborted) throw this.#reason
  }

  /** @type {(type: string, listener: Function, options?: {signal?: unknown}) => void} */
  addEventListener(type, listener, options) {
    if (type !== 'abort' || typeof listener !== 'function' || options?.signal) $host.refuse('this use of addEventListener')
    this.#listeners.add(listener)
  }

  /** @type {(type: string, listener: Function) => void} */
  removeEventListener(_type, listener) {
    this.#listeners.delete(listener)
  }
}
lacks('AbortSignal', AbortSignal, 'abort timeout')
lacks('AbortSignal', AbortSignal.prototype, 'dispatchEvent onabort')

export class AbortController {
  #signal = new AbortSignal()

  get signal() { return this.#signal }

  /** @param {unknown} reason */
  abort(reason = new DOMException('This operation was aborted', 'AbortError')) {
    abort(this.#signal, reason)
  }
}
