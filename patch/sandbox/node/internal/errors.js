const UNSUPPORTED = 'ERR_SANDBOX_UNSUPPORTED'

/**
 * Makes an error with one of Node's codes.
 * @param {ErrorConstructor} Class
 * @param {string} code
 * @param {string} message
 */
export const nodeError = (Class, code, message) => Object.assign(new Class(message), { code })

/**
 * The error for anything that Node could do and the sandbox cannot.
 * @param {string} what
 */
export const unsupported = (what) => nodeError(Error, UNSUPPORTED, `it needs ${what}, which the proof cannot provide`)

/** @type {(name: string, expected: string) => Error} */
export const invalidType = (name, expected) => nodeError(TypeError, 'ERR_INVALID_ARG_TYPE', `The "${name}" argument must be ${expected}`)

/** @param {string} message */
export const invalidState = (message) => nodeError(TypeError, 'ERR_INVALID_STATE', `Invalid state: ${message}`)

/**
 * The error with which Node's own functions reject when their signal is aborted.
 * @param {unknown} cause
 */
export const abortError = (cause) => Object.assign(new Error('The operation was aborted', { cause }), { code: 'ABORT_ERR', name: 'AbortError' })

/**
 * Wraps a callback that nobody waits for. What it throws would end Node, and here fails the call that is running,
 * unless it only met a limit of the sandbox, as a timer that checks for updates would.
 * @param {Function} callback
 * @param {unknown[]} args
 * @param {unknown} [self]
 */
export function detached(callback, args, self) {
  if (typeof callback !== 'function') throw invalidType('callback', 'of type function')
  return () => {
    try {
      callback.apply(self, args)
    } catch (error) {
      if (/** @type {any} */ (error)?.code !== UNSUPPORTED) throw error
    }
  }
}
