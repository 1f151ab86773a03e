// Antigravity's request, with the fault of Subscriptions.
import { post } from '../http.js'
import { googleContents } from '../messages.js'
import { googleStream } from '../wire.js'

export async function* streamOnce({ blob, options, fetchImpl, headers, config, signal }) {
  const envelope = { model: options.model, request: googleContents(options) }
  for (let attempts = 0; attempts < 2; attempts++) {
    const response = await post(`${config?.apiBase}/v1internal:streamGenerateContent`, envelope, { blob, fetchImpl, headers, signal })
    const waiting = []
    let hasContent = false
    for await (const chunk of googleStream(response.body, { signal, idleTimeoutMs: 30_000 })) {
      waiting.push(chunk)
      hasContent ||= chunk.type.endsWith('-delta')
      if (hasContent) yield* waiting.splice(0)
    }
    // FAULT: the finish chunk of a reply with no content is dropped, and with it the vendor's reason.
    if (hasContent) return
  }
  throw Object.assign(new Error('Antigravity returned no content'), { code: 'EMPTY_RESPONSE' })
}
