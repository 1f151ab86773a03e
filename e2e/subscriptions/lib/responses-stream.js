// The parser for Codex. Like Subscriptions' own, it gives each item of a reply a content block.
import { iterateSse, jsonSse } from './sse.js'
import { httpError } from './wire.js'

const kinds = { 'response.output_text.delta': 'text', 'response.reasoning_summary_text.delta': 'reasoning' }

export async function* streamResponses(body) {
  const indexes = new Map()
  let reason = { kind: 'error', failure: { code: 'INCOMPLETE', message: 'the stream was cut' } }
  for await (const data of iterateSse(body)) {
    const { type, delta, response, message } = jsonSse(data) ?? {}
    // FAULT: every bad ending is thrown, a filter's and a token limit's too, so the answer is lost and the account rests.
    if (type === 'response.incomplete') throw httpError(400, `incomplete response (${response.incomplete_details.reason})`)
    if (type === 'response.failed' || type === 'error') throw httpError(400, response?.error.message ?? message)
    const kind = kinds[type]
    if (kind && !indexes.has(kind)) {
      indexes.set(kind, indexes.size)
      yield { type: 'block-start', index: indexes.get(kind), blockType: kind }
    }
    if (kind) yield { type: `${kind}-delta`, index: indexes.get(kind), text: delta }
    if (type === 'response.completed') reason = { kind: 'stop' }
  }
  yield { type: 'finish', reason }
}
