// Codex's request.
import { post } from '../http.js'
import { codexResponsesBody } from '../messages.js'
import { streamResponses } from '../responses-stream.js'

export async function* streamOnce({ blob, options, fetchImpl, headers, config, signal }) {
  const response = await post(`${config?.apiBase}/responses`, codexResponsesBody(options, 'Help.'), { blob, fetchImpl, headers, signal })
  yield* streamResponses(response.body)
}
