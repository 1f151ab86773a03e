// Controls, line separators and bidirectional overrides. Ranges, since \p{…} would load Unicode tables at every boot.
const UNPRINTABLE = /[^ -~\xa0-\u2027\u202f-\u2065\u206a-\uffff]+/g

/**
 * Paths and other programs' output must not start a line of their own, or send escapes to a terminal.
 * @param {string} text
 */
export const oneLine = (text) => text.replace(UNPRINTABLE, ' ')

/**
 * The console, unlike process.stderr, survives a closed pipe.
 * @param {string} message
 */
export const printWarning = (message) => console.error('%s', `[channel-guard] ${oneLine(message)}`)

/**
 * DSH's logger only fills a buffer, so what a user must see also goes to stderr.
 * @param {import('../compat.js').Context} ctx
 * @param {string} message
 */
export function warn(ctx, message) {
  printWarning(message)
  log(ctx, 'warn', message)
}

/**
 * For what a user need not see.
 * @param {import('../compat.js').Context} ctx
 * @param {string} message
 */
export const note = (ctx, message) => log(ctx, 'info', message)

/** @type {(ctx: import('../compat.js').Context, level: 'info' | 'warn', message: string) => void} */
function log(ctx, level, message) {
  try {
    ctx.logger[level]('%s', oneLine(message))
  } catch {
    // Failures end up here, so this must not fail in its turn, whatever has become of the context.
  }
}

/**
 * Runs work that nobody waits for, or that one of DSH's events starts. An unhandled rejection would end DSH, and a throw
 * from a listener would fail whatever DSH was doing, so a failure becomes a warning. The work begins at once.
 * @param {import('../compat.js').Context} ctx
 * @param {string} consequence What a failure costs the user, as a sentence with no full stop.
 * @param {() => unknown} work
 * @returns {Promise<void>} Never rejects.
 */
export async function safely(ctx, consequence, work) {
  try {
    await work()
  } catch (error) {
    warn(ctx, `${consequence}: ${error}`)
  }
}
