// Works out how a reply really ended. The parsers report nearly every ending that they do not know as a normal stop.
import { parseJson } from './events.js'
import { failureIn, failureOfParser, kindOfEnding, quoted, sentenceIn } from './failures.js'

/** @typedef {import('./channels.js').Chunk} Chunk */
/** @typedef {import('./causes.js').Failure} Failure */
/** @typedef {import('./reply.js').Reply} Reply */
/** @typedef {Failure | 'max-tokens' | undefined} Verdict How a reply really ended, or nothing if the parser is right. */

/** An error body is short. More text than this outside any event is not kept. */
const MAX_STRAY_LENGTH = 65536

/** Notes what one stream says about its end, and then judges the parser's finish chunk by that. */
export class Ending {
  hasReplyBegun = false
  /** Whether `[DONE]` has come. */
  isDone = false
  /** Whether the body was read to its end. A parser that stops sooner has seen the end of the reply for itself. */
  hasBodyEnded = false
  /** The vendor's word for why the reply ended, or ''. */
  reason = ''
  /** @type {ReturnType<typeof kindOfEnding> | undefined} What that word means. */
  kind
  /** @type {Failure | undefined} From an error field. */
  failure
  /** Whether the reply has gone on since that error. */
  hasGoneOn = false
  /** @type {Failure | undefined} From something that may be only a remark. It counts if the reply is not whole. */
  suspectedFailure
  strayText = ''
  /** @type {unknown} */
  lastEvent

  /** @param {import('./formats.js').Format} format */
  constructor(format) {
    this.format = format
  }

  /** @param {any} event */
  noteEvent(event) {
    const { format } = this
    if (this.isDone) return
    this.lastEvent = event
    const isReply = format.isReply(event)
    const reason = format.reasonIn(event)
    if (isReply) this.hasReplyBegun = true
    // The reply has gone on, so that was only a remark.
    if (isReply && !reason) this.suspectedFailure = undefined
    if (isReply && !reason && this.failure) this.hasGoneOn = true

    // An error after the reply's end is about something else, such as the connection.
    const { kind } = this
    if (kind === 'whole' || kind === 'token-limit' || kind === 'context') return

    const error = /** @type {any} */ (format.errorIn(event))
    const hasSuccessCode = error && ['0', '200'].includes(String(error.code))
    if (hasSuccessCode) {
      // Its message can explain why no reply came, but says nothing against one that did.
      if (!this.hasReplyBegun) this.suspectedFailure ??= failureIn(error)
    } else if (error) {
      this.failure ??= failureIn(error === true ? event : error)
    } else if (!isReply && (event.base_resp || sentenceIn(event))) {
      this.suspectedFailure ??= failureIn(event.base_resp ?? event)
    }

    // The first reason that we know stands, because a gateway may add a "stop" of its own after it.
    const hasBetterReason = reason === true ? this.reason !== '' : kind !== undefined && kind !== 'unknown'
    if (!reason || hasBetterReason) return
    this.reason = reason === true ? 'stop' : String(reason)
    this.kind = kindOfEnding(this.reason)
  }

  /** @param {string} text */
  noteStray(text) {
    if (this.strayText.length < MAX_STRAY_LENGTH) this.strayText += text
  }

  /**
   * @param {Reply} reply
   * @returns {Failure | undefined} The failure that the vendor itself reported.
   */
  reportedFailure(reply) {
    const hasRecovered = this.hasGoneOn && this.kind === 'whole' && reply.hasContent
    if (this.failure && !hasRecovered) return this.failure
    const isExplained = this.kind !== undefined && this.kind !== 'server' && this.kind !== 'vendor'
    if (isExplained) return undefined
    // A JSON error in place of events. Google sends it in an array.
    const body = [parseJson(this.strayText)].flat()[0]
    const isErrorBody = body && typeof body === 'object' && !this.format.isReply(body)
    return (isErrorBody ? failureIn(this.format.errorIn(body) ?? body.base_resp ?? body) : undefined) ?? this.suspectedFailure
  }

  /**
   * @param {NonNullable<Chunk['reason']>} own How the parser says that the reply ended.
   * @param {Reply} reply
   * @returns {Verdict} What the vendor's word for the ending means.
   */
  meaningOfReason(own, reply) {
    const { kind } = this
    const detail = quoted(this.reason)
    if (!kind || kind === 'whole') return undefined
    if (kind === 'unknown') return reply.hasContent ? undefined : { cause: 'empty', detail }
    // Whole calls run if a later one was malformed, or if a later reason has overruled "length", which the parser knows.
    const sparesWholeCalls = kind === 'bad-call' || this.reason === 'length'
    if (sparesWholeCalls && own.kind === 'tool-calls' && !reply.hasUnfinishedCall()) return undefined
    return kind === 'token-limit' ? 'max-tokens' : { cause: kind, detail }
  }

  /**
   * @param {NonNullable<Chunk['reason']>} own How the parser says that the reply ended.
   * @param {Reply} reply
   * @param {(event: unknown) => Promise<boolean>} parserTakesAsEnd
   * @returns {Promise<Verdict>}
   */
  async judge(own, reply, parserTakesAsEnd) {
    if (own.kind === 'aborted') return undefined
    const said = this.reportedFailure(reply) ?? this.meaningOfReason(own, reply)
    if (own.kind === 'error') {
      // The parser may know more of an error that we cannot name, unless all that it saw was a cut.
      const isUnnamed = typeof said === 'object' && said.cause === 'vendor' && own.failure?.code !== 'INCOMPLETE'
      return !said || isUnnamed ? failureOfParser(own.failure) : said
    }
    if (said || this.reason) return said
    if (!this.isDone && !this.hasBodyEnded) return undefined

    const isEmpty = !reply.hasContent && (this.isDone || !this.hasReplyBegun)
    if (isEmpty) return { cause: 'empty', detail: quoted(this.strayText.trim()) }
    if (this.isDone || await parserTakesAsEnd(this.lastEvent)) return undefined
    return { cause: 'connection' }
  }
}
