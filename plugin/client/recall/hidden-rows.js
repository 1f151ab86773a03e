// Takes recalled rows out of the chat. DSH goes on making them, so they are marked as hidden on their way into its view of the chat.
// DSH then neither draws them nor counts them, as for a hidden row of its own.
import { wrapMethod } from '../../recall/wrap-method.js'
import { follow } from '../compat.js'

/**
 * @import { Context } from '../../compat.js'
 * @typedef {(need: string) => void} Report Says what DSH lacks.
 * @typedef {{key: string, kind: string, anchorSeq: number, visibility: string, data?: any, location?: {turn?: {turn: number}}}} Row
 */

/** The kind of row that stands where recalled turns were. It hides the rows from the event `data.from` up to its own, `data.to`. */
export const MARKER = 'channel-guard-recall'

/** The kinds of row in which the user or the model says something. */
const SPOKEN = new Set(['user', 'steering', 'turn-trigger', 'assistant-step'])

/** The kinds of row that a turn has even if nothing happened in it. */
const TURN_FRAME = new Set(['turn-process', 'turn-tail'])

/** @param {Row} row */
const isCompaction = ({ kind }) => kind === 'compaction' || kind === 'manual-compaction'

/** @param {Row} row A row outside every turn has none. */
const turnOf = (row) => row.location?.turn?.turn ?? NaN

/**
 * The keys of the rows that the markers among them hide.
 * @param {Row[]} rows
 */
function recalledKeys(rows) {
  const ranges = rows.filter(({ kind }) => kind === MARKER).map(({ data }) => data)
  const inRange = new Set(rows.filter(({ anchorSeq }) => ranges.some(({ from, to }) => anchorSeq >= from && anchorSeq < to)))
  const turnsWith = (/** @type {(row: Row) => boolean} */ matches) => new Set(rows.filter(matches).map(turnOf).filter(Number.isInteger))
  const touched = turnsWith((row) => inRange.has(row))
  const goingOn = turnsWith((row) => SPOKEN.has(row.kind) && !inRange.has(row))
  const eventful = turnsWith((row) => !TURN_FRAME.has(row.kind))

  // A turn goes whole, with what led into it. If a steering message was recalled from the middle of it, its beginning stays, but not
  // its frame, which would fold that away.
  const isInRecalledTurn = (/** @type {Row} */ row) => touched.has(turnOf(row)) && (!goingOn.has(turnOf(row)) || TURN_FRAME.has(row.kind))
  // A recall, unless it is part of an edit, is followed by a turn in which nothing happens.
  const isInEmptyTurn = (/** @type {Row} */ row) => touched.has(turnOf(row) - 1) && !eventful.has(turnOf(row))
  // A compaction sums up what came before the recalled message, so the model still sees it.
  return new Set(rows.filter((row) => !isCompaction(row) && (inRange.has(row) || isInRecalledTurn(row) || isInEmptyTurn(row))).map(({ key }) => key))
}

/**
 * Makes one chat's builder hide recalled rows. DSH gives it all rows with `replace`, and the changed ones with `apply`.
 * @param {{replace: (input: any) => unknown, apply: (input: any) => unknown}} builder
 * @param {Report} report
 */
function hidingRecalledRows(builder, report) {
  /** @type {Map<string, Row>} The rows as DSH made them. */
  let rows = new Map()
  /** @type {Set<string>} */
  let hidden = new Set()
  const shown = (/** @type {Row} */ row) => (hidden.has(row.key) ? { ...row, visibility: 'hidden' } : row)

  /** @type {(method: 'replace' | 'apply', hide: (input: any) => object) => void} The chat must be built even if its rows have changed in form. */
  function wrap(method, hide) {
    const original = builder[method]
    builder[method] = (input) => {
      let marked = input
      try {
        marked = hide(input)
      } catch (error) {
        report(`rows of the chat that can be hidden (${error})`)
      }
      return original.call(builder, marked)
    }
  }

  wrap('replace', (/** @type {{nodes: Row[]}} */ input) => {
    rows = new Map(input.nodes.map((row) => [row.key, row]))
    hidden = recalledKeys(input.nodes)
    return { ...input, nodes: input.nodes.map(shown) }
  })

  wrap('apply', (/** @type {{upserts: Row[]}} */ input) => {
    const { upserts } = input
    const hasMoved = (/** @type {Row} */ row, old = rows.get(row.key)) => old?.anchorSeq !== row.anchorSeq || !Object.is(turnOf(old), turnOf(row))
    // A streamed token changes only the content of its row, and costs no more than this.
    const mayChange = upserts.some((row) => row.kind === MARKER || (hidden.size > 0 && hasMoved(row)))
    for (const row of upserts) rows.set(row.key, row)
    if (!mayChange) return hidden.size > 0 ? { ...input, upserts: upserts.map(shown) } : input

    const before = hidden
    const all = [...rows.values()]
    hidden = recalledKeys(all)
    const changed = new Set([...upserts, ...all.filter(({ key }) => before.has(key) !== hidden.has(key))])
    return { ...input, upserts: [...changed].map(shown) }
  })
  return builder
}

/** @param {{entries: () => any[]}} views DSH's registry. */
export const chatViews = (views) => views.entries().filter(({ target }) => target === 'chat')

/**
 * DSH builds every chat anew when a kind of row is added or removed, as the marker is at the same moment.
 * @type {(ctx: Context, report: Report) => void}
 */
export function hideRecalledRows(ctx, report) {
  const { views } = ctx.uiConversation
  const wrap = (/** @type {object} */ view) => wrapMethod(view, 'create', (create) => hidingRecalledRows(create.call(view), report))
  ctx.effect(() => follow((onChange) => views.subscribe(onChange), () => chatViews(views), wrap))
}
