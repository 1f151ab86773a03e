// What activation asks of V8's inspector: the source that a module was loaded from, and a way into the module's scope.
// The session runs inside this thread, so it opens no port and answers every call at once.
import { Session } from 'node:inspector'

/** @typedef {{scriptId: string, url: string, hash: string}} Script `hash` is the SHA-256 of the script's text. */

/** Values pass between this file and the inspector's expressions through this property of `globalThis`. */
const MAILBOX = '__dshChannelGuardMailbox'

/**
 * Code that the inspector evaluates looks each global up by name at every use, which would add to every streamed
 * token. Given as parameters, these cost nothing, and no local variable of the entered function can hide them.
 */
const COMMON_GLOBALS = `globalThis, Array, ArrayBuffer, Boolean, Error, JSON, Map, Math, Number, Object, Promise, Reflect,
  RegExp, Set, String, Symbol, TextDecoder, TextEncoder, Uint8Array, WeakMap, WeakSet`

/**
 * Lends `use` an inspector, and leaves no debugger attached afterwards. Throws if Node refuses one.
 * @template T
 * @param {(inspector: Inspector) => T} use Must not be async: none of DSH's code may run while the debugger is on.
 * @returns {T}
 */
export function withInspector(use) {
  const session = new Session()
  session.connect()
  try {
    return use(new Inspector(session))
  } finally {
    session.disconnect()
    Reflect.deleteProperty(globalThis, MAILBOX)
  }
}

export class Inspector {
  /** @type {Script[]} Every module in the process. */
  #scripts = []
  #session

  /** @param {Session} session */
  constructor(session) {
    this.#session = session
    session.on('Debugger.scriptParsed', ({ params }) => params.isModule && this.#scripts.push(params))
    // A `debugger` statement in an entered function would otherwise stop DSH for good.
    session.on('Debugger.paused', () => session.post('Debugger.resume'))
    this.#post('Debugger.enable')
  }

  moduleUrls() {
    return this.#scripts.map(({ url }) => url)
  }

  /**
   * The script that an instance was loaded from. An instance that DSH has dropped has the same URL.
   * @param {import('./modules.js').Module} module
   * @returns {Script | undefined}
   */
  scriptOf({ url, namespace }) {
    const newestFirst = this.#scripts.filter((script) => script.url === url).sort((a, b) => Number(b.scriptId) - Number(a.scriptId))
    if (newestFirst.length < 2) return newestFirst[0]
    const declaring = Object.values(namespace).filter((value) => typeof value === 'function').map((fn) => this.#scriptIdOf(fn))
    return newestFirst.find(({ scriptId }) => declaring.includes(scriptId)) ?? newestFirst[0]
  }

  /**
   * @param {Script} script
   * @returns {string}
   */
  sourceOf({ scriptId }) {
    return this.#post('Debugger.getScriptSource', { scriptId }).scriptSource
  }

  /**
   * Evaluates `expression` where it sees the variables of the module that declares `entrances`.
   *
   * V8 evaluates a breakpoint's condition in the frame that reached it, and pauses nothing if the condition is false.
   * So the expression becomes the condition of a breakpoint on an entrance, which is called with useless arguments.
   * @param {Function[]} entrances Functions that do nothing real without using their arguments.
   * @param {string} expression Gives a function.
   * @returns {Function}
   */
  evaluateBeside(entrances, expression) {
    const value = `((${COMMON_GLOBALS}) => { 'use strict'; return (${expression}\n) })(${COMMON_GLOBALS})`
    const condition = `(globalThis.${MAILBOX} ??= ${value}), false`
    const result = () => Reflect.get(globalThis, MAILBOX)
    // A function that destructures its argument has not been entered when the first kind makes it throw.
    for (const argument of [unusable(), new Proxy({}, { get: unusable })]) {
      for (const entrance of entrances) {
        const { breakpointId } = this.#post('Debugger.setBreakpointOnFunctionCall', { objectId: this.#idOf(entrance), condition })
        Reflect.deleteProperty(globalThis, MAILBOX)
        callInVain(entrance, argument, result)
        this.#post('Debugger.removeBreakpoint', { breakpointId })
        if (result()) return result()
      }
    }
    throw new Error("no function led into the module's scope")
  }

  /** @type {(fn: Function) => string | undefined} */
  #scriptIdOf(fn) {
    const { internalProperties = [] } = this.#post('Runtime.getProperties', { objectId: this.#idOf(fn), ownProperties: true })
    return internalProperties.find((/** @type {any} */ it) => it.name === '[[FunctionLocation]]')?.value.value.scriptId
  }

  /** @type {(value: object) => string} The inspector's handle on a value. */
  #idOf(value) {
    Reflect.set(globalThis, MAILBOX, value)
    return this.#post('Runtime.evaluate', { expression: MAILBOX }).result.objectId
  }

  /** @type {(method: string, params?: object) => any} */
  #post(method, params) {
    /** @type {{error: Error | null, result?: object}} */
    let answer = { error: new Error(`the inspector did not answer ${method}`) }
    this.#session.post(method, params, (error, result) => (answer = { error, result }))
    if (answer.error) throw answer.error
    return answer.result
  }
}

/** A value that throws when it is read, called, iterated or awaited. It is truthy, so no default takes its place. */
function unusable() {
  const { proxy, revoke } = Proxy.revocable(() => {}, {})
  revoke()
  return proxy
}

/**
 * Starts a function, which fails at its first use of an argument, and discards that failure.
 * @param {Function} fn
 * @param {unknown} argument
 * @param {() => unknown} wasEntered
 */
function callInVain(fn, argument, wasEntered) {
  try {
    let outcome = fn(argument, argument, argument, argument)
    // A generator is entered only at its first step. One that a plain function returns need not start at all.
    if (!wasEntered()) outcome = outcome.next()
    if (outcome instanceof Promise) outcome.catch(() => {})
  } catch {
    // That is how the call is meant to end.
  }
}
