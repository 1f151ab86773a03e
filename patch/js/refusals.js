// The way back. If a vendor refuses a request, it is sent once more in another form, and a form that works is remembered.
import { isRefusal, wordsOf } from './failures.js'
import { FIELD_RULE, fieldRuleOf } from './field.js'
import { isContent } from './reply.js'
import { IS_WITHHELD, isSameWriter, traceIn, writerOf } from './thoughts.js'
import { FILLER } from './turns.js'

/** @typedef {import('./channels.js').Chunk & {replayState?: unknown}} Chunk */
/** @typedef {import('./turns.js').Message} Message */

/**
 * A `usual` request has each model's own thoughts. One that is `bare` has none, and nothing else that we would add for
 * them. The third has `reasoning_content` on `every` assistant message too, as Kimi and DeepSeek want.
 * @typedef {'usual' | 'bare' | 'every'} Form
 */

/**
 * @typedef {object} Try
 * @property {Form} form
 * @property {() => void} [remember] Is called if the vendor accepts it.
 */

/**
 * How a try failed before any content: with a `finish` chunk that has the failure, or else by throwing it.
 * @typedef {{failure: any, finish?: Chunk}} Setback
 */

const FIELD_NAME = 'reasoning_content'

/** How vendors say that they want the field, as in Kimi's "reasoning_content is missing in assistant tool call message". */
const DEMAND_WORDS = /missing|requir|must be passed|must include|no reasoning_content/

/** Only words this near to the field's name are taken to be about it. */
const DEMAND_DISTANCE = 80

/**
 * @param {string} words A vendor's error, in lower case.
 * @param {any} request
 * @param {boolean} hadThoughts
 */
function demandsField(words, request, hadThoughts) {
  const at = words.indexOf(FIELD_NAME)
  if (at < 0) return false
  if (DEMAND_WORDS.test(words.slice(Math.max(0, at - DEMAND_DISTANCE), at + DEMAND_DISTANCE))) return true
  // In any other words, a vendor that did not get the field wants it, unless its error only quotes the conversation.
  return !hadThoughts && !JSON.stringify([request.system, request.messages.map((/** @type {Message} */ message) => message?.content)]).includes(FIELD_NAME)
}

/** Mistral's words. A reply that ends as an error is not stored, and so leaves such a gap. */
const GAP_WORDS = /after role \W*tool/

/**
 * Puts a reply between each tool's result and a user's message that follows it.
 * @param {any} request
 */
function withGapsFilled(request) {
  const messages = request.messages.flatMap((/** @type {Message} */ message, /** @type {number} */ at) => {
    const followsResult = request.messages[at - 1]?.role === 'tool' && !['tool', 'assistant'].includes(message?.role)
    return followsResult ? [{ role: 'assistant', content: [{ type: 'text', text: FILLER }] }, message] : [message]
  })
  return { ...request, messages }
}

/** As in Groq's "property 'reasoning' is unsupported". Such a refusal is not about one session. */
const PLAIN_FIELD = /\breasoning(_content)?\b/

/**
 * Whether a message's thought goes back as anything but tags or `reasoning_content`.
 * @param {Message} message
 */
function isRisky(message) {
  const trace = traceIn(message.source?.replayState)
  return trace !== undefined && (trace.digest !== undefined || !(trace.tags || trace.field === FIELD_NAME))
}

/** What has been learned from refusals since DSH started. */
class Lessons {
  /** @type {Map<string, Form>} By vendor, or by vendor and session. */
  forms = new Map()
  /** @type {WeakSet<object>} The `source` of each message whose thought was refused. Copies of a message share it. */
  refused = new WeakSet()

  /** @type {Set<string>} The vendors that want a reply after every tool's result. */
  refusingGaps = new Set()

  isRefused = (/** @type {Message} */ { source }) => source !== undefined && this.refused.has(source)

  /**
   * One gateway may lead to several vendors, which only the model tells apart.
   * @param {any} request
   */
  keysOf({ provider, model, sessionId }) {
    return { vendor: `${provider} ${model}`, session: `${provider} ${model} in ${sessionId}` }
  }

  /** @param {any} request */
  formFor(request) {
    const { vendor, session } = this.keysOf(request)
    return this.forms.get(session) ?? this.forms.get(vendor) ?? 'usual'
  }

  /**
   * @param {any} request
   * @param {unknown} failure
   * @returns {boolean} Whether that is news.
   */
  learnGapRefusal(request, failure) {
    const { vendor } = this.keysOf(request)
    const isNews = GAP_WORDS.test(wordsOf(failure)) && !this.refusingGaps.has(vendor)
    if (isNews) this.refusingGaps.add(vendor)
    return isNews
  }

  /**
   * @param {any} given
   * @param {Form} form
   */
  inForm(given, form) {
    const request = this.refusingGaps.has(this.keysOf(given).vendor) ? withGapsFilled(given) : given
    if (form === 'bare') return { ...request, [FIELD_RULE]: 'none', [IS_WITHHELD]: () => true }
    return { ...request, [IS_WITHHELD]: this.isRefused, ...(form === 'every' && { [FIELD_RULE]: form }) }
  }

