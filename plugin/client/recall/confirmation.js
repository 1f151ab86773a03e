// The two steps that a recall and an edit share: ask the host what would happen, then have it done on those terms.
import { useEffect, useState, useSyncExternalStore } from 'react'
import { useTask } from './task.js'

/**
 * @import { Preview } from '../../recall/protocol.js'
 * @import { Problem, Recall } from './service.js'
 * @typedef {{revision: string, keepRunning: boolean}} Terms What the user has agreed to, as fields of the request.
 */

/** The refusals of a preview that asking again cannot change. */
const FINAL = new Set(['recalled', 'compacted', 'format', 'unsupported'])

/**
 * A hook. It gives the preview once the host has, and the dialog's button to confirm with.
 * @param {Recall} recall
 * @param {{sessionId: string, seq: number}} message
 * @param {object} action
 * @param {string} action.label
 * @param {import('./task.js').Activity} action.activity
 * @param {(terms: Terms, signal: AbortSignal) => Promise<Problem | undefined>} action.send
 */
export function useConfirmation({ ctx, t, ask }, { sessionId, seq }, { label, activity, send }) {
  const task = useTask()
  const [preview, setPreview] = useState(/** @type {Preview | undefined} */ (undefined))
  const [keepRunning, setKeepRunning] = useState(false)
  const lastSeenSeq = useLastSeenSeq(ctx, sessionId)

  const loadPreview = () => task.run('counting', async (signal) => {
    const { problem, ...fresh } = await ask({ action: 'preview', sessionId, seq }, signal)
    if (!problem) setPreview(/** @type {Preview} */ (fresh))
    return problem
  })
  useEffect(() => void loadPreview(), [])

  /** @param {Preview} agreed */
  const submit = ({ revision }) => task.run(activity, async (signal) => {
    const problem = await send({ revision, keepRunning }, signal)
    // A question or an approval takes the place of the composer, and of its Stop button.
    if (problem?.code === 'busy' && ctx.get('uiSession')?.sessionStatus?.getSnapshot().get(sessionId)?.pendingInteraction) return { code: 'awaitsAnswer' }
    // The user must confirm the conversation as it has become.
    if (problem?.code === 'changed') setPreview(problem.preview)
    if (!problem?.callFailed) return problem
    return { ...problem, code: problem.code === 'unreachable' ? 'answerLost' : problem.code, isInDoubt: true }
  })

  const isInDoubt = Boolean(task.problem?.isInDoubt)
  const previewFailed = !preview && task.problem !== undefined && !FINAL.has(task.problem.code)
  const isRetry = Boolean(task.isSlow) || isInDoubt || previewFailed
  return {
    task,
    preview,
    /** The props of `Consequences`. */
    consequences: { t, preview, isBehind: (preview?.last?.seq ?? -1) > lastSeenSeq, keepRunning, setKeepRunning },
    isInDoubt,
    /** A request has left and cannot be called back, so the dialog must not offer to cancel it. */
    mayTakeEffect: task.activity === activity || isInDoubt,
    confirm: {
      label: isRetry ? t('tryAgain') : label,
      disabled: task.isBusy || (!preview && !isRetry),
      onPress: () => void (preview ? submit(preview) : loadPreview()),
    },
  }
}

/**
 * A hook that gives the last event that this page has of a session. A page whose socket is down can still make requests.
 * @type {(ctx: import('../../compat.js').Context, sessionId: string) => number}
 */
function useLastSeenSeq(ctx, sessionId) {
  const feed = ctx.get('sessions')?.binding?.(sessionId)?.eventSource
  return useSyncExternalStore((listener) => feed?.subscribe(listener) ?? (() => {}), () => feed?.getSnapshot().entries.at(-1)?.event.seq ?? Infinity)
}
