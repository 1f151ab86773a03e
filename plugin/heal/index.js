// Healing: tells the patched builders what each reply really contained, from the session's log. It writes nothing.
import { isDeepStrictEqual } from 'node:util'
import { TRUE_BLOCKS } from '../../patch/js/turns.js'
import { readEvents } from '../compat.js'
import { note } from '../host/log.js'
import { chunksOfStream } from '../recovered/chunks.js'
import { splitReply } from './split.js'

/** @import { Block, Message } from '../../patch/js/turns.js' */
/** @import { Context, Session, SessionEvent } from '../compat.js' */

/** Release 0.2.0 stored its word on a stopped call as the last text of the reply. The model never said it. */
const STORED_NOTICE = /^\*\*Channel Guard:\*\* (Kimi|DeepSeek)'s tool call was not run\. /

/** What is remembered of one session's replies. Each is worked out once, so every request gets the same bytes. */
class Replies {
  /** @type {Map<string | undefined, {event: SessionEvent, blocks?: readonly Block[] | null}>} */
  #byId = new Map()
  #nextSeq = 0

  /** @param {Session} session */
  constructor(session) {
    this.session = session
  }

  /** @param {readonly SessionEvent[]} events The whole log. */
  catchUp(events) {
    for (; this.#nextSeq < events.length; this.#nextSeq++) {
      const event = events[this.#nextSeq]
      if (event.type === 'assistant/message') this.#byId.set(event.data.message.id, { event })
    }
  }

  /** @param {Message} message */
  trueBlocks({ id, content }) {
    const reply = this.#byId.get(id)
    // features.js reports a log of another format.
    if (!reply || this.session.header.version !== 4) return undefined
    /** @type {Block[]} */
    const stored = reply.event.data.message.content
    if (reply.blocks === undefined) {
      reply.blocks = null // It stays so if the log cannot be read.
      const endsInNotice = stored.length > 1 && STORED_NOTICE.test(stored.at(-1)?.text ?? '')
      reply.blocks = endsInNotice ? stored.slice(0, -1) : splitReply(stored, () => chunksOfStream(reply.event.data.stream)) ?? null
    }
    // Other content under this id is another plugin's edit, which stands.
    return reply.blocks && (content === stored || isDeepStrictEqual(content, stored)) ? reply.blocks : undefined
  }
}

/**
 * Offers the lookup until `ctx` is disposed.
 * @param {Context} ctx
 * @returns {(request: {sessionId?: string, messages?: readonly {role: string}[]}) => Promise<void>} Reads what the lookup
 *   will need for a request. A builder cannot wait, and DSH has deprecated reading a log without waiting.
 */
export function offerTrueBlocks(ctx) {
  /** @type {WeakMap<Session, Replies>} */
  const remembered = new WeakMap()

  /** @param {string | undefined} sessionId */
  function repliesFor(sessionId) {
    const store = ctx.get('sessions')
    const named = sessionId && store.get(sessionId)
    // Another plugin's request may carry a session's history without naming it.
    return /** @type {Session[]} */ (named ? [named] : store.list()).map((session) => {
      const replies = remembered.get(session) ?? new Replies(session)
      remembered.set(session, replies)
      return replies
    })
  }

  /** @type {import('../../patch/js/turns.js').TrueBlocks} */
  const lookup = (request) => {
    /** @type {Replies[] | undefined} */
    let sessions
    return (message) => {
      try {
        for (const replies of sessions ??= repliesFor(request.sessionId)) {
          const blocks = replies.trueBlocks(message)
          if (blocks) return blocks
        }
      } catch (error) {
        sessions ??= []
        note(ctx, `A reply is replayed unhealed, because its log could not be read: ${error}`)
      }
    }
  }

  ctx.effect(() => {
    Reflect.set(globalThis, TRUE_BLOCKS, lookup)
    return () => void (Reflect.get(globalThis, TRUE_BLOCKS) === lookup && Reflect.deleteProperty(globalThis, TRUE_BLOCKS))
  })
  return async ({ sessionId, messages }) => {
    if (!messages?.some(({ role }) => role === 'assistant')) return
    for (const replies of repliesFor(sessionId)) replies.catchUp(await readEvents(ctx, replies.session))
  }
}
