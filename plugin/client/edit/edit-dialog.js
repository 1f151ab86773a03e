// The dialog in which a message is edited and sent again.
import { createElement as h, useEffect, useMemo, useRef, useState, useSyncExternalStore } from 'react'
import { useConfirmation } from '../recall/confirmation.js'
import { Consequences } from '../recall/consequences.js'
import { Dialog } from '../recall/dialog.js'
import { Status } from '../recall/status.js'
import { useAttachmentProblems } from './attachment-problems.js'
import { Attachments } from './attachments.js'
import { draftOf, versionOf } from './drafts.js'
import { MentionList } from './mention-list.js'

/**
 * @import { DialogProps } from '../recall/dialogs.js'
 * @import { Draft, Place } from './drafts.js'
 */

/** The refusals that are about the draft itself, and so go once it changes. */
const ABOUT_THE_DRAFT = new Set(['empty', 'command', 'badReference', 'tooManyMentions', 'noVision', 'tooManyImages', 'imagesTooLarge', 'saveFailed'])

const SETTLE_PAUSE_MS = 1000

/** @param {DialogProps} props */
export function EditDialog({ recall, open, onClose }) {
  const { t, drafts, saver } = recall
  const { sessionId, seq } = open
  const { draft, original, update, discardAndClose } = useDraft({ recall, open, onClose })
  const { attempt } = draft

  const confirmation = useConfirmation(recall, open, {
    label: t('resend'),
    activity: 'saving',
    /** @returns {Promise<import('../recall/service.js').Problem | undefined>} */
    async send(terms, signal) {
      const problem = preview && await saver.save(open, draft, { terms: { seq, ...terms }, original: preview.wording, signal, onUpload: task.showUpload })
      if (problem?.index === undefined) return problem
      itemProblems.note(draft.items[problem.index], problem)
    },
  })
  const { task, preview, confirm, isInDoubt } = confirmation
  const itemProblems = useAttachmentProblems(recall, sessionId, draft.items, preview?.imageLimits)
  useSettling(saver, open, attempt, confirmation)

  /** @param {Partial<Draft>} changes */
  function change(changes) {
    update(changes)
    if (task.problem && ABOUT_THE_DRAFT.has(task.problem.code)) task.setProblem(undefined)
  }

  function keepAndClose() {
    const hasNothingNew = versionOf(draft) === versionOf(original) && !attempt && !draft.origin
    // Another tab may have discarded it, so it is stored again.
    drafts.set(open, hasNothingNew ? undefined : draft)
    onClose()
  }

  // The status line tells of a save that was made in this very dialog.
  const isUnexplained = attempt && !attempt.isQueued && task.activity !== 'saving' && !isInDoubt
  const callout = isUnexplained ? 'stillSaving' : draft.origin && /** @type {const} */ (`origin.${draft.origin}`)
  // Without a preview the button only asks for one again, which no item can stand in the way of.
  const isForbidden = preview !== undefined && (attempt?.isQueued || itemProblems.first !== undefined)
  // The edit's own turn clears the to-do list, as that of any message does.
  const shownPreview = preview && { ...preview, reverts: preview.reverts.filter(({ kind }) => kind !== 'todos') }
  return h(Dialog, {
    t,
    title: t('edit'),
    hasFields: true,
    status: h(Status, { t, task: attempt?.isQueued ? { ...task, problem: { code: 'editQueued' } } : task, problem: itemProblems.first }),
    cancel: attempt ? { label: t('closeAndKeep'), onPress: keepAndClose } : { label: t('cancel'), onPress: discardAndClose },
    confirm: { ...confirm, disabled: confirm.disabled || isForbidden },
    onClose: keepAndClose,
  },
  callout && h('p', { className: 'dcg-callout', role: 'status' }, t(callout)),
  h(Consequences, { ...confirmation.consequences, preview: shownPreview }),
  h(TextField, { t, text: draft.text, onChange: change }),
  preview && h(MentionList, { t, draft, original: preview.wording, onChange: change }),
  h(Attachments, { recall, sessionId, items: draft.items, isRefused: itemProblems.has, onChange: (items) => change({ items }) }))
}

/**
 * A draft whose message is gone cannot be sent. It is shown to copy from.
 * @param {DialogProps} props
 */
export function StrandedDialog({ recall, open, onClose }) {
  const { t } = recall
  const { draft, update, discardAndClose } = useDraft({ recall, open, onClose })
  return h(Dialog, { t, title: t('draft'), hasFields: true, cancel: { label: t('discard'), onPress: discardAndClose }, onClose },
    h('p', { className: 'dcg-callout' }, t('stranded')),
    h(TextField, { t, text: draft.text, onChange: update }),
    draft.items.length > 0 && h(Attachments, { recall, sessionId: open.sessionId, items: draft.items, onChange: (items) => update({ items }) }))
}

/**
 * A hook that gives the draft of the open message. Until the user changes something, that is the message itself.
 * @param {DialogProps} props
 */
function useDraft({ recall: { drafts }, open, onClose }) {
  const original = useMemo(() => draftOf(open.content), [open.content])
  return {
    original,
    draft: useSyncExternalStore(drafts.subscribe, () => drafts.get(open)) ?? original,
    update: (/** @type {Partial<Draft>} */ changes) => void drafts.set(open, { ...drafts.get(open) ?? original, ...changes }),
    discardAndClose() {
      drafts.discard(open)
      onClose()
    },
  }
}

/** @param {{t: import('../recall/strings.js').Translate, text: string, onChange: (changes: {text: string}) => void}} props */
function TextField({ t, text, onChange }) {
  const field = useRef(/** @type {HTMLTextAreaElement | null} */ (null))
  useEffect(() => field.current?.setSelectionRange(text.length, text.length), [])
  return h('textarea', {
    ref: field,
    value: text,
    'aria-label': t('text'),
    'data-modal-autofocus': '',
    onChange: (/** @type {import('react').ChangeEvent<HTMLTextAreaElement>} */ event) => onChange({ text: event.target.value }),
  })
}

/**
 * A hook that keeps asking what became of a save whose outcome is not known, and says so in the dialog if it had no effect.
 * @param {import('../recall/service.js').Recall['saver']} saver
 * @param {Place} place
 * @param {Draft['attempt']} attempt
 * @param {ReturnType<typeof useConfirmation>} confirmation
 */
function useSettling(saver, place, attempt, { task, isInDoubt }) {
  const [rounds, setRounds] = useState(0)
  const idAtOpening = useRef(attempt?.requestId).current
  const shouldAsk = attempt !== undefined && !task.activity

  useEffect(() => {
    if (!shouldAsk) return
    const stop = new AbortController()
    const timer = setTimeout(async () => {
      // A save that this page is still making is left to run, and so is one that another tab has begun since.
      const withdraw = !saver.isUnderWay(attempt) && (isInDoubt || attempt.requestId === idAtOpening)
      const { state } = await saver.settle(place, { withdraw, signal: stop.signal })
      if (state === 'pending') setRounds(rounds + 1)
      if (state !== 'withdrawn') return
      // An error with which DSH answered says more than that nothing was saved.
      const reason = task.problem?.code === 'failed' && task.problem.reason
      task.setProblem(reason ? { code: 'saveFailed', reason } : { code: 'notSaved' })
    }, SETTLE_PAUSE_MS)
    return () => {
      stop.abort()
      clearTimeout(timer)
    }
  }, [shouldAsk, rounds])
}
