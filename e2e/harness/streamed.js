// Tells a test that part of a reply has reached DSH, which logs a reply only once it has ended.
import { until } from './until.js'

/** Resolves once the page would have been sent `text` of a session's reply. */
export async function streamed(dsh, sessionId, text) {
  const socket = new WebSocket(new URL('/api/remote.mux', dsh.url.replace('http', 'ws')), { headers: { cookie: dsh.cookie } })
  const request = { address: { kind: 'session', sessionId }, assistantStream: true }
  let received = ''
  socket.onopen = () => socket.send(JSON.stringify({ type: 'open', streamId: 'reply', endpoint: 'session/follow', payload: { args: { request } } }))
  socket.onmessage = ({ data }) => (received += data)
  try {
    await until(() => received.includes(text), () => `"${text}" in ${received.slice(-500)}`)
  } finally {
    socket.close()
  }
}
