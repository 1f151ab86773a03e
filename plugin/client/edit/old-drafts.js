// Migrates drafts from format 1, which named a message by its `seq`. DSH renumbers a log when it migrates it, so only the host
// can tell which message that was.
import { readFile } from './draft-files.js'
import { draftOf, storedUnder, versionOf } from './drafts.js'

/**
 * @import { Draft, Item } from './drafts.js'
 *
 * @typedef {object} OldDraft
 * @property {string} text
 * @property {{key: string, name: string, attachment?: any}[]} pictures
 * @property {{requestId: string, version: string}[]} attempts
 * @property {Draft['origin']} [origin]
 */

/** @param {string} sessionId */
const oldDraftsIn = (sessionId) => storedUnder('dsh-channel-guard.draft.1:').filter(([, entry]) => {
  const { text, pictures, attempts } = entry?.draft ?? {}
  return entry?.place?.sessionId === sessionId && typeof text === 'string' && Array.isArray(pictures) && Array.isArray(attempts)
})

/**
 * An old draft is removed only once the browser has stored the new one.
 * @type {(recall: import('../recall/service.js').Recall, sessionId: string) => Promise<void>}
 */
export async function migrateDrafts({ ask, drafts }, sessionId) {
  const old = oldDraftsIn(sessionId)
  if (old.length === 0) return
  const { problem, messages } = await ask({ action: 'findDrafted', sessionId, seqs: old.map(([, { place }]) => place.seq) })
  if (problem) return

  for (const [at, [key, entry]] of old.entries()) {
    const draft = await converted(entry.draft, messages[at]?.content ?? [])
    // Another tab has been faster.
    if (localStorage.getItem(key) === null) continue
    // A draft with no message, or whose message has another, gets an id that no message has. It is offered like that of a recalled one.
    const found = messages[at] && { sessionId, messageId: messages[at].id }
    const other = found && drafts.get(found)
    const isFree = found && (!other || versionOf(other) === versionOf(draft))
    if (drafts.set(isFree ? found : { sessionId, messageId: `was-${entry.place.seq}` }, draft)) localStorage.removeItem(key)
  }
}

/** @type {(old: OldDraft, content: any[]) => Promise<Draft>} */
async function converted({ text, pictures, attempts, origin }, content) {
  /** @type {Item[]} */
  const images = await Promise.all(pictures.map(async ({ key, name, attachment }) => (
    { key, type: 'image', name, attachment, bytes: attachment?.bytes ?? (await readFile(key))?.size ?? 0 })))
  // Format 1 did not list the message's other files, because it always kept them.
  const files = draftOf(content).items.filter(({ type }) => type !== 'image')
  const draft = { text, items: [...images, ...files], removedMentions: [], origin }

  // It made a new attempt only when the earlier ones had had no effect.
  const attempt = attempts.at(-1)
  const isAsSaved = attempt?.version === JSON.stringify([text.trim(), pictures.map(({ key }) => key)])
  return { ...draft, attempt: attempt && { requestId: attempt.requestId, version: isAsSaved ? versionOf(draft) : '' } }
}
