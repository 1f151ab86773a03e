// Claude's request.
import { post } from '../http.js'
import { anthropicPayload } from '../messages.js'
import { anthropicStream } from '../wire.js'

export async function* streamOnce({ blob, options, fetchImpl, headers, config, signal }) {
  const response = await post(`${config?.apiBase}/v1/messages`, anthropicPayload(options), { blob, fetchImpl, headers, signal })
  yield* anthropicStream(response.body)
}
