/**
 * The text of a message as the edit dialog shows it. The host compares with the same, to tell that it was left alone.
 * @param {import('./edit.js').Block[]} content
 */
export const textOf = (content) => content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n')
