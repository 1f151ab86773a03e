// The row that stands where recalled turns were. It comes from the log, so it is the same in every tab and after a restart.
import { createElement as h, useEffect, useLayoutEffect } from 'react'
import { isPlaceholder } from '../../recall/placeholder.js'
import { CHAT_ROWS, firstShadowed } from '../compat.js'
import { UnsentEdit } from '../edit/offers.js'
import { isSupported, missingReporter } from '../features.js'
import { icon } from '../icon.js'
import { createStore } from '../store.js'
import { Curtain, useRows } from './curtain.js'
import { useEarlierTurns } from './earlier-turns.js'
import { OpenCopy } from './open-copy.js'
import { NAMESPACE } from './strings.js'

/**
 * @import { Context } from '../../compat.js'
 * @import { Recall } from './service.js'
 */

export const MARKER = 'channel-guard-recall'

/**
 * A marker hides the rows from the event `from` up to its own event, `to`. `nodes` counts the messages among them.
 * @param {import('../../compat.js').SessionEvent} event
 */
const markerData = (event) => ({ from: firstShadowed(event), to: event.seq, time: event.time, nodes: event.sourceEventSeqs?.length ?? 0 })

/** @type {import('../compat.js').RowKind} */
export const markerRow = {
  kind: MARKER,
  on: 'user/message',
  id: (event) => isPlaceholder(event) && event.data.id,
  view: (event) => ({ anchorSeq: event.seq, data: markerData(event) }),
}

/** The markers that DSH has drawn. */
export const drawnMarkers = createStore(/** @type {{sessionId: string, from: number, to: number}[]} */ ([]))

/** @type {(sessionId: string, seq: number) => boolean} */
export const isBehindMarker = (sessionId, seq) => drawnMarkers.get().some((it) => it.sessionId === sessionId && seq >= it.from && seq < it.to)

/** @type {(ctx: Context, recall: Recall) => void} */
export function addMarker(ctx, recall) {
  const Row = (/** @type {any} */ row) => h(Marker, { recall, row })
  ctx.slots.inject(CHAT_ROWS, () => ctx.slots.register({ name: CHAT_ROWS, key: MARKER, locale: NAMESPACE }, Row))

  const reportCrash = missingReporter('recall-marker')
  ctx.effect(() => ctx.slots.onEntryError?.((/** @type {string} */ _slot, /** @type {any} */ entry, /** @type {unknown} */ error) => {
    if (entry.component === Row) reportCrash(`a way to draw the marker (${error})`)
  }) ?? (() => {}))
}

/** @param {{recall: Recall, row: any}} props */
function Marker({ recall, row }) {
  const { ctx, t, overviews } = recall
  const { sessionId } = row
  const { from, to: seq, time } = row.node.data
  const rows = useRows(row)
  const isLoadingEarlier = useEarlierTurns(ctx, row, rows, row.node.data)
  const isAvailable = recall.useAvailable()
  const facts = overviews.use(sessionId, ({ markers }) => markers.find((marker) => marker.seq === seq))

  useEffect(() => {
    if (isAvailable) overviews.refresh(sessionId)
  }, [isAvailable, sessionId])
  useLayoutEffect(() => {
    const marker = { sessionId, from, to: seq }
    drawnMarkers.set([...drawnMarkers.get(), marker])
    return () => drawnMarkers.set(drawnMarkers.get().filter((other) => other !== marker))
  }, [sessionId, from, seq])

  const when = wordTime(ctx, time)
  return h('div', { className: 'dcg-recalled' },
    h(Curtain, { rows, range: row.node.data }),
    isLoadingEarlier && h('p', { className: 'dcg-status dcg-progress', role: 'status' }, t('loadingEarlier')),
    h('div', { className: 'dcg-marker' },
      h('div', null,
        h('span', { title: t('markerHint') }, icon('recall'), wordMarker(t, facts?.turns, when)),
        isAvailable && isSupported(ctx, 'recall-open-copy') && h(OpenCopy, { recall, sessionId, seq, when }))),
    isAvailable && h(UnsentEdit, { recall, row, from: earliestHidden(rows, row.node.data) }))
}

/**
 * The count is the host's, and is not known while the plugin's recall row is off.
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

/**
 * The first event that a marker stands for. A recall may hide the marker of an earlier one, which may hide another.
 * @type {(rows: import('./hidden-rows.js').Row[], range: {from: number, to: number}) => number}
 */
function earliestHidden(rows, { from, to }) {
  let earliest = from
  for (const { kind, data } of rows.toReversed()) {
    if (kind === MARKER && data.to >= earliest && data.to < to) earliest = Math.min(earliest, data.from)
  }
  return earliest
}
