// A Kimi that thinks refuses a history in which a tool call has no reasoning beside it, so one call that runs before the
// patch is loaded ends the whole session. Such a call is stopped, and the reply ends with a record that the page explains.
import { kindOf } from '../../patch/js/channels.js'

/** @import { Chunk } from '../../patch/js/channels.js' */
/** @import { Guard } from './guard.js' */
/** @import { Request } from './live.js' */

/** The causes of the live guard's endings, which are recorded as those of patch/js/causes.js are. */
const STOPPED_CALL = { unpatched: 'call-stopped', otherPlugin: 'call-stopped-elsewhere' }

/** The vendors that refuse such a history, by any name that a provider or a model may have. */
const STRICT_VENDOR = /kimi|moonshot|\bk\d|deepseek/i

/** Subscriptions' own providers, whose ids have a prefix under its setting `namespacedRoutes`. Any other is a user's own, and may lead to Kimi. */
const OWN_PROVIDER = /^(subscriptions-)?(kimi|glm|qwen|copilot|cursor|kiro|ernie|spark|perplexity|jetbrains|replit|cody|ollama|claude|antigravity|codex|grok)$/

/** The finishes after which DSH would run the calls. Any other has an explanation of its own. */
const FINISHES_WITH_CALLS = ['stop', 'tool-calls']

/**
 * How likely a vendor is to refuse the request that follows a call. Only a `sure` one has a call stopped that would have run
 * without the guard. Other hosts serve the strict vendors' models too, so a model's name makes it no more than `possible`.
 * @type {(guard: Guard, request: Request) => 'none' | 'possible' | 'sure'}
 */
function riskOfRefusal(guard, { provider = '', model }) {
  const hasStrictName = STRICT_VENDOR.test(`${provider} ${model}`)
  if (guard.isOutsideSubscriptions(provider)) return hasStrictName ? 'possible' : 'none'

  const isUsersOwn = !OWN_PROVIDER.test(provider)
  const proof = guard.proof()
  // Nothing tells who a user's own vendor is, so it may get the reasoning only after it has refused a request.
  const isLeftOut = isUsersOwn && proof?.fixes?.some(({ id, state }) => id === 'second-try' && state === 'unsupported')
  if (proof?.kimiGetsReasoning && !isLeftOut) return 'none'
  if (STRICT_VENDOR.test(provider)) return 'sure'
  return hasStrictName || isUsersOwn ? 'possible' : 'none'
}

/**
 * @param {Guard} guard
 * @param {Request} request
 * @returns {(chunks: AsyncIterable<Chunk>) => AsyncIterable<Chunk>} Keeps a reply's tool calls from running if they would end the session.
 */
export function callStopper(guard, request) {
  return riskOfRefusal(guard, request) === 'none' ? (chunks) => chunks : (chunks) => stopFatalCalls(chunks, guard, request)
}

/**
 * @param {AsyncIterable<Chunk>} chunks A reply as the provider gave it.
 * @param {Guard} guard
 * @param {Request} request
 * @returns {AsyncGenerator<Chunk>}
 */
async function* stopFatalCalls(chunks, guard, request) {
  /** @type {Set<number | undefined>} DSH would swallow a call at an index that has text or reasoning. */
  const proseIndexes = new Set()
  /** Whether a thought came with no `block-start`. A parser that announces one is someone's mended parser, with a mended history. */
  let isParserFaulty = false
  let isThoughtAnnounced = false
  /** @type {boolean | undefined} Decided at the first call, for all of them. */
  let stopsCalls

  /** @param {Chunk} call */
  function isFatal({ index }) {
    // The patch may have arrived since the reply began, in time for the request that follows the call.
    const risk = riskOfRefusal(guard, request)
    return proseIndexes.has(index) ? risk !== 'none' : risk === 'sure' && isParserFaulty
  }

  for await (const chunk of chunks) {
    const kind = kindOf(chunk)
    if (kind === 'tool-call' && (stopsCalls ??= isFatal(chunk))) continue
    if (kind === 'text' || kind === 'reasoning') proseIndexes.add(chunk.index)
    if (kind === 'reasoning') {
      isThoughtAnnounced ||= chunk.type === 'block-start'
      isParserFaulty ||= !isThoughtAnnounced
    }
    if (stopsCalls && chunk.type === 'finish' && FINISHES_WITH_CALLS.includes(chunk.reason?.kind ?? '')) {
      guard.activityIn(request.sessionId).callsStopped++
      const cause = guard.isOutsideSubscriptions(request.provider) ? STOPPED_CALL.otherPlugin : STOPPED_CALL.unpatched
      // This is the only ending with which DSH keeps the text and does not take the reply for whole.
      yield { type: 'finish', reason: { kind: 'max-tokens', channelGuard: { version: 1, cause } } }
    } else {
      yield chunk
    }
  }
}
