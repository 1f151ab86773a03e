// Kimi refuses a history in which a tool call has no reasoning beside it, so one call that runs before the patch is
// loaded would end the whole session. Without the guard, Subscriptions swallows that call and the session lives.
import { kindOf } from '../../patch/js/channels.js'
import { stateOf } from './state.js'

/** @import { Chunk } from '../../patch/js/channels.js' */
/** @import { Guard } from './guard.js' */
/** @import { Request } from './live.js' */

/**
 * The vendors that refuse such a history. A user's own provider may lead to one, so they are known by any name that the
 * provider or the model may have. A wrong guess stops only calls that would have been lost anyway.
 */
const STRICT_VENDORS = Object.entries({ Kimi: /kimi|moonshot|\bk\d/i, DeepSeek: /deepseek/i })

/** Subscriptions' names for Kimi, without and with its setting `namespacedRoutes`. */
const KIMI_PROVIDERS = ['kimi', 'subscriptions-kimi']

/** The finishes after which DSH keeps the reply. Any other has an explanation of its own. */
const KEPT_FINISHES = ['stop', 'tool-calls', 'max-tokens']

/**
 * Keeps a reply's tool calls from running if they would end the session.
 * @type {(chunks: AsyncIterable<Chunk>, guard: Guard, request: Request) => AsyncIterable<Chunk>}
 */
export function withoutFatalCalls(chunks, guard, request) {
  const [vendor] = STRICT_VENDORS.find(([, names]) => names.test(`${request.provider} ${request.model}`)) ?? []
  return vendor && !getsReasoning(guard, request) ? stopSwallowedCalls(chunks, guard, request, vendor) : chunks
}

/**
 * Whether a provider's next request is known to carry the reasoning that goes with a call.
 * @type {(guard: Guard, request: Request) => boolean}
 */
function getsReasoning(guard, { provider = '' }) {
  if (guard.isOutsideSubscriptions(provider) || !guard.kimiCallsWork) return false
  if (KIMI_PROVIDERS.includes(provider)) return true
  // Either of two fixes sends it to the vendors that users set up themselves.
  const isFirstLeftOut = guard.proof()?.fixes?.some(({ fix, state }) => fix === 'custom vendor reasoning' && state !== 'already-fixed')
  return !isFirstLeftOut || guard.loadedFixes().has('retries')
}

/**
 * If a reply's first call would have been swallowed, leaves out all its calls and ends it with a message that says why.
 * @param {AsyncIterable<Chunk>} chunks A reply as the provider gave it.
 * @param {Guard} guard
 * @param {Request} request
 * @param {string} vendor
 * @returns {AsyncGenerator<Chunk>}
 */
async function* stopSwallowedCalls(chunks, guard, request, vendor) {
  /** @type {Map<number, string>} The first kind of content at each index, which is the kind that DSH gives it. */
  const kindAt = new Map()
  /** @type {boolean | undefined} Decided at the first call. */
  let stopsCalls

  /** @param {number} index */
  function wouldBeSwallowed(index) {
    if (kindAt.has(index)) return true
    // A patched parser has moved the call out of the thought. Unpatched, it puts whatever follows the thought on its index.
    const followsThought = [...kindAt.values()].join() === 'reasoning'
    return followsThought && !guard.isOutsideSubscriptions(request.provider) && guard.loadedFixes().has('chat stream')
  }

  for await (const chunk of chunks) {
    const kind = kindOf(chunk)
    const index = chunk.index ?? 0
    if (kind === 'tool-call') {
      // The patch may have arrived since the reply began, in time for the request that follows the call.
      stopsCalls ??= wouldBeSwallowed(index) && !getsReasoning(guard, request)
      if (stopsCalls) continue
    }
    if (kind && !kindAt.has(index)) kindAt.set(index, kind)

    if (stopsCalls && chunk.type === 'finish' && KEPT_FINISHES.includes(chunk.reason?.kind ?? '')) {
      guard.activityIn(request.sessionId).callsStopped++
      const messageIndex = Math.max(...kindAt.keys()) + 1
      yield { type: 'block-start', index: messageIndex, blockType: 'text' }
      yield { type: 'text-delta', index: messageIndex, text: stoppedCallMessage(guard, request, vendor) }
      yield { type: 'finish', reason: { kind: 'stop' } }
    } else {
      yield chunk
    }
  }
}

/**
 * It is stored with the reply and read in any client, so it is in both languages.
 * @type {(guard: Guard, request: Request, vendor: string) => string}
 */
function stoppedCallMessage(guard, { provider }, vendor) {
  const [english, chinese] = guard.isOutsideSubscriptions(provider)
    ? [
        `The plugin that serves this model mixed the call into the thought, so ${vendor} might have refused every later message in this session. Channel Guard can patch only Subscriptions. Use another provider for tools.`,
        `提供此模型的插件把调用混进了思考，执行后 ${vendor} 可能会拒绝本会话此后的所有消息。Channel Guard 只能修补 Subscriptions，需要工具时请换用其他服务商。`,
      ]
    : explainUnpatched(stateOf(guard), vendor)
  return `**Channel Guard:** ${vendor}'s tool call was not run. ${english}\n\n**Channel Guard：** ${vendor} 的工具调用没有执行。${chinese}`
}

/** @type {(state: import('./state.js').GuardState, vendor: string) => string[]} The cause and the next step, in English and in Chinese. */
function explainUnpatched({ protection, problems }, vendor) {
  let step = ['Use another model for tools, or type `/channel-guard` for the cause and the remedy.', '需要工具时请换用其他模型，或输入 `/channel-guard` 查看原因和解决办法。']
  if (problems[0]?.code === 'restart') step = ['Restart DSH, then ask again.', '请重启 DSH 后再问一次。']
  else if (protection === 'checking') step = ['The patch is on its way; ask again in a moment.', '补丁正在准备中，请稍后再问一次。']
  return [
    `Subscriptions is running without the patch for ${vendor}, so ${vendor} would have refused every later message in this session. ${step[0]}`,
    `Subscriptions 尚未加载 ${vendor} 的补丁，执行后 ${vendor} 会拒绝本会话此后的所有消息。${step[1]}`,
  ]
}
