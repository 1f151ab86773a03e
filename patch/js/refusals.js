// The way back. If a vendor refuses a request, it is sent once more in another form, and a form that works is remembered.
import { FIELD_RULE, fieldRuleOf } from './field.js'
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
 * @property {boolean} [isNew] The request differs from any earlier one in that form.
 * @property {() => void} [remember] Is called if the vendor accepts it.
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

const REFUSAL_STATUSES = [400, 413, 422]

/** A refusal may also come under another status, or inside a stream. A model's name may end in `-thinking`. */
const REFUSAL_WORDS = /reasoning_|signature|[\s`'"]thinking|invalid.(request|argument)/

/** @param {any} failure */
const isRefusal = (failure) => REFUSAL_STATUSES.includes(failure?.status) || REFUSAL_WORDS.test(String(failure?.message).toLowerCase())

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

  /** @param {any} request */
  fillsGaps(request) {
    return this.refusingGaps.has(this.keysOf(request).vendor)
  }

  /**
   * @param {any} given
   * @param {Form} form
   */
  inForm(given, form) {
    const request = this.fillsGaps(given) ? withGapsFilled(given) : given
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
    const words = String(failure.message).toLowerCase()
    const { vendor, session } = this.keysOf(request)
    if (GAP_WORDS.test(words) && !this.fillsGaps(request)) {
      this.refusingGaps.add(vendor)
      return { form, isNew: true }
    }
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

/**
 * Makes one of the rotation's attempts, in each form that a refusal calls for, but in none twice.
 * @param {(request: unknown) => AsyncIterable<Chunk>} send
 * @param {any} request
 * @param {Lessons} lessons
 */
async function* attempt(send, request, lessons) {
  const tried = new Set()
  /** @type {Try['remember']} */
  let remember
  let errorWhenBare
  /** @type {Try | undefined} */
  let next = { form: lessons.formFor(request) }
  while (next) {
    /** @type {Try} */
    const { form, isNew } = next
    remember = isNew ? remember : next.remember
    tried.add(form)
    next = undefined
    let isAccepted = false
    /**
     * @param {unknown} failure
     * @returns {Try | undefined}
     */
    function tryAfter(failure) {
      const other = isAccepted || !failure ? undefined : lessons.secondTry(request, form, failure)
      return other?.isNew || !tried.has(other?.form) ? other : undefined
    }

    try {
      for await (const chunk of send(lessons.inForm(request, form))) {
        // Only the chunks of a content block have an index.
        if (!isAccepted && chunk?.index !== undefined) {
          isAccepted = true
          remember?.()
        }
        if (chunk?.type === 'finish') {
          next = tryAfter(chunk.reason?.failure)
          if (next) break
          nameWriter(chunk, request)
        }
        yield chunk
      }
    } catch (error) {
      next = tryAfter(error)
      if (form === 'bare') errorWhenBare = error
      // If thoughts were added on the chance that they would help, their refusal hides the true cause.
      if (!next) throw form === 'usual' && isRefusal(error) ? errorWhenBare ?? error : error
    }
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
