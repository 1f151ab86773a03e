// One vendor's request.
import { httpError } from './wire.js'

/** POSTs `body` as JSON for the argument of a `streamOnce`, and returns the response if it is a success. */
export async function post(url, body, { blob, fetchImpl, headers, signal }) {
  const response = await (fetchImpl ?? fetch)(url, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json', authorization: `Bearer ${blob.accessToken}` },
    body: JSON.stringify(body),
    signal,
  })
  if (!response.ok) throw httpError(response.status, await response.text())
  return response
}
