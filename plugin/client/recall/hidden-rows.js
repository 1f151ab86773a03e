// Which of the chat's rows a recall hides. DSH keeps showing what was shadowed, so a style sheet takes it off the page.

/** @typedef {{key: string, kind: string, anchorSeq: number, location?: {turn?: {turn: number}}}} Row */

// A compaction sums up what came before the recalled message, so it still holds.
const STAYS = new Set(['compaction', 'manual-compaction'])
const SPOKEN = new Set(['user', 'steering', 'turn-trigger', 'assistant-step'])

/** @param {string} text */
const quoted = (text) => `"${text.replace(/[^\w:-]/gu, (character) => `\\${character.codePointAt(0)?.toString(16)} `)}"`

/**
 * Selectors for the rows from `from` up to the marker at `to`.
 * @param {Row[]} rows The rows that are loaded.
 * @param {{from: number, to: number}} range
 */
export function hiddenRows(rows, { from, to }) {
  /** @param {Row} row */
  const turnOf = (row) => row.location?.turn?.turn
  /** @param {Row} row */
  const inRange = (row) => row.anchorSeq >= from && row.anchorSeq < to

  // A turn goes whole, with the context that led into it, unless a steering message was recalled from its middle.
  const whole = new Set(rows.filter(inRange).map(turnOf))
  for (const row of rows) if (row.anchorSeq < from && SPOKEN.has(row.kind)) whole.delete(turnOf(row))
  whole.delete(undefined)

  const selectors = [...whole].map((turn) => `[data-chat-turn="${turn}"]`)
  for (const row of rows) {
    const inWholeTurn = whole.has(turnOf(row))
    if (STAYS.has(row.kind) || !(inWholeTurn || inRange(row))) continue
    selectors.push(`[data-chat-flow-key=${quoted(row.key)}]`)
    // Current hosts key a row's reasoning part, and a group of rows, by a JSON list that holds the row's key.
    if (!inWholeTurn) selectors.push(`[data-chat-flow-key*=${quoted(JSON.stringify(row.key))}]`)
  }
  return selectors
}
