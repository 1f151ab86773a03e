// A chat vendor that the user describes. As in Subscriptions, Kimi set up this way goes around kimi.js.
import { post } from '../http.js'
import { openaiMessages } from '../messages.js'
import { openaiChatStream } from '../wire.js'

export function createChatVendor(profile) {
  return {
    id: profile.id,
    async *streamOnce({ blob, options, fetchImpl, headers, config, signal }) {
      const body = { model: options.model, stream: true, messages: openaiMessages(options) }
      const response = await post(`${config?.apiBase || profile.apiBase}/chat/completions`, body, { blob, fetchImpl, headers, signal })
      yield* openaiChatStream(response.body)
    },
  }
}
