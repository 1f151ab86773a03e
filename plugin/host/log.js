/**
 * Paths and other programs' output must not start a line of their own, or send escapes to a terminal.
 * @param {string} text
 */
export const oneLine = (text) => text.replace(/\s*[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+\s*/gu, ' ')

/**
 * The console, unlike process.stderr, survives a closed pipe.
 * @param {string} message
 */
export const printWarning = (message) => console.error('%s', `[channel-guard] ${oneLine(message)}`)
