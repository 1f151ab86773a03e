// Closes the side panels that show a plan or a diff of a recalled turn. DSH keeps them open, even through a reload.
import { useEffect } from 'react'

/**
 * A hook. `view` is there once the session is open.
 * @type {(ctx: import('../../compat.js').Context, sessionId: string, view: import('../../recall/projection.js').View | undefined) => void}
 */
export function useClosingOfPanels(ctx, sessionId, view) {
  const { recalls = [], plans = {} } = view ?? {}
  useEffect(() => {
    if (recalls.length === 0) return
    const sidebar = ctx.get('sidebarRight')
    for (const { id, contentId } of sidebar?.tabsIn?.(sessionId) ?? []) {
      const [, kind, owner, name] = /^dsh-resource:\/\/(plan|changes-review\/session)\/([^/]+)\/([^/]+)/.exec(contentId) ?? []
      if (owner !== encodeURIComponent(sessionId)) continue
      const shownSeq = kind === 'plan' ? plans[decodeURIComponent(name)] : Number(name)
      if (recalls.some(({ start, seq }) => shownSeq >= start && shownSeq < seq)) sidebar.closeIn?.(sessionId, id)
    }
  }, [sessionId, recalls.at(-1)?.seq])
}
