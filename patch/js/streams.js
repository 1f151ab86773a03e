// Wraps Subscriptions' stream parsers. Going in, events are made regular. Coming out, each kind of content gets a
// content block of its own, and the reply ends as it really did.
import { reasonFor } from './causes.js'
import { callNamer, channelRouter } from './channels.js'
import { Ending } from './endings.js'
import { editEvents, framesOf, parseJson, sourceLike } from './events.js'
import { failureOfThrow } from './failures.js'
import { withTrace } from './recorders.js'
import { Reply } from './reply.js'
import { emptyEndings } from './rotation.js'
import { inPlaceOfHeldText } from './sentinel.js'

export { anthropic, chat, google } from './formats.js'

/** @typedef {import('./channels.js').Chunk} Chunk */
/** @typedef {import('./formats.js').Format} Format */
/** @typedef {(source: any, ...rest: any[]) => AsyncIterable<Chunk>} Parser */

/** As DSH itself ends a stream that throws after a cancel. */
const CANCELLED = { kind: 'aborted', failure: { code: 'ABORTED', message: 'The reply was cancelled.' } }

const toData = (/** @type {unknown} */ event) => JSON.stringify(event)

/**
 * Shows each event to `ending` and `recorder`, and lets `rewriter` change it.
 * @param {Ending} ending
 * @param {import('./recorders.js').Recorder} recorder
 * @param {ReturnType<typeof import('./chat.js').chatRewriter>} [rewriter]
 * @returns {import('./events.js').Editor}
 */
function editorFor(ending, recorder, rewriter) {
  const flush = () => rewriter?.flush(ending.isDone && !ending.reason).map(toData) ?? []
  return {
    event(data) {
      if (data === '[DONE]') {
        ending.isDone = true
        return [...flush(), data]
      }
      const event = parseJson(data)
      // What is not a JSON object goes on as it is.
      if (!event || typeof event !== 'object') {
        ending.noteStray(data)
        return undefined
      }
      ending.noteEvent(event)
      recorder.note(event)
      return rewriter?.rewrite(event)?.map(toData)
    },
    stray: (text) => ending.noteStray(text),
    end() {
      ending.hasBodyEnded = true
      return flush()
    },
  }
}

/**
 * Asks a parser whether an event ends a reply, as a usage event may, by giving it an answer that is cut with and
 * without that event. A parser notices a cut only in an answer, so its silence about the real reply says nothing.
 * @param {(text: string) => AsyncIterable<Chunk>} parseText
 * @param {Format} format
 * @param {unknown} event
 */
async function takesAsEnd(parseText, format, event) {
  /** @param {unknown[]} events */
  async function fails(events) {
    try {
      for await (const { reason } of parseText(framesOf(events.map(toData)))) {
        if (reason?.kind === 'error') return true
      }
      return false
    } catch {
      return true
    }
  }
  if (await fails([...format.begunAnswer, event ?? {}])) return false
  // A parser that never notices a cut cannot be asked, and is believed only where usage makes an end likely.
  return toData(event ?? {}).includes('"usage') || fails(format.begunAnswer)
}

/**
 * Nothing is thrown once the reply has begun, not even a cancel. Subscriptions would rest the account for that, or
 * try again inside the same reply, and DSH would then run the calls of both attempts.
 * @param {Parser} parse
 * @param {Format} format
 * @returns {Parser}
 */
export function isolateStream(parse, format) {
  return async function* (source, ...rest) {
    const signal = rest[0]?.signal
    const ending = new Ending(format)
    const recorder = format.recorder()
    const rewriter = format.rewriter?.()
    const reply = new Reply()
    const route = channelRouter(true)
    const withOwnId = callNamer()

    /** @param {NonNullable<Chunk['reason']>} own How the parser says that the reply ended. */
    async function trueReason(own) {
      const parseText = (/** @type {string} */ text) => parse(sourceLike(source, text), ...rest)
      const verdict = await ending.judge(own, reply, (event) => takesAsEnd(parseText, format, event))
      if (!verdict) return own
      return verdict === 'max-tokens' ? { kind: verdict } : reasonFor(verdict, reply.hasAnswer)
    }

    const { edited, release } = editEvents(source, editorFor(ending, recorder, rewriter))
    try {
      for await (const chunk of parse(edited, ...rest)) {
        if (chunk.type !== 'finish') {
          for (const routed of route(chunk)) {
            reply.add(routed)
            yield withOwnId(routed)
            if (routed.blockType === 'text' && rewriter && !reply.hasContent) yield* inPlaceOfHeldText(routed, rewriter)
          }
          continue
        }
        const reason = await trueReason(chunk.reason ?? { kind: 'stop' })
        if (!reply.hasContent && signal) emptyEndings().set(signal, reason)
        yield withTrace({ ...chunk, reason }, recorder, reply)
      }
    } catch (error) {
      const hasBegun = reply.hasContent || Boolean(rewriter?.heldDeltas())
      if (!hasBegun) throw error
      const failure = failureOfThrow(error, signal)
      // A vendor may say what is wrong, and then hang up.
      const reason = failure ? reasonFor(ending.failure ?? failure, reply.hasAnswer) : CANCELLED
      yield withTrace({ type: 'finish', reason }, recorder, reply)
    } finally {
      release?.()
    }
  }
}
