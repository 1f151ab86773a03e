// Reads the text of a message. The host half and the web client both use it.

/**
 * The text as the edit dialog shows it.
 * @param {import('./protocol.js').ContentBlock[]} content
 */
export const textOf = (content) => content.flatMap(({ type, text }) => (type === 'text' ? text : [])).join('\n')

/**
 * The name after a leading slash, if there is one, and whether anything follows it.
 * @param {string} text
 */
export function asCommand(text) {
  const [, name, words] = /^\/(\S+)(.*)$/s.exec(text.trim()) ?? []
  return { name, hasWords: Boolean(words) }
}

/**
 * The composer sends the line as text if words follow a command that takes none.
 * @type {(command: {input?: object} | undefined, hasWords: boolean) => boolean}
 */
export const wouldRun = (command, hasWords) => Boolean(command && (!hasWords || command.input !== undefined))
