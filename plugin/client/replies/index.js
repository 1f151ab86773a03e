// Shows what the log knows of a turn and DSH does not draw: an answer that was stored inside a thought, a lost call,
// why a reply stopped, and the best of its failed attempts. It writes nothing and asks the host nothing.
import { createElement as h, useMemo, useSyncExternalStore } from 'react'
import { TURN_FOOTER, define, fillSlot, follow } from '../compat.js'
import { isSupported, reportMissing } from '../features.js'
import { wrapRenderer } from '../wrap-renderer.js'
import { canCorrect, correctReplies, replyDefinitions } from './correct.js'
import { endingsIn, findingsIn } from './findings.js'
import { Notes } from './notes.js'

/** @import { Context, SessionEvent } from '../../compat.js' */

const KIND = 'channel-guard-replies'

/** DSH's footer entries have orders from 0 up. */
const NEXT_TO_THE_REPLY = -10

/** Keeps a turn's replies and failed attempts among DSH's data on that turn. It makes no row. */
const turnReplies = {
  kind: KIND,
  update: () => ({}),
  /** @type {(context: {id: string, matches: {event: SessionEvent}[]}, scope: string) => object | null} */
  buildLocationData: ({ id, matches }, scope) => (scope === 'turn' ? { kind: scope, turn: Number(id), key: KIND, value: matches.map(({ event }) => event) } : null),
}

/** @param {SessionEvent} event */
const ofItsTurn = ({ data }) => ({ id: String(data.turn), role: 'update' })

const MATCHERS = {
  'assistant/message': (/** @type {SessionEvent} */ event) => (event.surfaceOp === 'append' ? ofItsTurn(event) : null),
  'assistant/attempt': ofItsTurn,
}

/** @type {(turn: any) => SessionEvent[] | undefined} */
function useReplies(turn) {
  const { subscribe, getSnapshot } = turn.data.source(KIND)
  return useSyncExternalStore(subscribe, getSnapshot)
}

/** @param {Context} ctx */
export function addReplies(ctx) {
  const corrected = new WeakSet()
  const report = (/** @type {string} */ need) => reportMissing('recovered', need)
  /** @param {object} definition One that cannot be corrected is left alone, and features.js reports it. */
  const correct = (definition) => (canCorrect(definition) ? correctReplies(definition, corrected, report) : undefined)

  /** @param {{turn: unknown, t: import('./strings.js').Translate}} props */
  function Footer({ turn, t }) {
    const events = useReplies(turn)
    const findings = useMemo(() => events && findingsIn(events, corrected), [events])
    return findings ? h(Notes, { ...findings, t }) : null
  }

  // Adding or removing a definition makes DSH build every open chat anew, so what is on show follows at once.
  define(ctx, turnReplies, MATCHERS)
  const definitions = ctx.uiConversation.events
  ctx.effect(() => follow((onChange) => definitions.subscribe(onChange), () => replyDefinitions(definitions), correct))
  fillSlot(ctx, { name: TURN_FOOTER, id: KIND, order: NEXT_TO_THE_REPLY }, Footer)
  replaceEndingRows(ctx)
}

/**
 * Leaves out DSH's row on how a turn ended where our note says it. For a reply that the patch keeps, DSH would blame the
 * token limit, and for one that failed it would print English.
 * @param {Context} ctx
 */
function replaceEndingRows(ctx) {
  for (const [key, isKept] of Object.entries({ 'turn-max-tokens': true, 'turn-error': false })) {
    /** @param {import('react').ComponentType<any>} Stock */
    const wrap = (Stock) => function UnlessExplained(/** @type {any} */ row) {
      const isExplained = endingsIn(useReplies(row.node.location.turn) ?? []).some((ending) => ending.isKept === isKept)
      return isExplained && isSupported(ctx, 'notes') ? null : h(Stock, row)
    }
    // If it cannot be wrapped, DSH's row stays beside our note, which is no reason to trouble the user.
    wrapRenderer(ctx, key, wrap)
  }
}
