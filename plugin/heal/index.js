// Healing: tells the patched builders what each reply really contained, from the session's log. It writes nothing.
import { isDeepStrictEqual } from 'node:util'
import { TRUE_BLOCKS } from '../../patch/js/turns.js'
import { eventAt, rawChunks } from '../compat.js'
import { splitReply } from './split.js'

/** @typedef {import('../compat.js').Session} Session */
/** @typedef {import('../../patch/js/turns.js').Block} Block */
/** @typedef {import('../../patch/js/turns.js').Message} Message */

/** What is remembered of one session's replies. Each is worked out once, so every request gets the same bytes. */
class Replies {
  /** @type {Map<string | undefined, {event: import('../compat.js').SessionEvent, blocks?: readonly Block[] | null}>} */
  #byId = new Map()
  #nextSeq = 0

  /** @param {Session} session */
  constructor(session) {
    this.session = session
  }

  /** Takes in the replies that have joined the session's surface since the last request. */
  catchUp() {
    const from = this.#nextSeq
    for (const seq of this.session.surface.nodes) {
      if (seq < from) continue
      const event = eventAt(this.session, seq)
      if (event?.type === 'assistant/message') this.#byId.set(event.data.message.id, { event })
      this.#nextSeq = Math.max(this.#nextSeq, seq + 1)
    }
    return this
  }

  /** @param {Message} message */
  trueBlocks({ id, content }) {
    const reply = this.#byId.get(id)
    if (!reply) return undefined
    const stored = reply.event.data.message.content
    if (reply.blocks === undefined) {
      reply.blocks = null // It stays so if the log cannot be read.
      reply.blocks = splitReply(stored, () => rawChunks(this.session, reply.event)) ?? null
    }
    // Other content under this id is another plugin's edit, which stands.
    return reply.blocks && (content === stored || isDeepStrictEqual(content, stored)) ? reply.blocks : undefined
  }
}

/** @param {import('../compat.js').Context} ctx */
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
      return replies.catchUp()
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
        ctx.logger.warn(`A reply is replayed unhealed, because its log could not be read: ${error}`)
      }
    }
  }

  ctx.on('session/disposed', (/** @type {Session} */ session) => void remembered.delete(session), { global: true })
  ctx.effect(() => {
    Reflect.set(globalThis, TRUE_BLOCKS, lookup)
    return () => void (Reflect.get(globalThis, TRUE_BLOCKS) === lookup && Reflect.deleteProperty(globalThis, TRUE_BLOCKS))
  })
}
