// The checks of node:assert that code makes outside tests. A message that Node would write itself is shorter here.
import { isDeepStrictEqual } from './internal/equality.js'

export class AssertionError extends Error {
  name = 'AssertionError'
  code = 'ERR_ASSERTION'

  /** @param {{message?: string}} options */
  constructor({ message = 'Failed' }) {
    super(message)
  }
}

/** @typedef {string | Error} Message */
/** @typedef {(actual: any, expected: any, message?: Message) => void} Comparison */

/** @param {Message} [message] */
export function fail(message) {
  throw message instanceof Error ? message : new AssertionError({ message })
}

/** @type {(value: unknown, message?: Message) => void} */
export function ok(value, message) {
  if (!value) fail(message)
}

/** @type {(holds: (actual: any, expected: any) => boolean) => Comparison} */
const comparison = (holds) => (actual, expected, message) => ok(holds(actual, expected), message)

export const strictEqual = comparison(Object.is)
export const notStrictEqual = comparison((a, b) => !Object.is(a, b))
export const deepStrictEqual = comparison((a, b) => isDeepStrictEqual(a, b))
export const match = comparison((text, pattern) => pattern.test(text))
// eslint-disable-next-line eqeqeq -- Node's assert.equal is loose.
export const equal = comparison((a, b) => a == b || Object.is(a, b))

/** @type {(checks: object) => Function} */
const assertWith = (checks) => Object.assign(ok.bind(undefined), { AssertionError, fail, ok, strictEqual, notStrictEqual, deepStrictEqual, match }, checks)

export const strict = assertWith({ equal: strictEqual, notEqual: notStrictEqual, deepEqual: deepStrictEqual })

export default assertWith({ equal, strict })
