// GLM's request, with the fault of Subscriptions: its history has no reasoning_content.
import { post } from '../http.js'
import { openaiMessages } from '../messages.js'
import { openaiChatStream } from '../wire.js'

export async function* streamOnce({ blob, options, fetchImpl, headers, config, signal }) {
  const body = { model: options.model, stream: true, messages: openaiMessages(options) }
  const response = await post(`${config?.apiBase}/chat/completions`, body, { blob, fetchImpl, headers, signal })
  yield* openaiChatStream(response.body)
}
