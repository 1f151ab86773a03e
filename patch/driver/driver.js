// Loads one function of the package, calls it on each probe and records what happened. Go judges the records.
import { load } from 'sandbox:package'
import { calls } from './calls.js'

/** @import { Input, Outcome } from './calls.js' */

/** @type {any} The namespace of the function's file. */
let module
/** @type {() => Function} Returns the function that the probes call, which a block may replace after it has loaded. */
let subject
/** @type {Outcome} */
let outcome

/**
 * A package that registers `{streamOnce}` from an object that a provider exports calls that copy, so a path must too.
 * @param {string} name
 */
function asTheProviderOffersIt(name) {
  const owner = [module.default, ...Object.values(module)].find((exported) => exported?.[name]) ?? module
  return owner[name]?.bind(owner)
}

/** @param {string} json The request that trial.go makes. */
export async function start(json) {
  /** @type {{file: string, exportName: string, isPath: boolean}} */
  const { file, exportName, isPath } = JSON.parse(json)
  try {
    module = await load(file)
    subject = () => (isPath ? asTheProviderOffersIt(exportName) : module[exportName])
    return '{}'
  } catch (error) {
    const { message, code } = /** @type {any} */ (error)
    return JSON.stringify({ error: message, unloadable: code === 'ERR_MODULE_NOT_FOUND' || code === 'ERR_SYNTAX' })
  }
}

/** Finds where the file's exported objects keep a copy of the function, as in `export const parsers = {chat: parse}`. */
export function copies() {
  const found = []
  for (const [exportName, table] of Object.entries(module)) {
    if (typeof table !== 'object' || table === null) continue
    for (const [key, { value, writable }] of Object.entries(Object.getOwnPropertyDescriptors(table))) {
      if (value === subject() && writable) found.push({ exportName, key })
    }
  }
  return JSON.stringify(found)
}

/** @param {string} json An {@link Input}. */
export async function probe(json) {
  /** @type {Input} DSH freezes requests. */
  const input = JSON.parse(json, (_, value) => Object.freeze(value))
  const record = outcome = /** @type {Outcome} */ ({ settled: false, chunks: [] })
  const began = performance.now()
  try {
    await calls[input.call](subject(), input, record)
  } catch (error) {
    const code = /** @type {any} */ (error)?.code
    record.error = `it threw ${error}${code ? ` (${code})` : ''}`
  }
  return JSON.stringify({ ...record, settled: true, waited: performance.now() - began })
}

/** What a probe that never settled had recorded. */
export const outcomeSoFar = () => JSON.stringify(outcome)
