// Kimi refuses a history in which a tool call has no reasoning beside it, so one call that runs before the patch is
// loaded would end the whole session. Without the guard, Subscriptions swallows that call and the session lives.
import { kindOf } from '../../patch/js/channels.js'
import { stateOf } from './state.js'
import { stoppedCallMessage } from './words.js'

/** @import { Chunk } from '../../patch/js/channels.js' */

/** Subscriptions' names for Kimi, without and with its setting `namespacedRoutes`. */
const KIMI_PROVIDERS = ['kimi', 'subscriptions-kimi']

/** The finishes after which DSH keeps the reply. Any other has an explanation of its own. */
const KEPT_FINISHES = ['stop', 'tool-calls', 'max-tokens']

/**
 * If a reply's first call would have been swallowed, leaves out all its calls and ends it with a message that says why.
 * @param {AsyncIterable<Chunk>} chunks A reply as the provider gave it.
 * @param {import('./guard.js').Guard} guard
 * @param {import('./live.js').Request} request
 * @returns {AsyncGenerator<Chunk>}
 */
export async function* stopFatalCalls(chunks, guard, request) {
  /** @type {Map<number, string>} The first kind of content at each index, which is the kind that DSH gives it. */
  const kindAt = new Map()
  /** @type {boolean | undefined} Decided at the first call. */
  let stopsCalls

  /** @param {number} index */
  function wouldBeSwallowed(index) {
    // A patched parser has moved the call out of the thought. Unpatched, it puts whatever follows the thought on its index.
    const followsThought = [...kindAt.values()].join() === 'reasoning'
    const isParserPatched = KIMI_PROVIDERS.includes(request.provider ?? '') && guard.loadedFixes().has('chat stream')
    return kindAt.has(index) || (isParserPatched && followsThought)
  }

  for await (const chunk of chunks) {
    const kind = kindOf(chunk)
    const index = chunk.index ?? 0
    if (kind === 'tool-call') {
      // The patch may have arrived since the reply began, in time for the request that follows the call.
      stopsCalls ??= wouldBeSwallowed(index) && !guard.kimiCallsWork
      if (stopsCalls) continue
    }
    if (kind && !kindAt.has(index)) kindAt.set(index, kind)

    if (stopsCalls && chunk.type === 'finish' && KEPT_FINISHES.includes(chunk.reason?.kind ?? '')) {
      guard.activityIn(request.sessionId).callsStopped++
      const messageIndex = Math.max(...kindAt.keys()) + 1
      yield { type: 'block-start', index: messageIndex, blockType: 'text' }
      yield { type: 'text-delta', index: messageIndex, text: stoppedCallMessage(stateOf(guard)) }
      yield { type: 'finish', reason: { kind: 'stop' } }
    } else {
      yield chunk
    }
  }
}
