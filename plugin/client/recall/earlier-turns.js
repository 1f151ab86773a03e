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
 * @param {number} from
 */
export function useEarlierTurns(ctx, props, rows, from) {
  const hasMore = props.useSession((/** @type {any} */ session) => session.hasMore)
  const isLoading = props.useSession((/** @type {any} */ session) => session.loadingOlder)
  const firstSeq = rows[0]?.anchorSeq ?? from
  const [done, setDone] = useState({ firstSeq, loads: 0 })
  const [isAsking, setAsking] = useState(false)

  const fruitlessLoads = done.firstSeq === firstSeq ? done.loads : 0
  const hasKeptTurn = rows.some(({ kind, anchorSeq }) => kind === 'user' && anchorSeq < from)
  const needsMore = Boolean(hasMore) && !hasKeptTurn && fruitlessLoads < MOST_FRUITLESS_LOADS && isSupported(ctx, 'recall-earlier-turns')

  useEffect(() => {
    if (!needsMore || isLoading || isAsking) return
    setAsking(true)
    const finish = () => {
      setDone({ firstSeq, loads: fruitlessLoads + 1 })
      setAsking(false)
    }
    loadEarlier(ctx, props.sessionId, Math.max(0, Math.min(from, Math.floor(firstSeq)) - 1)).then(finish, finish)
  }, [needsMore, isLoading, isAsking])

  return needsMore
}
