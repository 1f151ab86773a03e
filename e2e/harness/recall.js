// Calls recall's endpoint as the page does.
import { randomUUID } from 'node:crypto'

export const ask = (dsh, request) => dsh.api('channel-guard.recall', request)

/** The fields that confirm a preview of the message at `seq`. Throws if the preview is refused. */
export async function confirmation(dsh, sessionId, seq) {
  const { revision, refused } = await ask(dsh, { action: 'preview', sessionId, seq })
  if (refused) throw new Error(`the preview was refused: ${JSON.stringify(refused)}`)
  return { sessionId, seq, revision, requestId: randomUUID() }
}

export async function recallFrom(dsh, sessionId, seq) {
  return ask(dsh, { action: 'recall', ...await confirmation(dsh, sessionId, seq) })
}

/** Resolves once the edit is sent, which is before its reply. `more` is merged into the request. */
export async function editFrom(dsh, sessionId, seq, text, more) {
  return ask(dsh, { action: 'edit', ...await confirmation(dsh, sessionId, seq), text, attachments: [], ...more })
}
