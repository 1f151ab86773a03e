// Wraps Subscriptions' stream parsers: events are made regular going in, and blocks isolated going out.
import { callIdentifier } from './calls.js'
import { channelRouter } from './channels.js'
import { editEvents } from './events.js'

/** @typedef {import('./channels.js').Chunk} Chunk */
/** @typedef {(body: any, ...rest: any[]) => AsyncIterable<Chunk>} Parser */

/**
 * What the guard must know of one vendor's events.
 * @typedef {object} Format
 * @property {(event: any) => unknown} begins truthy once a reply is under way
 * @property {(event: any) => unknown} ends truthy when the reply is whole
 * @property {(event: any) => any} error
 * @property {() => (event: any) => unknown[] | undefined} [editor] makes the edit for one stream
 */

/** @param {unknown} value */
const filled = (value) => typeof value === 'string' && value !== ''

/** @returns {(event: any) => unknown[] | undefined} */
function chatEditor() {
  const identify = callIdentifier()
  return (event) => {
    const holder = event.choices?.[0]?.delta ? event.choices[0] : event
    const { delta } = holder
    if (!delta) return undefined
    let changed = false
    for (const fragment of Array.isArray(delta.tool_calls) ? delta.tool_calls : []) changed = identify(fragment) || changed
    // Vendors that send two of these keys repeat one text.
    if (filled(delta.reasoning) || filled(delta.reasoning_text)) {
      delta.reasoning_content = [delta.reasoning_content, delta.reasoning, delta.reasoning_text].find(filled)
      delta.reasoning = delta.reasoning_text = undefined
      changed = true
    }
    if (!filled(delta.reasoning_content) || !(delta.content || delta.tool_calls?.length)) return changed ? [event] : undefined
    const { content, tool_calls, ...thought } = delta
    holder.delta = { content, tool_calls }
    return [{ choices: [{ index: 0, delta: thought }] }, event]
  }
}

/** @type {Format} */
export const chat = {
  begins: (event) => event.choices?.[0] ?? event.delta,
  ends: (event) => event.choices?.[0]?.finish_reason && event.choices[0].finish_reason !== 'error',
  error: (event) => event.error ?? event.choices?.[0]?.error,
  editor: chatEditor,
}

/** @type {Format} */
export const anthropic = {
  begins: (event) => event.type !== 'ping',
  ends: (event) => event.type === 'message_delta' || event.type === 'message_stop',
  error: (event) => event.error,
}

/** @type {Format} */
export const google = {
  begins: (event) => (event.response ?? event).candidates?.[0],
  ends: (event) => (event.response ?? event).candidates?.[0]?.finishReason,
  error: (event) => event.error ?? event.response?.error,
}

/**
 * @param {any} error what a vendor put in an event's error field
 * @returns {{code: string, message: string} | undefined}
 */
function failureOf(error) {
  if (filled(error)) return { code: 'VENDOR', message: error }
  if (!error || !Object.values(error).some(Boolean)) return undefined
  return { code: String(error.type || error.status || error.code || 'VENDOR'), message: String(error.message || JSON.stringify(error)) }
}

/**
 * Watches one stream's events for how it really ended.
 * @param {Format} format
 */
function streamWatcher(format) {
  const edit = format.editor?.()
  let begun = false
  let ended = false
  /** @type {ReturnType<typeof failureOf>} */
  let failure
  return {
    /** @type {import('./events.js').Edit} */
    see(data) {
      let event
      if (data === '[DONE]') {
        ended = true
        return undefined
      }
      try {
        event = JSON.parse(data)
      } catch {
        // What is not JSON is the parser's to judge.
      }
      if (!event || typeof event !== 'object') return undefined
      if (!ended) {
        failure ??= failureOf(format.error(event))
        begun ||= Boolean(format.begins(event))
        ended = Boolean(format.ends(event))
      }
      return edit?.(event)
    },

    /** @param {Chunk} finish the parser's own last chunk */
    settle(finish) {
      const { reason } = finish
      // The vendor's words explain more than a cut does; any other failure of the parser's stands.
      if (reason?.kind === 'aborted' || (reason?.kind === 'error' && !(failure && reason.failure?.code === 'INCOMPLETE'))) return finish
      if (begun && !ended) failure ??= { code: 'INCOMPLETE', message: 'the stream ended before the reply did' }
      return failure ? { ...finish, reason: { kind: 'error', failure } } : finish
    },
  }
}

/**
 * @param {Parser} parse
 * @param {Format} format
 * @returns {Parser}
 */
export function isolateStream(parse, format) {
  return async function* (original, ...rest) {
    const watcher = streamWatcher(format)
    const route = channelRouter(true)
    const { body, release } = editEvents(original, watcher.see)
    try {
      for await (const chunk of parse(body, ...rest)) {
        for (const routed of route(chunk.type === 'finish' ? watcher.settle(chunk) : chunk)) yield routed
      }
    } finally {
      release?.()
    }
  }
}
