// Sends an edit, and finds out what became of one whose answer was lost. Whether a save may still take effect is kept in one place,
// the draft's `attempt`, which every dialog and every tab goes by. A draft is dropped only once DSH says that it is in its log.
import { randomId, versionOf } from './drafts.js'
import { promptOf } from './prompt.js'

/**
 * @import { Ask, Problem } from '../recall/service.js'
 * @import { Attempt, Draft, Drafts, Place } from './drafts.js'
 *
 * With `concluded` the edit took effect, and its draft and dialog have been dealt with. With `withdrawn` it never will.
 * @typedef {{state?: 'concluded' | 'withdrawn' | 'pending', problem?: Problem}} Result
 */

/**
 * @param {object} parts
 * @param {import('../../compat.js').Context} parts.ctx
 * @param {Ask} parts.ask
 * @param {Drafts} parts.drafts
 * @param {import('../recall/open-dialog.js').DialogStore} parts.dialog
 */
export function createSaver({ ctx, ask, drafts, dialog }) {
  /** The ids of the saves that this page is still making. */
  const underWay = new Set()

  /**
   * The draft, as long as this is its attempt.
   * @type {(place: Place, attempt: Attempt) => Draft | undefined}
   */
  function draftWith(place, { requestId }) {
    const draft = drafts.get(place)
    return draft?.attempt?.requestId === requestId ? draft : undefined
  }

  /** @type {(place: Place, attempt: Attempt, next: Attempt | undefined) => void} */
  function replaceAttempt(place, attempt, next) {
    const draft = draftWith(place, attempt)
    if (draft) drafts.set(place, { ...draft, attempt: next })
  }

  /**
   * Acts on an outcome other than `none`.
   * @type {(place: Place, attempt: Attempt, outcome: Record<string, any>) => Result}
   */
  function conclude(place, attempt, outcome) {
    const { state } = outcome
    if (state === 'queued') {
      if (!attempt.isQueued) replaceAttempt(place, attempt, { ...attempt, isQueued: true })
      return { state: 'pending' }
    }
    const draft = draftWith(place, attempt)
    if (!draft) return { state: 'concluded' }

    const open = dialog.isEditing(place) && dialog.get()
    if (state === 'sent' && versionOf(draft) === attempt.version) {
      const answerWasLost = !underWay.has(attempt.requestId) && !attempt.isQueued
      drafts.discard(place)
      if (open && answerWasLost) dialog.set({ ...open, news: 'editWorked' })
      else if (open) dialog.close({ isDone: true })
      return { state: 'concluded' }
    }
    // What was typed since becomes a draft of the new message, and an edit that was not sent waits at its marker.
    const [seq, messageId] = state === 'sent' ? [outcome.messageSeq, outcome.messageId] : [outcome.seq, outcome.markerId]
    drafts.set({ ...place, messageId }, { ...draft, attempt: undefined, origin: state === 'sent' ? 'laterChanges' : 'unsent' })
    if (messageId !== place.messageId) drafts.discard(place)
    if (open) dialog.set({ ...open, seq, messageId })
    return { state: 'concluded' }
  }

  /**
   * Asks what became of a draft's attempt. A request may be held up anywhere, so one that has had no effect is over only if it is withdrawn.
   * @param {Place} place
   * @param {{withdraw: boolean, signal?: AbortSignal}} options
   * @returns {Promise<Result>}
   */
  async function settle(place, { withdraw, signal }) {
    const attempt = drafts.get(place)?.attempt
    if (!attempt) return {}
    const { problem, ...outcome } = await ask({ action: 'outcome', sessionId: place.sessionId, requestId: attempt.requestId, withdraw }, signal)
    if (problem) return { state: 'pending', problem }
    if (outcome.state !== 'none') return conclude(place, attempt, outcome)
    if (withdraw) replaceAttempt(place, attempt, undefined)
    return { state: withdraw ? 'withdrawn' : 'pending' }
  }

  /**
   * Sends `draft` in place of the turns that the user has confirmed, unless an earlier attempt has done so already.
   * @param {Place} place
   * @param {Draft} draft
   * @param {{terms: object} & import('./prompt.js').Sending} sending
   * @returns {Promise<Problem | undefined>}
   */
  async function save(place, draft, { terms, ...sending }) {
    const { signal } = sending
    drafts.set(place, draft)
    const earlier = await settle(place, { withdraw: true, signal })
    const latest = drafts.get(place)
    if (!latest || earlier.state === 'concluded' || earlier.state === 'pending') return earlier.problem

    const attempt = { requestId: randomId(), version: versionOf(draft) }
    const { requestId } = attempt
    drafts.set(place, { ...latest, attempt })
    underWay.add(requestId)
    const prompt = await promptOf(ctx, place.sessionId, draft, sending)
    // It may have been withdrawn while its files were uploaded.
    if (!draftWith(place, attempt)) prompt.problem ??= { code: 'notSaved' }
    const request = { action: 'edit', sessionId: place.sessionId, ...terms, ...prompt.fields, requestId }
    const { problem, ...outcome } = prompt.problem ? prompt : await ask(request, signal)
    if (!problem) conclude(place, attempt, outcome)
    else if (!problem.callFailed) replaceAttempt(place, attempt, undefined)
    underWay.delete(requestId)
    return problem
  }

  return { save, settle, isUnderWay: (/** @type {Attempt} */ { requestId }) => underWay.has(requestId) }
}
