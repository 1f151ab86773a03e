// Takes recalled turns off the rail beside the chat. For the turns that it has not drawn, the rail reads DSH's outline of the whole log.
import { RECALLS } from '../../recall/placeholder.js'

/**
 * @import { Context } from '../../compat.js'
 * @import { Recalled } from '../../recall/projection.js'
 * @typedef {{seq: number, prompt: string, response: string}} Turn An entry of the outline. `seq` is where the turn starts.
 */

export const OUTLINE = 'turnOutline'

/** @type {(outline: Turn[], recalls: Recalled[]) => Turn[]} */
function keptTurns(outline, recalls) {
  return outline.flatMap((turn, at) => {
    if (recalls.some(({ start, seq }) => turn.seq >= start && turn.seq < seq)) return []
    const followsRecall = recalls.some(({ seq }) => seq > outline[at - 1]?.seq && seq < turn.seq)
    if (followsRecall && !turn.prompt && !turn.response) return []
    // The answer of a turn went with the steering message that was recalled from it.
    const isCutShort = recalls.some(({ start }) => start > turn.seq && start < (outline[at + 1]?.seq ?? Infinity))
    return isCutShort ? { ...turn, response: '' } : turn
  })
}

/**
 * The outline without recalled turns, as a store like DSH's own.
 * @type {(outline: any, view: any) => object}
 */
function keptOutline(outline, view) {
  /** @type {{all?: Turn[], recalls?: Recalled[], kept?: Turn[]}} */
  let last = {}
  return {
    getSnapshot() {
      const [all, recalls] = [outline.getSnapshot(), view.getSnapshot()?.recalls]
      if (all !== last.all || recalls !== last.recalls) last = { all, recalls, kept: all && recalls?.length ? keptTurns(all, recalls) : all }
      return last.kept
    },
    /** @param {() => void} listener */
    subscribe(listener) {
      const stops = [outline.subscribe(listener), view.subscribe(listener)]
      return () => stops.forEach((stop) => stop())
    },
  }
}

/**
 * DSH asks each provider about a session before it draws it, which is the moment to stand in for that session's outline.
 * @type {(ctx: Context, report: import('./hidden-rows.js').Report) => void}
 */
export function filterTurnRail(ctx, report) {
  const filtered = new WeakSet()
  ctx.uiSession.provide({
    resolve(/** @type {any} */ { ctx: sessionCtx, session: { projections } }) {
      const outline = projections?.faceOf?.(OUTLINE)
      const canStandIn = Object.hasOwn(outline ?? {}, 'getSnapshot')
      if (!canStandIn) report('an outline of turns that can be filtered')
      if (!canStandIn || filtered.has(outline)) return {}
      filtered.add(outline)
      // DSH keeps one store for each projection of a session, so its methods are replaced until the plugin or the session goes.
      const original = { ...outline }
      const restore = ctx.effect(() => {
        Object.assign(outline, keptOutline(original, projections.faceOf(RECALLS)))
        return () => {
          filtered.delete(outline)
          Object.assign(outline, original)
        }
      })
      sessionCtx.effect(() => restore)
      return {}
    },
  })
}
