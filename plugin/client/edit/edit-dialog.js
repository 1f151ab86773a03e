// The dialog in which a message is edited and sent again.
import { createElement as h, useEffect, useMemo, useRef, useState, useSyncExternalStore } from 'react'
import { useConfirmation } from '../recall/confirmation.js'
import { Consequences } from '../recall/consequences.js'
import { Dialog } from '../recall/dialog.js'
import { draftOf, isUnread, versionOf } from './drafts.js'
import { usePictureProblems } from './picture-problems.js'
import { Pictures } from './pictures.js'
import { Status } from '../recall/status.js'

/**
 * @import { Draft, Place } from './drafts.js'
 * @import { Problem } from '../recall/problems.js'
 */

/** The refusals that are about the draft itself, and so go once it changes. */
const ABOUT_THE_DRAFT = new Set(['empty', 'command', 'badReference', 'noVision', 'tooManyImages', 'imagesTooLarge', 'unreadableImage'])

const SETTLE_PAUSE_MS = 1000

/** @param {import('../recall/dialogs.js').DialogProps} props */
export function EditDialog({ recall, open, onClose }) {
  const { ctx, t, drafts, saver } = recall
  const { sessionId, seq, content, row } = open
  const place = useMemo(() => ({ sessionId, seq }), [sessionId, seq])
  const original = useMemo(() => draftOf(content), [content])
  const draft = useSyncExternalStore(drafts.subscribe, () => drafts.get(place)) ?? original
  const isReadingFiles = draft.pictures.some(isUnread)
  useEffect(() => {
    if (isReadingFiles) drafts.readFiles(place)
  }, [isReadingFiles, draft.pictures])

  const confirmation = useConfirmation(recall, place, {
    label: t('resend'),
    activity: 'saving',
    /** @returns {Promise<Problem | undefined>} */
    async send(terms, signal) {
      const command = pageCommandIn(ctx, draft.text)
      if (command) return { code: 'command', name: command }
      const { state, problem } = await saver.save(place, draft, terms, signal)
      if (state === 'queued') return { code: 'editQueued' }
      if (problem?.index === undefined) return problem
      // The host counts only the files that were uploaded.
      pictureProblems.noteRefusal(draft.pictures.filter(({ file }) => file)[problem.index], problem)
    },
  })
  const { task, preview, confirm, mayTakeEffect } = confirmation
  const pictureProblems = usePictureProblems(recall, sessionId, draft.pictures, preview)
  const isQueued = useSettling(saver, place, draft, confirmation)

  /** @param {Partial<Draft>} changes */
  function change(changes) {
    drafts.set(place, { ...drafts.get(place) ?? original, ...changes })
    if (task.problem && ABOUT_THE_DRAFT.has(task.problem.code)) task.setProblem(undefined)
  }

  function keepAndClose() {
    const hasNothingNew = versionOf(draft) === versionOf(original) && draft.attempts.length === 0 && !draft.origin
    if (hasNothingNew) drafts.discard(place)
    onClose()
  }
  function discardAndClose() {
    drafts.discard(place)
    onClose()
  }

  const field = useRef(/** @type {HTMLTextAreaElement | null} */ (null))
  useEffect(() => field.current?.setSelectionRange(field.current.value.length, field.current.value.length), [])

  // Without a preview the button only asks for one again, which no picture can stand in the way of.
  const picturesForbidSaving = preview !== undefined && (isReadingFiles || pictureProblems.first !== undefined)
  const otherBlocks = content.filter(({ type }) => type !== 'text' && type !== 'image')
  const otherNames = otherBlocks.map(({ type, attachment }) => attachment?.name ?? type)
  return h(Dialog, {
    t,
    title: t('edit'),
    hasFields: true,
    status: h(Status, { t, task, problem: pictureProblems.first }),
    cancel: mayTakeEffect || isQueued ? { label: t('closeAndKeep'), onPress: keepAndClose } : { label: t('cancel'), onPress: discardAndClose },
    confirm: { ...confirm, disabled: confirm.disabled || isQueued || picturesForbidSaving },
    onClose: keepAndClose,
  },
  draft.origin && h('p', { className: 'dcg-callout', role: 'status' }, t(`origin.${draft.origin}`)),
  h(Consequences, confirmation.consequences),
  h('textarea', {
    ref: field,
    value: draft.text,
    'aria-label': t('text'),
    'data-modal-autofocus': '',
    onChange: (/** @type {import('react').ChangeEvent<HTMLTextAreaElement>} */ event) => change({ text: event.target.value }),
  }),
  h(Pictures, { recall, row, pictures: draft.pictures, isRefused: pictureProblems.has, onChange: (pictures) => change({ pictures }) }),
  otherNames.length > 0 && h('p', { className: 'dcg-note' }, t('alsoKept', { names: otherNames.join(t('listSeparator')) })))
}

/**
 * A hook that keeps asking what became of a save whose outcome is not known, and says so in the dialog. It gives
 * whether the edit is waiting in DSH's queue.
 * @param {import('../recall/service.js').Recall['saver']} saver
 * @param {Place} place
 * @param {Draft} draft
 * @param {ReturnType<typeof useConfirmation>} confirmation
 */
function useSettling(saver, place, draft, { task, isInDoubt }) {
  const [unanswered, setUnanswered] = useState(0)
  const isQueued = task.problem?.code === 'editQueued'
  const shouldAsk = draft.attempts.length > 0 && !task.activity

  useEffect(() => {
    if (!shouldAsk) return
    const stop = new AbortController()
    const timer = setTimeout(async () => {
      const { state, problem } = await saver.settle(place, { wasInDoubt: !isQueued, signal: stop.signal })
      if (stop.signal.aborted || state === 'concluded') return
      if (state === 'queued') task.setProblem({ code: 'editQueued' })
      if (state === 'queued' || problem) return setUnanswered(unanswered + 1)
      // An error with which DSH answered says more than that nothing was saved.
      if (isInDoubt) task.setProblem(task.problem?.code === 'answerLost' ? { code: 'notSaved' } : { code: 'failed', ...task.problem, isInDoubt: false })
    }, SETTLE_PAUSE_MS)
    return () => {
      stop.abort()
      clearTimeout(timer)
    }
  }, [shouldAsk, unanswered])

  return isQueued
}

/**
 * The name of the command that the page itself would run for `text`, such as /model. The host knows all the others.
 * @type {(ctx: import('../../compat.js').Context, text: string) => string | undefined}
 */
function pageCommandIn(ctx, text) {
  const name = /^\/(\S+)$/.exec(text.trim())?.[1]
  return name && ctx.get('commandUi')?.live?.contributions?.has(name) ? name : undefined
}
