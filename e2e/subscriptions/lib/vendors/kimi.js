// Kimi's request, with the fault of Subscriptions: its history has no reasoning_content.
import { openaiMessages } from '../messages.js'
import { httpError, openaiChatStream } from '../wire.js'

export async function* streamOnce({ blob, options, fetchImpl, headers, config, signal }) {
  const response = await (fetchImpl ?? fetch)(`${config.apiBase}/chat/completions`, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json', authorization: `Bearer ${blob.accessToken}` },
    body: JSON.stringify({
      model: options.model,
      stream: true,
      messages: openaiMessages(options),
      tools: options.tools?.map((tool) => ({ type: 'function', function: tool })),
    }),
    signal,
  })
  if (!response.ok) throw httpError(response.status, await response.text())
  yield* openaiChatStream(response.body)
}
