/**
 * The text of a message as the edit dialog shows it. The host compares with the same, to tell that it was left alone.
 * @param {import('./protocol.js').ContentBlock[]} content
 */
export const textOf = (content) => content.flatMap(({ type, text }) => (type === 'text' ? text : [])).join('\n')
