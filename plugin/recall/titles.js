// Keeps recalled prompts out of a session's automatic title. A title reaches a model too, as the label of an @ mention.
// A title that the user typed is left alone.
import { basename } from 'node:path'
import { readEvents } from '../compat.js'
import { isPrompt, recalledNodes } from './range.js'
import { textOf } from './text.js'

/** @import { Context, Session, SessionEvent } from '../compat.js' */

// The size of the title that DSH itself makes from a prompt's first words.
const TITLE_WORDS = 5
const TITLE_BYTES = 40

/**
 * The `seq` of each prompt that the session's title was made from.
 * @type {(ctx: Context, session: Session) => readonly number[]}
 */
const titleSources = (ctx, session) => ctx.get('sessionTitle')?.get(session)?.messageSeqs ?? []

/**
 * Cuts text to a size in UTF-8, between two characters.
 * @type {(text: string, bytes: number) => string}
 */
export const cutToBytes = (text, bytes) => text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read).trimEnd()

/** @type {(text: string) => string} */
const firstWords = (text) => cutToBytes(text.split(/[\s\p{Cc}\p{Cf}]+/u).filter(Boolean).slice(0, TITLE_WORDS).join(' '), TITLE_BYTES)

/**
 * Gives the session a title from the first words of its first prompt that is not recalled. Returns whether there is such a prompt.
 * @type {(session: Session, events: readonly SessionEvent[]) => boolean}
 */
function titleFromKeptPrompt(session, events) {
  const recalled = recalledNodes(events)
  for (const event of events) {
    const title = isPrompt(event) && !recalled.has(event.seq) && firstWords(textOf(event.data.content))
    if (!title) continue
    appendTitle(session, title, event.seq)
    return true
  }
  return false
}

/**
 * DSH refuses to load a log in which an automatic title does not cite a prompt.
 * @type {(session: Session, title: string, promptSeq: number) => void}
 */
function appendTitle(session, title, promptSeq) {
  session.append('session/title', { title, messageSeqs: [promptSeq], source: { kind: 'fallback' } })
}

/**
 * Replaces a title that was made from prompts that are being recalled.
 * @param {Session} session
 * @param {readonly SessionEvent[]} events
 * @param {number} seq The first of those prompts.
 */
export function replaceTitle(session, events, seq) {
  if (titleFromKeptPrompt(session, events.slice(0, seq))) return
  // A title cannot be removed, so it becomes what DSH shows for a session without one. It cites the recalled prompt, and
  // that makes `renewTitle` replace it after the next prompt.
  appendTitle(session, firstWords(basename(session.header.cwd ?? '')) || session.id, seq)
}

/**
 * Called after each prompt. DSH titles a session only after its very first one, which may have been recalled.
 * @param {Context} ctx
 * @param {Session} session
 * @param {boolean} canAskProvider
 */
export async function renewTitle(ctx, session, canAskProvider) {
  const isOnSurface = (/** @type {number} */ seq) => session.surface.nodes.includes(seq)
  if (titleSources(ctx, session).every(isOnSurface)) return
  const events = await readEvents(ctx, session)
  const recalled = recalledNodes(events)
  if (!titleSources(ctx, session).some((seq) => recalled.has(seq))) return
  if (titleFromKeptPrompt(session, events) && canAskProvider) await ctx.get('sessionTitle').refresh(session)
}

/**
 * Asks DSH's provider for a title, without showing it what was recalled.
 * @param {Context} ctx
 * @param {{generate: (request: object) => Promise<object>}} provider
 * @param {{session: Session, messages: {seq: number}[], currentTitle?: {messageSeqs: number[]}}} request
 */
export async function generateTitle(ctx, provider, request) {
  const readRecalled = async () => recalledNodes(await readEvents(ctx, request.session))
  const recalledBefore = await readRecalled()
  const messages = request.messages.filter(({ seq }) => !recalledBefore.has(seq))
  if (messages.length === 0) throw new Error('every prompt that a title could be made from was recalled')

  // A current host also shows the provider the title so far.
  const { currentTitle, ...others } = request
  const titleIsRecalled = currentTitle?.messageSeqs.some((seq) => recalledBefore.has(seq))
  const result = await provider.generate({ ...(titleIsRecalled ? others : request), messages })
  const recalledAfter = await readRecalled()
  if (messages.some(({ seq }) => recalledAfter.has(seq))) throw new Error('a prompt was recalled while a title was being made from it')
  return result
}
