// A loopback Kimi: it refuses the histories that the real one refuses, and streams scripted replies.
// It answers for the stand-in's other vendors too, each under a path of its own; see vendors.js.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { vendors } from './vendors.js'

export const sse = (events, eol = '\n') => events.map((event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}${eol}${eol}`).join('')

/** Sends `{events}` or a raw `{body}`. With `reset`, a promise, the connection is broken once that has resolved. */
async function sendRaw(response, { events, body = sse(events), reset }) {
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  if (!reset) return response.end(body)
  response.write(body)
  await reset
  response.destroy()
}

function answer(response, vendor, reply, request, serial) {
  if (reply.events || reply.body !== undefined) return sendRaw(response, reply)
  return vendor.events ? sendRaw(response, { events: vendor.events(reply, request, serial) }) : stream(response, vendor, reply, request, serial)
}

/**
 * A reply is `{think, say, calls: [{id, name, arguments}], stall, cut}`, all optional, `{status}` for an HTTP error, or
 * what `sendRaw` takes. A vendor with a format of its own knows only the first three.
 * `think` and `say` are a string or a list of pieces. `stall` is a promise to wait for before the reply ends, or
 * `true` to wait until the client hangs up. `cut` ends the stream with no finish reason. A promise among the pieces
 * of `say` holds back the rest. `thinkLate` is reasoning that follows the answer.
 */
async function stream(response, vendor, { think, say = [], thinkLate, calls = [], stall, cut }, request, serial) {
  const send = (choice) => response.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`)
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders()
  for (const delta of think === undefined ? [] : vendor.thinking([think].flat(), request)) send({ delta })
  for (const piece of [say].flat()) {
    if (piece instanceof Promise) await piece
    else send({ delta: { content: piece } })
  }
  if (thinkLate) send({ delta: { reasoning_content: thinkLate } })
  for (const [index, call] of calls.entries()) {
    const fn = { name: call.name, arguments: JSON.stringify(call.arguments) }
    send({ delta: { tool_calls: [{ index, id: call.id ?? `call_${serial}_${index}`, type: 'function', function: fn }] } })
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
    /** Every request but those for a title, as `{purpose: 'turn' | 'compaction', vendor, account, status, model, messages, tools}`. */
    requests: [],
    /** Queues replies, each a reply or a function from the request to one. */
    reply: (...replies) => void script.push(...replies),
    /** Drops the replies that were never asked for. */
    forget: () => void script.splice(0),
    /** Answers when nothing is queued. */
    fallback: () => ({ say: 'OK' }),
  }

  const server = createServer(async (incoming, response) => {
    const vendor = vendors[incoming.url]
    if (!vendor) return response.writeHead(404).end()
    const body = await json(incoming).catch(() => undefined)
    if (!body) return response.writeHead(400).end('the body is not JSON')
    const request = { ...body, purpose: incoming.headers['x-purpose'], vendor: vendor.name, account: incoming.headers.authorization?.replace('Bearer ', '') }
    if (request.purpose === 'session-title') return answer(response, vendor, { say: 'Test session' }, request)

    const refused = vendor.refusal?.(request)
    const next = refused ? { status: 400 } : script.shift() ?? kimi.fallback
    const reply = typeof next === 'function' ? next(request) : next
    kimi.requests.push({ ...request, status: reply.status ?? 200 })
    if (reply.status) return response.writeHead(reply.status).end(JSON.stringify({ error: { message: refused ?? 'scripted failure' } }))
    return answer(response, vendor, reply, request, kimi.requests.length)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  kimi.url = `http://127.0.0.1:${server.address().port}`
  kimi.close = () => {
    server.closeAllConnections()
    server.close()
  }
  return kimi
}
