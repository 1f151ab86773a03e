// DSH loads a session a page at a time, from its end, and counts recalled messages like any other. After a long
// recall its pages would hold nothing to see, so the marker loads on until it has a turn that was kept.
import { useEffect, useState } from 'react'
import { loadEarlier } from '../compat.js'
import { isSupported } from '../features.js'

/** A page may bring no row at all, and a failed load looks the same. After this many in a row, "Load earlier" is left. */
const MOST_FRUITLESS_LOADS = 3

/**
 * A hook that loads the history up to a message before `from`, and gives whether it is still at it.
 * @param {import('../../compat.js').Context} ctx
 * @param {any} props DSH's props for the marker's row.
 * @param {import('./hidden-rows.js').Row[]} rows
 * @param {{from: number, nodes: number}} recalled Its first event, and how many messages it took.
 */
export function useEarlierTurns(ctx, props, rows, { from, nodes }) {
  const hasMore = props.useSession((/** @type {any} */ session) => session.hasMore)
  const isLoading = props.useSession((/** @type {any} */ session) => session.loadingOlder)
  const firstSeq = rows[0]?.anchorSeq ?? from
  // How many loads have begun with the same first row. A load that brings rows changes that row, and the count starts again.
  const [tried, setTried] = useState({ firstSeq, loads: 0 })
  const [isAsking, setAsking] = useState(false)

  const fruitlessLoads = tried.firstSeq === firstSeq ? tried.loads : 0
  const hasKeptTurn = rows.some(({ kind, anchorSeq }) => kind === 'user' && anchorSeq < from)
  const needsMore = Boolean(hasMore) && !hasKeptTurn && fruitlessLoads < MOST_FRUITLESS_LOADS && isSupported(ctx, 'recall-earlier-turns')

  useEffect(() => {
    if (!needsMore || isLoading || isAsking) return
    setAsking(true)
    const finish = () => {
      setTried({ firstSeq, loads: fruitlessLoads + 1 })
      setAsking(false)
    }
    // Some rows are anchored between two events, at a fraction.
    const seq = Math.max(0, Math.min(from, Math.floor(firstSeq)) - 1)
    loadEarlier(ctx, props.sessionId, { seq, messages: nodes }).then(finish, finish)
  }, [needsMore, isLoading, isAsking])

  return needsMore
}
