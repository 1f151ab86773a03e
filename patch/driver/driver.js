// Loads one function of the package, calls it on each probe and records what happened. Go judges the records.
// An engine calls `begin`, and then `whenIdle` each time that nothing is left to run, until that has the answer.
import { calls } from './calls.js'
import { elapsed, fireNextTimer, resetClock } from './clock.js'

/** @import { Input, Outcome } from './calls.js' */
/** @typedef {(file: string) => Promise<any>} Load Imports a file of the package. */

/** This ends a call that only ever waits for another timer. */
const MAX_TIMERS = 2000

/** @type {any} The namespace of the function's file. */
let module
/** @type {() => Function} Returns the function that the probes call, which a block may replace after it has loaded. */
let subject
/** @type {{isDone: boolean, timers: number, answer: unknown}} The call that is under way, and its answer so far. */
let current

/**
 * A package that registers `{streamOnce}` from an object that a provider exports calls that copy, so a path must too.
 * @param {string} name
 */
function asTheProviderOffersIt(name) {
  const owner = [module.default, ...Object.values(module)].find((exported) => exported?.[name]) ?? module
  return owner[name]?.bind(owner)
}

/** @param {any} error */
const describe = (error) => `it threw ${error}${error?.code ? ` (${error.code})` : ''}`

/**
 * @param {{file: string, exportName: string, isPath: boolean, blocksRun?: 'while-loading' | 'after-loading' | 'never'}} request From trial.go.
 * @param {Load} load
 */
async function start({ file, exportName, isPath, blocksRun }, load) {
  resetClock()
  current.answer = { error: 'it waits for something that never happens' }
  /** @type {(() => void)[] | undefined} */
  let waitingBlocks = blocksRun === 'while-loading' ? undefined : []
  Object.assign(globalThis, { channelGuardAdded: (/** @type {() => void} */ block) => (waitingBlocks ? waitingBlocks.push(block) : block()) })
  try {
    module = await load(file)
    if (blocksRun === 'after-loading') {
      for (const block of waitingBlocks ?? []) block()
      waitingBlocks = undefined
    }
  } catch (error) {
    return { error: describe(error) }
  }
  subject = () => (isPath || !module[exportName] ? asTheProviderOffersIt(exportName) : module[exportName])
  return {}
}

/** Finds where the file's exported objects keep a copy of the function, as in `export const parsers = {chat: parse}`. */
async function copies() {
  const found = []
  for (const [exportName, table] of Object.entries(module)) {
    if (typeof table !== 'object' || table === null) continue
    for (const [key, { value, writable }] of Object.entries(Object.getOwnPropertyDescriptors(table))) {
      if (value === subject() && writable) found.push({ exportName, key })
    }
  }
  return found
}

/** @param {Input} input */
async function probe(input) {
  const record = current.answer = /** @type {Outcome} */ ({ settled: false, chunks: [] })
  const began = elapsed()
  try {
    await calls[input.call](subject(), input, record)
  } catch (error) {
    record.error = describe(error)
  }
  return { ...record, settled: true, waited: elapsed() - began }
}

const handlers = { start, copies, probe }

/**
 * @param {keyof typeof handlers} handler
 * @param {string} json Its argument, which is frozen, as DSH's requests are.
 * @param {Load} load
 */
export function begin(handler, json, load) {
  const call = current = { isDone: false, timers: 0, answer: /** @type {unknown} */ (null) }
  handlers[handler](JSON.parse(json, (_, value) => Object.freeze(value)), load).then((answer) => Object.assign(call, { isDone: true, answer }))
}

/** Returns the answer as JSON, or '' after it has fired a timer. A call that can never end answers with what it has. */
export function whenIdle() {
  try {
    return !current.isDone && current.timers++ < MAX_TIMERS && fireNextTimer() ? '' : JSON.stringify(current.answer)
  } catch (error) {
    // A timer has thrown, which would end DSH, or the record cannot be put in JSON.
    return JSON.stringify({ settled: true, error: describe(error) })
  }
}
