// Stream parsers with the faults of Subscriptions, each marked FAULT.
import { iterateSse, jsonSse } from './sse.js'

const failed = (code, message) => ({ kind: 'error', failure: { code, message } })

const httpCodes = { 402: 'QUOTA', 429: 'RATE_LIMIT', 502: 'NETWORK', 503: 'NETWORK', 504: 'NETWORK' }

export function httpError(status, bodyText) {
  const namesLimit = status !== 401 && status !== 403 && /quota|rate.?limit|usage.?limit|billing/i.test(bodyText)
  return Object.assign(new Error(`vendor http ${status}: ${bodyText}`), { status, code: httpCodes[status] ?? (namesLimit ? 'QUOTA' : 'VENDOR') })
}

function finish({ reason, answered, called }) {
  // FAULT: a stream cut before any answer ends as a success.
  if (!reason && (answered || called)) return { type: 'finish', reason: failed('INCOMPLETE', 'the stream was cut') }
  const stopped = !reason || reason.kind === 'stop'
  return { type: 'finish', reason: stopped ? { kind: called ? 'tool-calls' : 'stop' } : reason }
}

const chatReasons = {
  length: { kind: 'max-tokens' },
  tool_calls: { kind: 'tool-calls' },
  content_filter: failed('CONTENT_FILTER', 'filtered'),
}

export async function* openaiChatStream(body) {
  const seen = {}
  const slots = new Map()
  const ids = new Map()
  function* open(key, blockType) {
    if (!slots.has(key)) {
      slots.set(key, slots.size)
      yield { type: 'block-start', index: slots.get(key), blockType }
    }
    return slots.get(key)
  }
  for await (const data of iterateSse(body)) {
    if (data === '[DONE]') seen.reason ??= { kind: 'stop' }
    const event = jsonSse(data)
    const choice = event?.choices?.[0]
    const { content, reasoning_content: thought, tool_calls: calls } = choice?.delta ?? {}
    // FAULT: content comes before reasoning, which has no block and only one key. Errors are ignored.
    if (content) {
      seen.answered = true
      yield { type: 'text-delta', index: yield* open('text', 'text'), text: content }
    }
    if (thought) yield { type: 'reasoning-delta', index: 0, text: thought }
    for (const call of calls ?? []) {
      seen.called = true
      // FAULT: calls are told apart by index alone.
      const index = yield* open(call.index, 'tool-call')
      if (call.id) ids.set(index, call.id)
      const { name, arguments: part } = call.function ?? {}
      yield { type: 'tool-call-delta', index, id: ids.get(index) ?? `call_${index}`, ...(name && { name }), argumentsDelta: part ?? '' }
    }
    if (event?.usage) yield { type: 'usage', usage: event.usage }
    // FAULT: any other reason, such as GLM's network_error, ends as a success.
    if (choice?.finish_reason) seen.reason = chatReasons[choice.finish_reason] ?? { kind: 'stop' }
  }
  yield finish(seen)
}

export async function* anthropicStream(body) {
  const seen = {}
  const ids = new Map()
  for await (const data of iterateSse(body)) {
    const { type, index, content_block: block, delta, usage, error } = jsonSse(data) ?? {}
    // FAULT: thinking has no block, and a cut in the first block goes unnoticed.
    if (block?.type === 'text') {
      seen.answered = index > 0
      yield { type: 'block-start', index, blockType: 'text' }
    }
    if (block?.type === 'tool_use') {
      seen.called = true
      ids.set(index, block.id)
      yield { type: 'block-start', index, blockType: 'tool-call' }
      yield { type: 'tool-call-delta', index, id: block.id, name: block.name, argumentsDelta: '' }
    }
    if (delta?.thinking) yield { type: 'reasoning-delta', index, text: delta.thinking }
    if (delta?.text) yield { type: 'text-delta', index, text: delta.text }
    if (delta?.partial_json) yield { type: 'tool-call-delta', index, id: ids.get(index), argumentsDelta: delta.partial_json }
    if (usage) yield { type: 'usage', usage }
    // FAULT: a refusal ends as a success.
    if (type === 'message_delta') seen.reason = { kind: delta?.stop_reason === 'max_tokens' ? 'max-tokens' : 'stop' }
    if (type === 'error') seen.reason = failed(error.type, error.message)
  }
  yield finish(seen)
}

const googleFilters = ['SAFETY', 'RECITATION', 'BLOCKLIST', 'PROHIBITED_CONTENT', 'SPII']

export async function* googleStream(body, { signal, idleTimeoutMs } = {}) {
  const seen = { called: 0 }
  for await (const data of iterateSse(body, { signal, idleTimeoutMs })) {
    const event = jsonSse(data)
    const { candidates, usageMetadata } = event?.response ?? event ?? {}
    for (const { text, thought, functionCall } of candidates?.[0]?.content?.parts ?? []) {
      // FAULT: thought and text share index 0.
      if (text && !thought && !seen.answered) {
        seen.answered = true
        yield { type: 'block-start', index: 0, blockType: 'text' }
      }
      if (text) yield { type: thought ? 'reasoning-delta' : 'text-delta', index: 0, text }
      if (functionCall) {
        const index = ++seen.called
        yield { type: 'block-start', index, blockType: 'tool-call' }
        yield { type: 'tool-call-delta', index, id: `call_${index}`, name: functionCall.name, argumentsDelta: JSON.stringify(functionCall.args ?? {}) }
      }
    }
    if (usageMetadata) yield { type: 'usage', usage: usageMetadata }
    const why = candidates?.[0]?.finishReason
    // FAULT: a malformed call, a blocked prompt and an error all end as a success.
    if (why) seen.reason = googleFilters.includes(why) ? failed(why, why) : { kind: why === 'MAX_TOKENS' ? 'max-tokens' : 'stop' }
  }
  yield finish(seen)
}