  /**
   * @param {any} request
   * @param {Form} form The one in which it failed.
   * @param {any} failure What it threw, or the failure of its finish chunk.
   * @returns {Try | undefined}
   */
  secondTry(request, form, failure) {
    const words = wordsOf(failure)
    const { vendor, session } = this.keysOf(request)
    // DSH compacts after an overflow, which serves better than leaving thoughts out.
    if (!isRefusal(failure) || failure.code === 'CONTEXT_WINDOW_EXCEEDED' || !Array.isArray(request.messages)) return undefined

    /** @type {(next: Form, key: string, lesson?: Form) => Try} */
    const learn = (next, key, lesson = next) => ({
      form: next,
      remember: () => {
        this.forms.delete(session)
        this.forms.set(key, lesson)
      },
    })

    const rule = form === 'every' ? form : fieldRuleOf(request)
    /** @type {Message[]} The turns to which we add something, unless the form is bare. */
    const replies = request.messages.filter((/** @type {Message} */ message) => {
      const trace = traceIn(message?.source?.replayState)
      return message?.role === 'assistant' && (rule === 'every' || (trace ? isSameWriter(writerOf(message, trace), request) : rule === 'reasoned'))
    })
    const sent = replies.filter((message) => !this.isRefused(message))

    const hadEveryField = form !== 'bare' && rule === 'every'
    if (demandsField(words, request, form !== 'bare' && sent.length > 0)) return hadEveryField ? undefined : learn('every', vendor)
    if (sent.length === 0) return undefined
    if (form === 'bare') return learn('usual', vendor)
    if (PLAIN_FIELD.test(words)) return learn('bare', vendor)
    // The address may lead to another vendor by now.
    if (form === 'every') return learn('bare', vendor, 'usual')
    // Kimi itself is certain to refuse a tool loop without its field.
    if (rule === 'every' && !sent.some(isRisky)) return undefined
    const refusesEvenFreshThoughts = sent.length === 1 && replies.length > 1
    if (refusesEvenFreshThoughts) return learn('bare', session)
    // A signature goes stale when what came before it changes, as in a compaction. Those of later replies are good again.
    return { form: 'bare', remember: () => sent.forEach(({ source }) => source && this.refused.add(source)) }
  }
}

/** How a vendor names what it missed in a request that had no thoughts. */
const THOUGHT_WORDS = /reasoning.(content|details|opaque|text)|signature|[\s`'"]thinking/

/**
 * Picks what to report when no form has worked. A form that was tried on the chance that it would help may have been
 * refused for itself, which would hide the true cause.
 * @param {Map<Form, Setback>} setbacks
 * @param {Setback} last
 */
function trueCause(setbacks, last) {
  const bare = setbacks.get('bare')
  if (!bare || !isRefusal(last.failure)) return last
  const wantedThoughts = THOUGHT_WORDS.test(wordsOf(bare.failure))
  return wantedThoughts ? setbacks.get('every') ?? setbacks.get('usual') ?? last : bare
}

/**
 * Makes one of the rotation's attempts, in each form that a refusal calls for, but never the same request twice.
 * @param {(request: unknown) => AsyncIterable<Chunk>} send
 * @param {any} request
 * @param {Lessons} lessons
 */
async function* attempt(send, request, lessons) {
  /** @type {Map<Form, Setback>} */
  const setbacks = new Map()
  /** @type {Try} */
  let current = { form: lessons.formFor(request) }
  while (true) {
    let isAccepted = false
    /** @type {Setback | undefined} */
    let setback
    try {
      for await (const chunk of send(lessons.inForm(request, current.form))) {
        if (!isAccepted && isContent(chunk)) {
          isAccepted = true
          current.remember?.()
        }
        if (chunk?.type === 'finish') nameWriter(chunk, request)
        if (!isAccepted && chunk?.reason?.failure) setback = { failure: chunk.reason.failure, finish: chunk }
        else yield chunk
      }
    } catch (error) {
      if (isAccepted) throw error
      setback = { failure: error }
    }
    if (!setback) return
    if (lessons.learnGapRefusal(request, setback.failure)) continue

    setbacks.set(current.form, setback)
    const next = lessons.secondTry(request, current.form, setback.failure)
    if (!next || setbacks.has(next.form)) {
      const { failure, finish } = trueCause(setbacks, setback)
      if (!finish) throw failure
      yield finish
      return
    }
    current = next
  }
}

/**
 * Wraps the rotation, through which every provider's requests pass, including those of the custom vendors that
 * Subscriptions made before the patch was loaded.
 * @param {import('./rotation.js').Rotation} rotate
 * @returns {import('./rotation.js').Rotation}
 */
export function tryAnotherForm(rotate) {
  const lessons = new Lessons()
  return (plan, ...rest) => {
    /** @type {import('./rotation.js').Attempt} */
    const streamOnce = (account, request, ...more) => attempt((given) => plan.streamOnce(account, given, ...more), request ?? {}, lessons)
    return rotate({ ...plan, streamOnce }, ...rest)
  }
}

/**
 * A parser does not know whose reply it reads, so that is added to its trace here.
 * @param {Chunk} finish
 * @param {any} request
 */
function nameWriter(finish, { provider, model }) {
  const trace = traceIn(finish.replayState)
  if (trace && provider && model) Object.assign(trace, { provider, model })
}

/**
 * Wraps a builder, for a package whose rotation could not be wrapped. With no way back, only tags and
 * `reasoning_content` are returned, since a session would be worse off without those than without the patch.
 * @param {import('./history.js').Builder} build
 * @returns {import('./history.js').Builder}
 */
export function takeNoRisks(build) {
  return (request, ...rest) => build({ ...request, [IS_WITHHELD]: isRisky }, ...rest)
}
