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
  ctx.logger.warn('%s', oneLine(message))
  printWarning(message)
}

/**
 * For what a user need not see.
 * @param {import('../compat.js').Context} ctx
 * @param {string} message
 */
export const note = (ctx, message) => ctx.logger.info('%s', oneLine(message))
