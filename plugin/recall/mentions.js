// The mentions of other sessions in a message.
//
// The composer sends a mention as `@[label](dsh-session:ID)`. When the turn starts, DSH adds that session's content and stores the
// message with only `@label`, which is what the edit dialog shows. The full form is left in the log's record of the inbox.
import { queuedBy } from './delivery.js'
import { Refusal } from './refusal.js'
import { textOf } from './text.js'

/**
 * @import { Agent, Context, SessionEvent } from '../compat.js'
 * @import { ContentBlock } from './protocol.js'
 *
 * @typedef {object} Mention
 * @property {string} written Its full form.
 * @property {string} label
 * @property {string | undefined} sessionId Undefined if it is malformed.
 * @property {number} at Where its `@label` starts in the text that the user reads.
 *
 * @typedef {{text: string, mentions: Mention[]}} Wording A text as the user reads it, and the mentions in it.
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

/** @type {(sent: string) => Wording} */
function wordingOf(sent) {
  /** @type {Mention[]} */
  const mentions = []
  let text = ''
  let read = 0
  for (const { 0: written, index, groups: { label: escaped, labelledId, bareId } = {} } of sent.matchAll(MENTION)) {
    const sessionId = decodeId(labelledId ?? bareId)
    const label = escaped?.replace(/\\(.)/gu, '$1') ?? sessionId ?? written
    text += sent.slice(read, index)
    mentions.push({ written, label, sessionId, at: text.length })
    text += `@${label}`
    read = index + written.length
  }
  return { text: text + sent.slice(read), mentions }
}

/**
 * The content of a message from the inbox, as the chat would show it.
 * @type {(content: ContentBlock[]) => ContentBlock[]}
 */
export const readableContent = (content) => content.map((block) => (block.type === 'text' ? { ...block, text: wordingOf(block.text ?? '').text } : block))

/**
 * The wording that a message had when it was sent.
 * @type {(events: readonly SessionEvent[], message: {id: string, content: ContentBlock[]}) => Wording}
 */
export function sentWording(events, message) {
  const isIt = (/** @type {{id: string}} */ { id }) => id === message.id
  const queuing = events.findLast((event) => queuedBy(event).some(isIt))
  return wordingOf(textOf((queuing ? queuedBy(queuing).find(isIt) : message).content))
}

/**
 * Refuses mentions that would make the turn fail, since DSH then drops the message.
 * @type {(ctx: Context, agent: Agent, text: string) => Promise<void>}
 */
export async function checkMentions(ctx, agent, text) {
  const resolver = ctx.get('sessionReferenceResolver')
  const { mentions } = wordingOf(text)
  if (!resolver || mentions.length === 0) return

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
  throw new Refusal({ code: 'tooManyMentions', reason: problem })
}
