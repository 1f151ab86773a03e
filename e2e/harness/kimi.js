// A loopback Kimi: it refuses the histories that the real one refuses, and streams scripted replies.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

const isBlank = (content) => (Array.isArray(content) ? content.length === 0 : !content?.trim())

function refusal(messages) {
  for (const [at, { role, content, tool_calls: calls, reasoning_content: thought }] of messages.entries()) {
    if (calls?.length) {
      if (thought === undefined) return `message ${at} has tool calls but no reasoning_content`
    } else if (role !== 'tool' && isBlank(content)) return `message ${at} is blank`
  }
}

/**
 * A reply is `{think, say, calls: [{name, arguments}], stall, cut}`, all optional, or `{status}` for an HTTP error.
 * `think` and `say` are a string or a list of pieces. `stall` is a promise to wait for before the reply ends, or
 * `true` to wait until the client hangs up. `cut` ends the stream with no finish reason. A promise among the pieces
 * of `say` holds back the rest. `thinkLate` is reasoning that follows the answer.
 */
async function stream(response, { think = [], say = [], thinkLate, calls = [], stall, cut }, serial) {
  const send = (choice) => response.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`)
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders()
  for (const piece of [think].flat()) send({ delta: { reasoning_content: piece } })
  for (const piece of [say].flat()) {
    if (piece instanceof Promise) await piece
    else send({ delta: { content: piece } })
  }
  if (thinkLate) send({ delta: { reasoning_content: thinkLate } })
  for (const [index, call] of calls.entries()) {
    const fn = { name: call.name, arguments: JSON.stringify(call.arguments) }
    send({ delta: { tool_calls: [{ index, id: `call_${serial}_${index}`, type: 'function', function: fn }] } })
  }
  if (stall === true) return
  await stall
  if (!cut) {
    send({ delta: {}, finish_reason: calls.length ? 'tool_calls' : 'stop' })
    response.write('data: [DONE]\n\n')
  }
  response.end()
}

export async function startKimi() {
  const script = []
  const kimi = {
    /** Every request but those for a title, as `{purpose: 'turn' | 'compaction', status, model, messages, tools}`. */
    requests: [],
    /** Queues replies, each a reply or a function from the request to one. */
    reply: (...replies) => void script.push(...replies),
    /** Drops the replies that were never asked for. */
    forget: () => void script.splice(0),
    /** Answers when nothing is queued. */
    fallback: () => ({ say: 'OK' }),
  }

  const server = createServer(async (incoming, response) => {
    if (incoming.url !== '/chat/completions') return response.writeHead(404).end()
    const body = await json(incoming).catch(() => undefined)
    if (!body) return response.writeHead(400).end('the body is not JSON')
    const request = { ...body, purpose: incoming.headers['x-purpose'] }
    if (request.purpose === 'session-title') return stream(response, { say: 'Test session' })

    const refused = refusal(request.messages)
    const next = refused ? { status: 400 } : script.shift() ?? kimi.fallback
    const reply = typeof next === 'function' ? next(request) : next
    kimi.requests.push({ ...request, status: reply.status ?? 200 })
    if (reply.status) return response.writeHead(reply.status).end(JSON.stringify({ error: { message: refused ?? 'scripted failure' } }))
    return stream(response, reply, kimi.requests.length)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  kimi.url = `http://127.0.0.1:${server.address().port}`
  kimi.close = () => {
    server.closeAllConnections()
    server.close()
  }
  return kimi
}
