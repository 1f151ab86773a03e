// What the stream wrapper must know of each vendor's events.
import { chatRewriter } from './chat.js'
import { chatRecorder, claudeRecorder, geminiRecorder } from './recorders.js'

/**
 * @typedef {object} Format
 * @property {(event: any) => unknown} isReply Whether the event is part of a reply, unlike a ping or an error.
 * @property {(event: any) => unknown} reasonIn The vendor's word for why the reply ended, if this event ends it,
 *   or `true` if it ends it with no word.
 * @property {(event: any) => unknown} errorIn The event's error field.
 * @property {unknown[]} begunAnswer Events of an answer that has begun and not ended.
 * @property {typeof chatRewriter} [rewriter] Makes what changes the events of one stream before the parser reads them.
 * @property {() => import('./recorders.js').Recorder} recorder
 */

/** @type {Format} */
export const chat = {
  isReply: (event) => event.choices?.[0] ?? event.delta,
  reasonIn: (event) => event.choices?.[0]?.finish_reason,
  errorIn: (event) => event.error ?? event.choices?.[0]?.error,
  begunAnswer: [{ choices: [{ delta: { content: '.' } }] }],
  rewriter: chatRewriter,
  recorder: chatRecorder,
}

/** @type {Format} */
export const anthropic = {
  isReply: (event) => event.type && event.type !== 'ping' && event.type !== 'error',
  reasonIn: (event) => event.delta?.stop_reason || event.type === 'message_delta' || event.type === 'message_stop',
  errorIn: (event) => event.error,
  begunAnswer: [{ type: 'content_block_start', index: 1, content_block: { type: 'text' } }],
  recorder: claudeRecorder,
}

/** Antigravity puts each of Gemini's events inside `response`. */
const unwrapped = (/** @type {any} */ event) => event.response ?? event

/** @type {Format} */
export const google = {
  isReply: (event) => unwrapped(event).candidates?.[0],
  reasonIn: (event) => unwrapped(event).candidates?.[0]?.finishReason,
  errorIn(event) {
    const { error = event.error, promptFeedback, candidates } = unwrapped(event)
    // A prompt that got a candidate was not blocked, whatever its feedback says.
    const why = !candidates?.[0] && promptFeedback?.blockReason
    return why ? { type: why, message: `the prompt was blocked: ${why} ${promptFeedback.blockReasonMessage ?? ''}`.trim() } : error
  },
  begunAnswer: [{ candidates: [{ content: { parts: [{ text: '.' }] } }] }],
  recorder: geminiRecorder,
}
