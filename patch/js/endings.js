// Works out how a reply really ended. The parsers report nearly every ending that they do not know as a normal stop.
import { parseJson } from './events.js'
import { failureIn, kindOfEnding, quoted, sentenceIn } from './failures.js'

/** @typedef {import('./channels.js').Chunk} Chunk */
/** @typedef {import('./failures.js').Failure} Failure */
/** @typedef {import('./reply.js').Reply} Reply */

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
  /** @type {Failure | undefined} From an error field. */
  failure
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

    // An error after the reply's end is about something else, such as the connection.
    const kindSoFar = this.reason && kindOfEnding(this.reason)
    if (kindSoFar === 'whole' || kindSoFar === 'limit') return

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
    if (reason === true) this.reason ||= 'stop'
    else if (reason && (!kindSoFar || kindSoFar === 'unknown')) this.reason = String(reason)
  }

  /** @param {string} text */
  noteStray(text) {
    if (this.strayText.length < MAX_STRAY_LENGTH) this.strayText += text
  }

  /** @returns {Failure | undefined} The failure that the vendor itself reported. */
  reportedFailure() {
    if (this.failure) return this.failure
    const kind = this.reason ? kindOfEnding(this.reason) : undefined
    if (kind && kind !== 'broken') return undefined
    // A JSON error in place of events. Google sends it in an array.
    const body = [parseJson(this.strayText)].flat()[0]
    const isErrorBody = body && typeof body === 'object' && !this.format.isReply(body)
    return (isErrorBody ? failureIn(this.format.errorIn(body) ?? body.base_resp ?? body) : undefined) ?? this.suspectedFailure
  }

  /**
   * @param {Reply} reply
   * @returns {Failure | 'max-tokens' | undefined} What the vendor's word for the ending means, unless all is well.
   */
  meaningOfReason(reply) {
    const { reason } = this
    const kind = kindOfEnding(reason)
    if (kind === 'whole') return undefined
    if (kind === 'unknown' && reply.hasContent && !reply.hasUnfinishedCall()) return undefined

    const message = `the vendor ended the reply with "${quoted(reason)}"`
    // On this code DSH compacts the session and asks again.
    if (kind === 'limit' && !reply.hasContent && reason.toLowerCase().includes('context')) return { code: 'CONTEXT_WINDOW_EXCEEDED', message }
    const wouldBeDropped = !reply.hasContent && this.format.dropsEmptyReplies
    if (kind === 'limit') return wouldBeDropped ? { code: 'MAX_TOKENS', message } : 'max-tokens'
    // Antigravity retries a reply that it drops, which often cures it. It does not retry this error, so DSH is asked to.
    if (kind !== 'refused' && wouldBeDropped) return { code: 'SERVER', message }
    return failureIn({ type: reason.toUpperCase(), message })
  }

  /**
   * @param {NonNullable<Chunk['reason']>} own How the parser says that the reply ended.
   * @param {Reply} reply
   * @param {(event: unknown) => Promise<boolean>} parserTakesAsEnd
   * @returns {Promise<Failure | 'max-tokens' | undefined>} Nothing if the parser is right.
   */
  async judge(own, reply, parserTakesAsEnd) {
    if (own.kind === 'aborted') return undefined
    const reported = this.reportedFailure()
    // The vendor's words explain more than a cut does. Any other failure of the parser's stands, unless it must be retried.
    const mustBeRetried = reported?.isBusy || reported?.code === 'SERVER'
    if (own.kind === 'error') return mustBeRetried || own.failure?.code === 'INCOMPLETE' ? reported : undefined
    if (reported) return reported
    // The parser knows "length" itself, so a later reason has overruled it. Calls that are whole may run.
    if (this.reason === 'length' && own.kind === 'tool-calls' && !reply.hasUnfinishedCall()) return undefined
    if (this.reason) return this.meaningOfReason(reply)
    if (!this.isDone && !this.hasBodyEnded) return undefined

    const isEmpty = !reply.hasContent && (this.isDone || !this.hasReplyBegun)
    if (isEmpty) {
      const instead = this.strayText.trim() && `, only this: ${quoted(this.strayText)}`
      return { code: 'EMPTY_RESPONSE', message: `the vendor sent no reply${instead}` }
    }
    if (this.isDone || await parserTakesAsEnd(this.lastEvent)) return undefined
    return { code: 'INCOMPLETE', message: 'the stream ended before the reply did' }
  }
}
