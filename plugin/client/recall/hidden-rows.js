// Which of the chat's rows a recall hides.

/** @typedef {{key: string, kind: string, anchorSeq: number, data?: any, location?: {turn?: {turn: number}}}} Row */

/** @param {Row} row */
export const isCompaction = ({ kind }) => kind === 'compaction' || kind === 'manual-compaction'

/** The kinds of row in which the user or the model says something. */
const SPOKEN = new Set(['user', 'steering', 'turn-trigger', 'assistant-step'])

/** The kinds of row that a turn has even if nothing happened in it. */
const TURN_FRAME = new Set(['turn-process', 'turn-tail'])

/** @param {Row} row */
const turnOf = (row) => row.location?.turn?.turn

/**
 * A recall, unless it is part of an edit, is followed by a turn in which nothing is said.
 * @type {(rows: Row[], markerSeq: number) => number | undefined}
 */
function emptyTurnAfter(rows, markerSeq) {
  const first = rows.find((row) => row.anchorSeq > markerSeq && turnOf(row) !== undefined)
  if (!first) return undefined
  return rows.every((row) => turnOf(row) !== turnOf(first) || TURN_FRAME.has(row.kind)) ? turnOf(first) : undefined
}

/**
 * A CSS string, with every character escaped that could end it.
 * @param {string} text
 */
const quoted = (text) => `"${text.replace(/[^\w:-]/gu, (character) => `\\${character.codePointAt(0)?.toString(16)} `)}"`

/**
 * The rows from `from` up to the marker at `to`. Current hosts add rows to the page at any time, so `selectors` match
 * them wherever they appear. Early hosts do not say which turn a row is of, and `keys` names the rows of those turns.
 * @param {Row[]} rows The rows that are loaded.
 * @param {{from: number, to: number}} range
 */
export function hiddenRows(rows, { from, to }) {
  /** @param {Row} row */
  const inRange = (row) => row.anchorSeq >= from && row.anchorSeq < to

  // A turn is hidden whole, with the context that led into it. The exception is a turn in which something was said before
  // the range begins, which happens when a steering message is recalled from the middle of it.
  const wholeTurns = new Set(rows.filter(inRange).map(turnOf))
  for (const row of rows) if (row.anchorSeq < from && SPOKEN.has(row.kind)) wholeTurns.delete(turnOf(row))
  wholeTurns.add(emptyTurnAfter(rows, to))
  wholeTurns.delete(undefined)

  const selectors = [...wholeTurns].map((turn) => `[data-chat-turn="${turn}"]`)
  /** @type {Set<string>} */
  const keys = new Set()
  // A compaction sums up what came before the recalled message, so the model still sees it.
  for (const row of rows.filter((it) => !isCompaction(it))) {
    if (wholeTurns.has(turnOf(row))) keys.add(row.key)
    // Current hosts key a row's reasoning part, and a group of rows, by a JSON list that holds the row's key.
    else if (inRange(row)) selectors.push(`[data-chat-flow-key=${quoted(row.key)}]`, `[data-chat-flow-key*=${quoted(JSON.stringify(row.key))}]`)
  }
  return { selectors, keys }
}
