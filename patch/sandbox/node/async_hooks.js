// AsyncLocalStorage of node:async_hooks.
import { currentContext, enterContext } from 'sandbox:host'

export class AsyncLocalStorage {
  getStore() {
    return currentContext()?.get(this)
  }

  /** @param {unknown} store */
  enterWith(store) {
    enterContext(new Map(currentContext()).set(this, store))
  }

  /** @type {(store: unknown, callback: Function, ...args: unknown[]) => unknown} */
  run(store, callback, ...args) {
    const outer = currentContext()
    this.enterWith(store)
    try {
      return callback(...args)
    } finally {
      enterContext(outer)
    }
  }

  /** @type {(callback: Function, ...args: unknown[]) => unknown} */
  exit(callback, ...args) {
    return this.run(undefined, callback, ...args)
  }
}
