// The globals that are too small for a file of their own.
import { nextTick } from 'sandbox:host'
import { detached, unsupported } from './errors.js'

export { default as console } from '../console.js'
export { default as process } from '../process.js'
export { crypto } from '../web/crypto.js'

export const global = globalThis

export const navigator = { hardwareConcurrency: 2, language: 'en-US', languages: ['en-US'], platform: 'linux', userAgent: 'Node.js/24' }

/** @param {() => void} callback */
export function queueMicrotask(callback) {
  Promise.resolve().then(detached(callback, [])).catch((error) => nextTick(() => { throw error }))
}

/** There is no network, unless the driver assigns a fetch of its own. */
export async function fetch() {
  throw unsupported('the network')
}

/** Nothing is ever collected, which the language allows. */
export class WeakRef {
  #target

  /** @param {object} target */
  constructor(target) {
    this.#target = target
  }

  deref() {
    return this.#target
  }
}

export class FinalizationRegistry {
  register() {}
  unregister() {}
}
