// Carries mentions of other sessions through an edit.
//
// The composer sends a mention as `@[label](dsh-session:ID)`. When the turn starts, DSH adds that session's content and stores the
// message with only `@label`, which is what the edit dialog shows. The full form is left in the log's record of the inbox.
import { queuedBy } from './delivery.js'
import { Refusal } from './refusal.js'
import { textOf } from './text.js'

/**
 * @import { Agent, Context, SessionEvent } from '../compat.js'
 * @import { ContentBlock } from './protocol.js'
 */

/**
 * @typedef {object} Mention
 * @property {string} written Its full form.
 * @property {string} label
 * @property {string | undefined} sessionId Undefined if it is malformed.
 * @property {string} before The message's text before it, as the user reads it.
 * @property {string} after
 */

// DSH also takes an address without a label for a mention.
const MENTION = /@\[(?<label>(?:\\.|[^\\\]])*)\]\(dsh-session:(?<labelledId>[^\s)]*)\)|dsh-session:(?<bareId>[\w-]+)/gu

/**
 * An id is written as a JSON string in base64url, and DSH accepts no other spelling of it.
 * @param {string} encoded
 */
function decodeId(encoded) {
  try {
    const id = JSON.parse(Buffer.from(encoded, 'base64url').toString())
    return typeof id === 'string' && Buffer.from(JSON.stringify(id)).toString('base64url') === encoded ? id : undefined
  } catch {
    return undefined
  }
}

/** @param {Record<string, string | undefined>} groups The groups of a match of MENTION. */
function parse({ label, labelledId, bareId } = {}) {
  const sessionId = decodeId(labelledId ?? bareId ?? '')
  return { sessionId, label: label?.replace(/\\(.)/gu, '$1') ?? sessionId ?? `dsh-session:${bareId}` }
}

/** @param {string} text */
const readable = (text) => text.replace(MENTION, (...match) => `@${parse(match.at(-1)).label}`)

/** @type {(content: ContentBlock[], change: (text: string) => string) => ContentBlock[]} */
const mapText = (content, change) => content.map((block) => (block.type === 'text' ? { ...block, text: change(block.text ?? '') } : block))

/**
 * A message from the inbox, as the chat would show it.
 * @template {{content: ContentBlock[]}} Message
 * @param {Message} message
 * @returns {Message}
 */
export const readableMessage = (message) => ({ ...message, content: mapText(message.content, readable) })

/** @type {(message: {content: ContentBlock[]}) => Mention[]} */
export function mentionsIn({ content }) {
  const text = textOf(content)
  return [...text.matchAll(MENTION)].map(({ 0: written, index, groups }) => ({
    written,
    ...parse(groups),
    before: readable(text.slice(0, index)),
    after: readable(text.slice(index + written.length)),
  }))
}

/**
 * The mentions that the prompt at `seq` had when it was sent.
 * @type {(events: readonly SessionEvent[], seq: number) => Mention[]}
 */
export function mentionsOfPrompt(events, seq) {
  const { id, content } = events[seq].data
  if (!textOf(content).includes('@')) return []
  for (let at = seq - 1; at >= 0; at--) {
    const sent = queuedBy(events[at]).find((message) => message.id === id)
    if (sent) return mentionsIn(sent)
  }
  return []
}

/**
 * Writes in full each of the mentions whose `@label` is still in the content.
 * @type {(content: ContentBlock[], mentions: Mention[]) => ContentBlock[]}
 */
export function withMentions(content, mentions) {
  if (mentions.length === 0) return content
  const unused = new Set(mentions)
  // The longest first, since one label may begin with another.
  const labels = mentions.map(({ label }) => label).sort((a, b) => b.length - a.length)
  const anyLabel = new RegExp(`@(${labels.map((label) => label.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|')})`, 'g')

  return mapText(content, (text) => text.replace(anyLabel, (shown, label, at) => {
    // Sessions may share a title. Then the text around the label tells which one the user has kept.
    const [before, after] = [text.slice(0, at), text.slice(at + shown.length)]
    const likeness = (/** @type {Mention} */ mention) => sharedEnd(mention.before, before) + sharedStart(mention.after, after)
    const fits = (/** @type {Mention} */ mention) => mention.label === label && !isInNewWord(mention, before, after)
    const [mention] = [...unused].filter(fits).sort((a, b) => likeness(b) - likeness(a))
    unused.delete(mention)
    return mention?.written ?? shown
  }))
}

/**
 * Whether the label has become part of a longer word, as "@App" is of the file "@AppBar.js". Only Latin letters and digits
 * count, since Chinese has no spaces between words.
 * @type {(mention: Mention, before: string, after: string) => boolean}
 */
function isInNewWord(mention, before, after) {
  const [endsInWord, startsInWord] = [/\w$/, /^\w/]
  const isJoinedBefore = endsInWord.test(before) && !endsInWord.test(mention.before)
  const isJoinedAfter = startsInWord.test(after) && !startsInWord.test(mention.after)
  return isJoinedBefore || isJoinedAfter
}

/** @type {(a: string, b: string) => number} */
function sharedStart(a, b) {
  let length = 0
  while (length < a.length && a[length] === b[length]) length++
  return length
}

/** @type {(a: string, b: string) => number} */
function sharedEnd(a, b) {
  let length = 0
  while (length < a.length && a.at(-1 - length) === b.at(-1 - length)) length++
  return length
}

/**
 * Refuses mentions that would make the turn fail, since DSH then drops the message.
 * @type {(ctx: Context, agent: Agent, content: ContentBlock[]) => Promise<void>}
 */
export async function checkMentions(ctx, agent, content) {
  const resolver = ctx.get('sessionReferenceResolver')
  const mentions = resolver ? mentionsIn({ content }) : []
  if (mentions.length === 0) return

  const malformed = mentions.find(({ sessionId }) => sessionId === undefined)
  if (malformed) throw new Refusal({ code: 'badReference', reference: malformed.label, reason: 'It is not the address of a session.' })

  /** @type {(some: Mention[]) => Promise<string | undefined>} */
  const problemWith = (some) => resolver.prepare(agent, [], some.map(({ sessionId, label }) => ({ sessionId, label })))
    .then(() => undefined, (/** @type {Error} */ error) => error.message)
  const problem = await problemWith(mentions)
  if (problem === undefined) return
  // DSH does not say which mention it is about. If each is fine alone, there are too many.
  for (const mention of mentions) {
    const reason = await problemWith([mention])
    if (reason !== undefined) throw new Refusal({ code: 'badReference', reference: mention.label, reason })
  }
  throw new Refusal({ code: 'badReference', reference: '', reason: problem })
}
