// Runs one file of cases, in Node or in the sandbox, and returns what each of its exported functions did.

// The first code is the sandbox's own, and the second is Node 20's name for a later one.
const SAME_CODES = { ERR_SYNTAX: undefined, ERR_IMPORT_ASSERTION_TYPE_MISSING: 'ERR_IMPORT_ATTRIBUTE_MISSING' }

/** Errors are compared by name and code, since engines word their messages differently. */
function comparable(_key, value) {
  if (value instanceof Error) return { error: value.name, code: value.code in SAME_CODES ? SAME_CODES[value.code] : value.code }
  if (value instanceof Map || value instanceof Set || value instanceof Uint8Array) return [...value]
  const isLostInJSON = value === undefined || typeof value === 'bigint' || Number.isNaN(value)
  return isLostInJSON ? `${typeof value} ${value}` : value
}

/** Cases use this to record an error and go on. */
globalThis.attempt = async (action) => {
  try {
    return await action()
  } catch (error) {
    return { threw: error }
  }
}

/** Cases use this to record what each of several calls gives or throws. */
globalThis.each = async (items, action = (item) => item()) => {
  const results = []
  for (const item of items) results.push(await globalThis.attempt(() => action(item)))
  return results
}

export async function runCases(file, load) {
  const outcomes = {}
  for (const [name, run] of Object.entries(await load(file))) {
    globalThis.log = []
    const result = await globalThis.attempt(run)
    if (result?.threw) throw new Error(`${name}: ${result.threw.stack}`)
    outcomes[name] = JSON.stringify({ result, log: globalThis.log }, comparable)
  }
  return outcomes
}
