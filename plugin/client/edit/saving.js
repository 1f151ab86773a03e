// Sends an edit, and finds out what became of one whose answer was lost. A draft is dropped only once DSH says that
// the very same message is in its log.
import { randomId, versionOf } from './drafts.js'
import { isRefusal } from '../recall/problems.js'

/**
 * @import { OpenDialog } from '../recall/dialogs.js'
 * @import { Attempt, Draft, Drafts, Place } from './drafts.js'
 * @import { Problem } from '../recall/problems.js'
 *
 * `concluded` means that the edit took effect, and that its draft and dialog have been dealt with. With `queued` the old
 * turns are gone, but the edit is not a message yet.
 * @typedef {{state?: 'concluded' | 'queued', problem?: Problem}} Result
 */

/**
 * A file as the host takes it.
 * @param {File} file
 * @returns {Promise<{data: string, mediaType: string, name: string}>}
 */
export const uploadOf = (file) => new Promise((resolve, reject) => {
  const reader = new FileReader()
  reader.onload = () => resolve({ data: String(reader.result).replace(/^[^,]*,?/, ''), mediaType: file.type, name: file.name })
  reader.onerror = () => reject(new Error(file.name))
  reader.readAsDataURL(file)
})

/**
 * @param {object} parts
 * @param {import('../recall/service.js').Ask} parts.ask
 * @param {Drafts} parts.drafts
 * @param {{get: () => OpenDialog | null, set: (next: OpenDialog | null) => void}} parts.dialog
 * @param {(place: Place) => boolean} parts.isBeingEdited
 */
export function createSaver({ ask, drafts, dialog, isBeingEdited }) {
  /** The requests that this page has sent and still waits for. */
  const awaited = new Set()

  /** @type {(place: Place, change: (attempts: Attempt[]) => Attempt[]) => void} */
  function changeAttempts(place, change) {
    const draft = drafts.get(place)
    if (draft) drafts.set(place, { ...draft, attempts: change(draft.attempts) })
  }

  /**
   * Acts on an outcome other than `none`.
   * @param {Place} place
   * @param {Attempt} attempt
   * @param {Record<string, any>} outcome
   * @param {boolean} wasInDoubt The user was left not knowing whether the attempt had worked.
   * @returns {Result}
   */
  function conclude(place, attempt, outcome, wasInDoubt) {
    if (outcome.state === 'queued') return { state: 'queued' }
    const draft = drafts.get(place)
    if (!draft?.attempts.some(({ requestId }) => requestId === attempt.requestId)) return { state: 'concluded' }

    const open = isBeingEdited(place) && dialog.get()
    const wasSent = outcome.state === 'sent'
    if (wasSent && versionOf(draft) === attempt.version) {
      drafts.discard(place)
      if (open) dialog.set({ ...open, kind: wasInDoubt ? 'editWorked' : 'done' })
      return { state: 'concluded' }
    }
    // What was typed since becomes a draft of the new message, and an edit that was not sent waits at its marker.
    const seq = wasSent ? outcome.messageSeq : outcome.seq
    drafts.set({ ...place, seq }, { ...draft, attempts: [], origin: wasSent ? 'laterChanges' : 'unsent' })
    if (seq !== place.seq) drafts.discard(place)
    if (open) dialog.set({ ...open, seq })
    return { state: 'concluded' }
  }

  /**
   * Asks what became of a draft's attempts. The result is empty if none of them took effect.
   * @param {Place} place
   * @param {{wasInDoubt?: boolean, signal?: AbortSignal}} [options]
   * @returns {Promise<Result>}
   */
  async function settle(place, { wasInDoubt = true, signal } = {}) {
    for (const attempt of drafts.get(place)?.attempts ?? []) {
      const { problem, ...outcome } = await ask({ action: 'outcome', sessionId: place.sessionId, requestId: attempt.requestId }, signal)
      if (problem) return { problem }
      if (outcome.state !== 'none') return conclude(place, attempt, outcome, wasInDoubt)
    }
    return {}
  }

  /**
   * Sends `draft` in place of the turns that `terms` stand for, unless an earlier attempt has done so already.
   * @param {Place} place
   * @param {Draft} draft
   * @param {import('../recall/confirmation.js').Terms} terms
   * @param {AbortSignal} signal
   * @returns {Promise<Result>}
   */
  async function save(place, draft, terms, signal) {
    drafts.set(place, draft)
    const earlier = await settle(place, { signal })
    if (earlier.state || earlier.problem) return earlier

    let uploads
    try {
      uploads = await Promise.all(draft.pictures.flatMap(({ file }) => (file ? uploadOf(file) : [])))
    } catch (error) {
      return { problem: { code: 'unreadableImage', name: /** @type {Error} */ (error).message } }
    }
    // The user may have discarded the draft while its files were read.
    if (!drafts.get(place)) return {}

    // The host acts only once on an id, so a request that is still on its way cannot send the same edit twice.
    const version = versionOf(draft)
    const attempt = draft.attempts.find((it) => it.version === version) ?? { requestId: randomId(), version }
    const { requestId } = attempt
    const others = (/** @type {Attempt[]} */ attempts) => attempts.filter((it) => it.requestId !== requestId)
    changeAttempts(place, (attempts) => [...others(attempts), attempt])

    const keep = draft.pictures.flatMap(({ attachment }) => attachment?.attachmentId ?? [])
    awaited.add(requestId)
    const { problem, ...outcome } = await ask({ action: 'edit', ...place, ...terms, requestId, text: draft.text, keep, uploads }, signal)
    awaited.delete(requestId)
    if (!problem) return conclude(place, attempt, outcome, Boolean(outcome.repeated))
    if (!isRefusal(problem)) return { problem }

    // The cause of a refusal may be that an earlier attempt has only just arrived.
    changeAttempts(place, others)
    const late = await settle(place, { signal })
    return late.state ? late : { problem }
  }

  /**
   * Settles the drafts of a session, but for those whose answer is still expected.
   * @param {string} sessionId
   */
  function settleSession(sessionId) {
    for (const place of drafts.placesIn(sessionId)) {
      const isAwaited = drafts.get(place)?.attempts.some(({ requestId }) => awaited.has(requestId))
      if (!isAwaited) settle(place)
    }
  }

  return { save, settle, settleSession }
}
