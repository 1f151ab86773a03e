// The row that stands where recalled turns were. It comes from the log, so it is the same in every tab and after a restart.
import { createElement as h, useEffect, useRef } from 'react'
import { RECALLS, isPlaceholder } from '../../recall/placeholder.js'
import { defineRow, onCrash } from '../compat.js'
import { isSupported } from '../features.js'
import { icon } from '../icon.js'
import { MARKER } from './hidden-rows.js'
import { OpenCopy } from './open-copy.js'
import { OUTLINE } from './turn-rail.js'

/**
 * @import { Context } from '../../compat.js'
 * @import { Recalled, View } from '../../recall/projection.js'
 * @import { Recall } from './service.js'
 */

/** @type {import('../compat.js').RowKind} */
const MARKER_ROW = {
  kind: MARKER,
  on: 'user/message',
  id: (event) => isPlaceholder(event) && event.data.id,
  view: ({ seq, time, surfaceOp }) => ({ anchorSeq: seq, data: { from: surfaceOp.startSeq, to: seq, time } }),
}

/** @type {(ctx: Context, recall: Recall, report: import('./hidden-rows.js').Report) => void} */
export function addMarker(ctx, recall, report) {
  const Row = (/** @type {any} */ row) => h(Marker, { recall, row })
  defineRow(ctx, MARKER_ROW, Row)
  onCrash(ctx, (component, error) => component === Row && report(`a way to draw the marker (${error})`))
}

/** @param {{recall: Recall, row: any}} props */
function Marker({ recall, row }) {
  const { ctx, t } = recall
  const { from, to: seq, time } = row.node.data
  /** @type {Recalled | undefined} */
  const recalled = row.useProjection(RECALLS, (/** @type {View | undefined} */ view) => view?.recalls.find((it) => it.seq === seq))
  const start = recalled?.start ?? from
  const isAvailable = recall.useAvailable()
  useEarlierTurn(ctx, row, start)

  return h('div', { className: 'dcg-recalled' },
    h('div', { className: 'dcg-marker' },
      h('div', null,
        h('span', { title: t('markerHint') }, icon('Recall'), wordMarker(t, recalled?.turns.length, wordTime(ctx, time))),
        isAvailable && canFork(ctx, row.sessionId) && h(OpenCopy, { recall, sessionId: row.sessionId, seq }))))
}

/** @type {(ctx: Context, sessionId: string) => boolean} A subagent's session is its parent's to change. */
export const isSubagent = (ctx, sessionId) => Boolean(ctx.get('sessions')?.binding?.(sessionId)?.session.getSnapshot?.().subagent)

/** @type {(ctx: Context, sessionId: string) => boolean} */
const canFork = (ctx, sessionId) => isSupported(ctx, 'recall-open-copy') && !isSubagent(ctx, sessionId)

/**
 * DSH loads a session a page at a time, from its end, and counts recalled messages like any other. After a long recall its pages would
 * hold nothing to see, so a marker at the top of the chat loads on to the last turn before `start`. If that fails, "Load earlier" is left.
 * @type {(ctx: Context, row: any, start: number) => void}
 */
function useEarlierTurn(ctx, row, start) {
  const isAtTop = row.useChat((/** @type {any} */ { order }) => order[0] === row.node.key)
  // DSH ignores the request at any other time.
  const canLoad = row.useSession((/** @type {any} */ session) => session.openState === 'open' && session.hasMore && !session.loadingOlder)
  const target = row.useProjection(OUTLINE, (/** @type {{seq: number}[] | undefined} */ turns) => turns && (turns.findLast(({ seq }) => seq < start)?.seq ?? 0))
  // A load that fails leaves the same first event, and is not made again until the user has loaded more.
  const triedFrom = useRef(-1)
  useEffect(() => {
    if (!isAtTop || !canLoad || target === undefined || !isSupported(ctx, 'recall-earlier-turns')) return
    const { session, eventSource } = ctx.get('sessions').binding(row.sessionId)
    const firstSeq = eventSource?.getSnapshot().entries[0]?.event.seq
    if (triedFrom.current !== firstSeq) session.loadThrough(target)
    triedFrom.current = firstSeq
  }, [isAtTop, canLoad, target])
}

/**
 * The count is the host's, and comes a moment after the marker.
 * @type {(t: import('./strings.js').Translate, count: number | undefined, when: string) => string}
 */
function wordMarker(t, count, when) {
  if (!count) return t('marker', { when })
  return t(count === 1 ? 'markerOfOne' : 'markerOfMany', { count, when })
}

/** @type {(ctx: Context, time: number) => string} */
function wordTime(ctx, time) {
  const date = new Date(time)
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric'
  return date.toLocaleString(ctx.locale.getSnapshot?.().active, { year, month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' })
}
