// node:events.
import { abortError, invalidType, nodeError } from './internal/errors.js'

/** @typedef {Function & {listener?: Function}} Listener One that is called once has the caller's function as `listener`. */

/** @typedef {{listeners: Map<string | symbol, Listener[]>, max?: number}} State */

/** @type {WeakMap<object, State>} */
const states = new WeakMap()

/**
 * The state is made on demand, so the methods work on any object. A list of listeners is replaced, never changed.
 * @param {object} emitter
 * @returns {State}
 */
function stateOf(emitter) {
  const state = states.get(emitter) ?? { listeners: new Map() }
  states.set(emitter, state)
  return state
}

/** @type {(emitter: EventEmitter, name: string | symbol, listener: Listener, atFront: boolean) => any} */
function add(emitter, name, listener, atFront) {
  if (typeof listener !== 'function') throw invalidType('listener', 'of type function')
  const { listeners } = stateOf(emitter)
  if (listeners.has('newListener')) emitter.emit('newListener', name, listener.listener ?? listener)
  const others = listeners.get(name) ?? []
  listeners.set(name, atFront ? [listener, ...others] : [...others, listener])
  return emitter
}

/** @type {(emitter: EventEmitter, name: string | symbol, listener: Function) => Listener} */
function calledOnce(emitter, name, listener) {
  let wasCalled = false
  const wrapper = (/** @type {unknown[]} */ ...args) => {
    if (wasCalled) return
    wasCalled = true
    emitter.removeListener(name, wrapper)
    listener.apply(emitter, args)
  }
  return Object.assign(wrapper, { listener })
}

export class EventEmitter {
  static EventEmitter = EventEmitter
  static defaultMaxListeners = 10
  static once = once
  static on = on
  static setMaxListeners = setMaxListeners

  /** @type {(name: string | symbol, listener: Function) => this} */
  on(name, listener) {
    return add(this, name, listener, false)
  }

  /** @type {(name: string | symbol, listener: Function) => this} */
  addListener(name, listener) {
    return this.on(name, listener)
  }

  /** @type {(name: string | symbol, listener: Function) => this} */
  prependListener(name, listener) {
    return add(this, name, listener, true)
  }

  /** @type {(name: string | symbol, listener: Function) => this} */
  once(name, listener) {
    return this.on(name, calledOnce(this, name, listener))
  }

  /** @type {(name: string | symbol, listener: Function) => this} */
  prependOnceListener(name, listener) {
    return this.prependListener(name, calledOnce(this, name, listener))
  }

  /** @type {(name: string | symbol, listener: Function) => this} */
  removeListener(name, listener) {
    const { listeners } = stateOf(this)
    const list = listeners.get(name) ?? []
    const index = list.findLastIndex((other) => other === listener || other.listener === listener)
    if (index < 0) return this
    if (list.length === 1) listeners.delete(name)
    else listeners.set(name, list.toSpliced(index, 1))
    if (listeners.has('removeListener')) this.emit('removeListener', name, list[index].listener ?? listener)
    return this
  }

  /** @type {(name: string | symbol, listener: Function) => this} */
  off(name, listener) {
    return this.removeListener(name, listener)
  }

  /** @param {string | symbol} [name] */
  removeAllListeners(name) {
    const { listeners } = stateOf(this)
    for (const each of name === undefined ? [...listeners.keys()] : [name]) {
      for (const listener of listeners.get(each)?.toReversed() ?? []) this.removeListener(each, listener)
    }
    return this
  }

  /** @type {(name: string | symbol, ...args: unknown[]) => boolean} */
  emit(name, ...args) {
    const list = stateOf(this).listeners.get(name)
    if (name === 'error' && !list) throw args[0] instanceof Error ? args[0] : nodeError(Error, 'ERR_UNHANDLED_ERROR', `Unhandled error. (${String(args[0])})`)
    for (const listener of list ?? []) listener.apply(this, args)
    return list !== undefined
  }

  /** @param {string | symbol} name */
  listeners(name) {
    return (stateOf(this).listeners.get(name) ?? []).map((listener) => listener.listener ?? listener)
  }

  /** @param {string | symbol} name */
  listenerCount(name) {
    return this.listeners(name).length
  }

  eventNames() {
    return [...stateOf(this).listeners.keys()]
  }

  /** @param {number} max */
  setMaxListeners(max) {
    stateOf(this).max = max
    return this
  }

  getMaxListeners() {
    return stateOf(this).max ?? EventEmitter.defaultMaxListeners
  }
}

/** The limit only decides when Node prints a warning. */
export function setMaxListeners() {}

/**
 * Listens to an emitter or an EventTarget, and for its errors and the signal. It returns the function that stops.
 * @type {(source: any, name: string, signal: AbortSignal | undefined, onEvent: (args: unknown[]) => void, onError: (error: unknown) => void) => () => void}
 */
function listen(source, name, signal, onEvent, onError) {
  if (signal?.aborted) throw abortError(signal.reason)
  const isEmitter = typeof source.on === 'function'
  const listener = (/** @type {unknown[]} */ ...args) => onEvent(args)
  const onAbort = () => onError(abortError(signal?.reason))
  source[isEmitter ? 'on' : 'addEventListener'](name, listener)
  if (isEmitter && name !== 'error') source.on('error', onError)
  signal?.addEventListener('abort', onAbort)
  return () => {
    source[isEmitter ? 'removeListener' : 'removeEventListener'](name, listener)
    if (isEmitter) source.removeListener('error', onError)
    signal?.removeEventListener('abort', onAbort)
  }
}

/** @type {(source: unknown, name: string, options?: {signal?: AbortSignal}) => Promise<unknown[]>} */
export function once(source, name, options) {
  return new Promise((resolve, reject) => {
    /** @type {(settle: Function) => (outcome: unknown) => void} */
    const stopAnd = (settle) => (outcome) => {
      stop()
      settle(outcome)
    }
    const stop = listen(source, name, options?.signal, stopAnd(resolve), stopAnd(reject))
  })
}

/** @type {(source: any, name: string, options?: {signal?: AbortSignal, close?: string[]}) => AsyncIterable<unknown[]>} */
export function on(source, name, options) {
  /** @type {unknown[][]} */
  const queue = []
  /** @type {{error?: unknown} | undefined} */
  let ending
  let wake = () => {}
  const end = (/** @type {{error?: unknown}} */ how) => {
    ending ??= how
    stop()
    wake()
  }
  const stop = listen(source, name, options?.signal, (args) => {
    queue.push(args)
    wake()
  }, (error) => end({ error }))
  for (const closing of options?.close ?? []) source.once(closing, () => end({}))

  return (async function* () {
    try {
      while (queue.length > 0 || !ending) {
        if (queue.length > 0) yield* queue.splice(0)
        else await new Promise((resolve) => (wake = () => resolve(undefined)))
      }
      if ('error' in ending) throw ending.error
    } finally {
      stop()
    }
  })()
}

export default EventEmitter
