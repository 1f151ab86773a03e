// Wraps Subscriptions' stream parsers. Going in, events are made regular. Coming out, each kind of content gets a
// content block of its own, and the reply ends as it really did.
import { channelRouter } from './channels.js'
import { Ending } from './endings.js'
import { editEvents, framesOf, parseJson, sourceLike } from './events.js'
import { Reply } from './reply.js'
import { brokenOff, isBreakdown } from './rotation.js'
import { uncoveredStarts } from './uncovered.js'

export { anthropic, chat, google } from './formats.js'

/** @typedef {import('./channels.js').Chunk} Chunk */
/** @typedef {import('./failures.js').Failure} Failure */
/** @typedef {import('./formats.js').Format} Format */
/** @typedef {(source: any, ...rest: any[]) => AsyncIterable<Chunk>} Parser */

const toData = (/** @type {unknown} */ event) => JSON.stringify(event)

/**
 * Shows each event to `ending`, and lets `rewriter` change it.
 * @param {Ending} ending
 * @param {import('./formats.js').Rewriter} [rewriter]
 * @returns {import('./events.js').Editor}
 */
function editorFor(ending, rewriter) {
  const flush = () => rewriter?.flush().map(toData) ?? []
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
 * Subscriptions retries and changes accounts only on a throw, so a busy vendor is thrown as its HTTP error would be.
 * After content, a throw would only rest the account; a finish chunk lets DSH ask again.
 * @param {Failure} failure
 * @param {Reply} reply
 * @param {Format} format
 */
function mustBeThrown(failure, reply, format) {
  if (reply.hasContent) return false
  const saysMoreThanEmpty = failure.code !== 'EMPTY_RESPONSE' && failure.code !== 'INCOMPLETE'
  return Boolean(failure.isBusy || (format.dropsEmptyReplies && saysMoreThanEmpty))
}

/**
 * @param {Parser} parse
 * @param {Format} format
 * @returns {Parser}
 */
export function isolateStream(parse, format) {
  return async function* (source, ...rest) {
    const ending = new Ending(format)
    const rewriter = format.rewriter?.()
    const reply = new Reply()
    const route = channelRouter(true)

    /** @type {(finish: Chunk) => Promise<Chunk>} */
    async function settle(finish) {
      const own = finish.reason ?? { kind: 'stop' }
      const parseText = (/** @type {string} */ text) => parse(sourceLike(source, text), ...rest)
      const verdict = await ending.judge(own, reply, (event) => takesAsEnd(parseText, format, event))
      if (verdict === 'max-tokens') return { ...finish, reason: { ...own, kind: verdict } }

      /** @type {Failure | undefined} */
      const found = verdict ?? (own.kind === 'error' ? own.failure : undefined)
      if (!found) return finish
      const failure = { code: found.code, message: found.message }
      // DSH takes the code of an error that is not its own only if `failure` agrees with it.
      if (mustBeThrown(found, reply, format)) throw Object.assign(new Error(failure.message), { code: failure.code, status: found.status, failure })
      return verdict ? { ...finish, reason: { kind: 'error', failure } } : finish
    }

    const { edited, release } = editEvents(source, editorFor(ending, rewriter))
    try {
      for await (const chunk of parse(edited, ...rest)) {
        if (chunk.type === 'finish') {
          yield await settle(chunk)
          continue
        }
        for (const routed of route(chunk)) {
          if (routed.blockType === 'reasoning' && rewriter?.hasUncoveredThought()) uncoveredStarts().add(routed)
          yield reply.add(routed)
        }
      }
    } catch (error) {
      // Subscriptions would have tried again had this thought not been delivered, so DSH is asked to.
      const isStillThinking = rewriter?.hasUncoveredThought() && reply.hasContent && !reply.hasAnswer
      if (!isStillThinking || !isBreakdown(error)) throw error
      yield* brokenOff(error.message)
    } finally {
      release?.()
    }
  }
}
