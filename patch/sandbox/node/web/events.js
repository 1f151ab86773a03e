// EventTarget, and the abort signals that are built on it.
import { nextTick } from 'sandbox:host'
import { detached, invalidType } from '../internal/errors.js'
import { setTimeout } from '../timers.js'

/** @type {Record<string, number>} */
const LEGACY_CODES = { InvalidCharacterError: 5, NotFoundError: 8, NotSupportedError: 9, InvalidStateError: 11, SyntaxError: 12, NetworkError: 19, AbortError: 20, QuotaExceededError: 22, TimeoutError: 23, DataCloneError: 25 }

export class DOMException extends Error {
  #name

  /** @param {string | {name?: string, cause?: unknown}} options */
  constructor(message = '', options = 'Error') {
    super(message, typeof options === 'string' ? undefined : options)
    this.#name = typeof options === 'string' ? options : options.name ?? 'Error'
  }

  get name() {
    return this.#name
  }

  get code() {
    return LEGACY_CODES[this.#name] ?? 0
  }

  get [Symbol.toStringTag]() {
    return 'DOMException'
  }
}

const STOPPED = Symbol('stopped')

export class Event {
  /** @type {EventTarget | null} */
  target = null
  /** @type {EventTarget | null} */
  currentTarget = null
  defaultPrevented = false

  /**
   * @param {string} type
   * @param {EventInit} [options]
   */
  constructor(type, options) {
    this.type = String(type)
    this.bubbles = Boolean(options?.bubbles)
    this.cancelable = Boolean(options?.cancelable)
  }

  preventDefault() {
    this.defaultPrevented = this.cancelable
  }

  stopPropagation() {}

  stopImmediatePropagation() {
    Reflect.set(this, STOPPED, true)
  }
}

export class CustomEvent extends Event {
  /**
   * @param {string} type
   * @param {CustomEventInit} [options]
   */
  constructor(type, options) {
    super(type, options)
    this.detail = options?.detail ?? null
  }
}

/** @typedef {boolean | {capture?: boolean, once?: boolean, signal?: AbortSignal}} ListenerOptions */

/** @param {ListenerOptions} [options] */
const captures = (options) => Boolean(typeof options === 'object' ? options?.capture : options)

export class EventTarget {
  /** @type {{type: string, listener: any, capture: boolean, once: boolean}[]} The list is replaced, never changed. */
  #entries = []

  /** @type {(type: string, listener: any, options?: ListenerOptions) => void} */
  addEventListener(type, listener, options) {
    const { once = false, signal = undefined } = typeof options === 'object' ? options ?? {} : {}
    if (listener == null || signal?.aborted || this.#find(type, listener, options)) return
    this.#entries = [...this.#entries, { type, listener, capture: captures(options), once }]
    signal?.addEventListener('abort', () => this.removeEventListener(type, listener, options))
  }

  /** @type {(type: string, listener: any, options?: ListenerOptions) => void} */
  removeEventListener(type, listener, options) {
    const found = this.#find(type, listener, options)
    this.#entries = this.#entries.filter((entry) => entry !== found)
  }

  /**
   * @param {string} type
   * @param {unknown} listener
   * @param {ListenerOptions} [options]
   */
  #find(type, listener, options) {
    return this.#entries.find((entry) => entry.type === type && entry.listener === listener && entry.capture === captures(options))
  }

  /** @param {Event} event */
  dispatchEvent(event) {
    if (!(event instanceof Event)) throw invalidType('event', 'an instance of Event')
    event.target = event.currentTarget = this
    for (const entry of this.#entries) {
      const { type, listener, capture, once } = entry
      if (type !== event.type || STOPPED in event || !this.#entries.includes(entry)) continue
      if (once) this.removeEventListener(type, listener, capture)
      try {
        if (typeof listener === 'function') listener.call(this, event)
        else listener.handleEvent(event)
      } catch (error) {
        nextTick(detached(() => { throw error }, []))
      }
    }
    event.currentTarget = null
    return !event.defaultPrevented
  }

  get [Symbol.toStringTag]() {
    return 'EventTarget'
  }
}

/** @type {(signal: AbortSignal, reason: unknown) => void} */
let abortSignal

export class AbortSignal extends EventTarget {
  #aborted = false
  /** @type {unknown} */
  #reason
  /** @type {AbortSignal[]} The signals of AbortSignal.any that follow this one. */
  #followers = []
  /** @type {Function | null} */
  #onabort = null

  static {
    abortSignal = (signal, reason = new DOMException('This operation was aborted', 'AbortError')) => {
      for (const aborted of signal.#mark(reason)) aborted.dispatchEvent(new Event('abort'))
    }
  }

  /**
   * Marks this signal and its followers as aborted before any listener runs, and returns those that were not yet.
   * @param {unknown} reason
   * @returns {AbortSignal[]}
   */
  #mark(reason) {
    if (this.#aborted) return []
    this.#aborted = true
    this.#reason = reason
    return [this, ...this.#followers.flatMap((follower) => follower.#mark(reason))]
  }

  /** @param {unknown} [reason] */
  static abort(reason) {
    const signal = new AbortSignal()
    abortSignal(signal, reason)
    return signal
  }

  /** @param {number} delay */
  static timeout(delay) {
    if (typeof delay !== 'number') throw invalidType('delay', 'of type number')
    const signal = new AbortSignal()
    setTimeout(() => abortSignal(signal, new DOMException('The operation was aborted due to timeout', 'TimeoutError')), delay)
    return signal
  }

  /** @param {AbortSignal[]} signals */
  static any(signals) {
    const follower = new AbortSignal()
    for (const signal of signals) {
      if (!(signal instanceof AbortSignal)) throw invalidType('signals', 'a list of AbortSignal')
      if (signal.#aborted) follower.#mark(signal.#reason)
      signal.#followers.push(follower)
    }
    return follower
  }

  get aborted() {
    return this.#aborted
  }

  get reason() {
    return this.#reason
  }

  get onabort() {
    return this.#onabort
  }

  set onabort(listener) {
    this.#onabort = listener
    this.addEventListener('abort', this.#callOnabort)
  }

  /** @param {Event} event */
  #callOnabort(event) {
    this.#onabort?.(event)
  }

  throwIfAborted() {
    if (this.#aborted) throw this.#reason
  }

  get [Symbol.toStringTag]() {
    return 'AbortSignal'
  }
}

export class AbortController {
  #signal = new AbortSignal()

  get signal() {
    return this.#signal
  }

  /** @param {unknown} [reason] */
  abort(reason) {
    abortSignal(this.#signal, reason)
  }

  get [Symbol.toStringTag]() {
    return 'AbortController'
  }
}
