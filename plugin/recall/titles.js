// Keeps recalled prompts out of a session's automatic title. A title reaches a model too, as the label of an @ mention.
// A title that the user typed is left alone.
import { basename } from 'node:path'
import { readEvents, readEventsById } from '../compat.js'
import { titleStem } from './fork-titles.js'
import { isPrompt, recalledNodes } from './range.js'
import { textOf } from './text.js'

/** @import { Context, Session, SessionEvent } from '../compat.js' */

// The size of the title that DSH itself makes from a prompt's first words.
const TITLE_WORDS = 5
const TITLE_BYTES = 40

/** @param {SessionEvent} event */
const isTitle = ({ type }) => type === 'session/title'

/**
 * The `seq` of each prompt that the session's title was made from. A branch or a copy is named after its parent, and DSH stores that
 * name as if the user had typed it, with no prompts. So it is traced back to the title that it was made from.
 * @type {(ctx: Context, session: Session, events: readonly SessionEvent[]) => Promise<number[]>}
 */
export async function titleSources(ctx, { header, inheritedEventCount }, events) {
  const titles = events.filter(isTitle)
  const { seq, data: { title, messageSeqs } } = titles[titles.length - 1]
  const stem = titleStem(title)
  if (messageSeqs.length > 0 || !header.isSeeded || stem === title) return messageSeqs

  // The parent may have got its title after the point of the fork.
  const parentEvents = header.parentSession ? await readEventsById(ctx, header.parentSession).catch(() => []) : []
  /** @param {SessionEvent} event DSH cuts a long title short. */
  const isOrigin = ({ data }) => data.title.startsWith(stem) && (data.messageSeqs.length > 0 || titleStem(data.title) === data.title)
  const origin = [...titles, ...parentEvents.filter(isTitle)].findLast(isOrigin)
  if (origin) return origin.data.messageSeqs

  const wasGivenAtFork = titles.find((event) => event.seq >= inheritedEventCount && event.data.source.kind === 'user')?.seq === seq
  return wasGivenAtFork ? events.filter(isPrompt).slice(0, 1).map((prompt) => prompt.seq) : []
}

/**
 * Cuts text to a size in UTF-8, between two characters.
 * @type {(text: string, bytes: number) => string}
 */
const cutToBytes = (text, bytes) => text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read).trimEnd()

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
 * Such prompts are not recalled, so a session without a recall gets its title without a reading of its log.
 * @type {(session: Session, prompts: readonly number[]) => boolean}
 */
const areOnSurface = (session, prompts) => prompts.every((seq) => session.surface.nodes.includes(seq))

/**
 * Called after each prompt. DSH titles a session only after its very first one, which may have been recalled.
 * @param {Context} ctx
 * @param {Session} session
 * @param {boolean} canAskProvider
 */
export async function renewTitle(ctx, session, canAskProvider) {
  /** @type {() => readonly number[]} */
  const citedPrompts = () => ctx.get('sessionTitle')?.get(session)?.messageSeqs ?? []
  if (areOnSurface(session, citedPrompts())) return
  const events = await readEvents(ctx, session)
  const recalled = recalledNodes(events)
  if (!citedPrompts().some((seq) => recalled.has(seq))) return
  if (!titleFromKeptPrompt(session, events) || !canAskProvider) return
  // The first words stand if the provider fails, as they do for a session's first prompt.
  await ctx.get('sessionTitle').refresh(session).catch((/** @type {unknown} */ error) => ctx.logger.warn('%s', `No title was made: ${error}`))
}

/**
 * Asks DSH's provider for a title, without showing it what was recalled.
 * @param {Context} ctx
 * @param {{generate: (request: object) => Promise<object>}} provider
 * @param {{session: Session, messages: {seq: number}[], currentTitle?: {messageSeqs: number[]}}} request
 */
export async function generateTitle(ctx, provider, request) {
  const { session } = request
  const prompts = [...request.messages.map(({ seq }) => seq), ...request.currentTitle?.messageSeqs ?? []]
  const readRecalled = async () => recalledNodes(areOnSurface(session, prompts) ? [] : await readEvents(ctx, session))
  const recalledBefore = await readRecalled()
  const messages = request.messages.filter(({ seq }) => !recalledBefore.has(seq))
  if (messages.length === 0) throw new Error('every prompt that a title could be made from was recalled')

  // DSH also shows the provider the title so far.
  const { currentTitle, ...others } = request
  const titleIsRecalled = currentTitle?.messageSeqs.some((seq) => recalledBefore.has(seq))
  const result = await provider.generate({ ...(titleIsRecalled ? others : request), messages })
  const recalledAfter = await readRecalled()
  if (messages.some(({ seq }) => recalledAfter.has(seq))) throw new Error('a prompt was recalled while a title was being made from it')
  return result
}
