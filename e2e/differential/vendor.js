// The vendor of one scripted turn. It runs inside DSH as Subscriptions' fetch, so that a break or a Stop comes at the
// very same event in every run. What it refuses, and how it signs its thoughts, is the loopback server's.
import { setImmediate as nextTask } from 'node:timers/promises'
import { sse } from '../harness/kimi.js'
import { vendors } from '../harness/vendors.js'

export const TOOL = 'note'

const chatDelta = (delta, reason) => ({ choices: [{ delta, finish_reason: reason }] })
const chatEnding = (reason) => [chatDelta({}, reason), '[DONE]']
const claudeError = (type, message) => [{ type: 'error', error: { type, message } }]
const claudeEnding = (reason) => [{ type: 'message_delta', delta: { stop_reason: reason } }]
const geminiError = (code, status, message) => [{ error: { code, status, message } }]
const geminiEnding = (finishReason) => [{ response: { candidates: [{ finishReason }] } }]
const codexError = (code, message) => [{ type: 'response.failed', response: { error: { code, message } } }]
const codexEnding = (reason) => [{ type: 'response.incomplete', response: { incomplete_details: { reason } } }]

/**
 * A fault is an HTTP `status`, a `change` to the reply, something that `happens` to the connection, or for each format
 * the events that end the reply. `restsAccount` marks those for which Subscriptions by itself rests an account.
 */
export const FAULTS = {
  'HTTP 429': { status: 429, restsAccount: true },
  'HTTP 500': { status: 500, restsAccount: true },
  'HTTP 503': { status: 503 },
  'cut': { happens: 'end', restsAccount: true },
  'reset': { happens: 'reset', restsAccount: true },
  'Stop': { happens: 'stop', restsAccount: true },
  'notice': { change: () => ({ say: ['The model is ', 'currently overloaded.'] }), restsAccount: true },
  'nothing but a thought': { change: ({ think }) => ({ think, say: '' }), restsAccount: true },
  'loop in the answer': { change: (reply) => ({ ...reply, say: [...reply.say ?? [], ...Array(100).fill('And then it began all over again, once more. ')] }) },
  'loop in the thought': { change: (reply) => ({ ...reply, think: Array(100).fill('Wait, let me think about that again, once more. ') }) },
  'rate limit': {
    chat: [{ error: { code: '1302', message: 'Rate limit reached for requests' } }],
    claude: claudeError('rate_limit_error', 'Rate limited'),
    antigravity: geminiError(429, 'RESOURCE_EXHAUSTED', 'Resource has been exhausted'),
    codex: codexError('rate_limit_exceeded', 'Rate limit reached'),
  },
  'overload': {
    chat: [{ error: { type: 'engine_overloaded_error', message: 'The engine is overloaded' } }],
    claude: claudeError('overloaded_error', 'Overloaded'),
    antigravity: geminiError(500, 'INTERNAL', 'Internal error encountered'),
    codex: codexError('server_error', 'The server had an error'),
  },
  'quota': {
    chat: [{ error: { type: 'exceeded_current_quota_error', message: 'You exceeded your current quota' } }],
    claude: claudeError('billing_error', 'Your credit balance is too low'),
    antigravity: geminiError(429, 'RESOURCE_EXHAUSTED', 'You exceeded your current quota'),
    codex: codexError('usage_limit_reached', 'The usage limit has been reached'),
  },
  'context': {
    chat: [{ error: { code: 'context_length_exceeded', message: "This model's maximum context length is exceeded" } }],
    claude: claudeEnding('model_context_window_exceeded'),
    antigravity: geminiError(400, 'INVALID_ARGUMENT', 'The input token count exceeds the maximum number of tokens allowed'),
    codex: codexError('context_length_exceeded', 'Your input exceeds the context window of this model'),
  },
  'filter': { chat: chatEnding('content_filter'), claude: claudeEnding('refusal'), antigravity: geminiEnding('SAFETY'), codex: codexEnding('content_filter') },
  'other filter': { chat: chatEnding('sensitive'), claude: claudeEnding('refusal'), antigravity: geminiEnding('RECITATION'), codex: codexError('invalid_prompt', 'Flagged') },
  'token limit': { chat: chatEnding('length'), claude: claudeEnding('max_tokens'), antigravity: geminiEnding('MAX_TOKENS'), codex: codexEnding('max_output_tokens') },
  'odd ending': { chat: chatEnding('network_error'), claude: claudeEnding('pause_turn'), antigravity: geminiEnding('MALFORMED_FUNCTION_CALL'), codex: codexEnding('unheard_of') },
}

/** Each word of an answer, and each call, bears its step's name. So it can be found wherever it ends up. */
function replyFor({ name, thoughts, words, calls, habit }, attempt) {
  const numbered = (count, make) => (count ? Array.from({ length: count }, (_, at) => make(at)) : undefined)
  const opening = { 'opens a think tag': ['<think>'], 'draws a rule': Array(8).fill('-----') }[habit] ?? []
  const idOf = (at) => ({ 'one id for all calls': 'call_0', 'ids begin anew in each reply': `call_${at}` })[habit] ?? `call_${name}_${attempt}_${at}`
  return {
    think: numbered(thoughts, (at) => `${habit === 'thinks about an outage' ? 'The site is currently unavailable. ' : ''}Thought ${at} of ${name}. `),
    say: words ? [...opening, ...numbered(words, (at) => `[word-${name}-${at}] `)] : undefined,
    calls: numbered(calls, (at) => ({ id: idOf(at), name: TOOL, arguments: { call: `${name}-${at}` } })),
  }
}

const halves = (text) => [text.slice(0, 9), text.slice(9)]

function chatEvents(vendor, { think, say = [], calls = [] }, request) {
  const deltas = [
    ...think ? vendor.thinking(think, request) : [],
    ...[say].flat().map((content) => ({ content })),
    ...calls.flatMap(({ id, name, arguments: input }, index) => {
      const [first, rest] = halves(JSON.stringify(input))
      return [{ index, id, type: 'function', function: { name, arguments: first } }, { index, function: { arguments: rest } }].map((call) => ({ tool_calls: [call] }))
    }),
  ]
  return { content: deltas.map((delta) => chatDelta(delta)), ending: chatEnding(calls.length ? 'tool_calls' : 'stop') }
}

function codexCall({ id, name, arguments: input }, at) {
  const item = { type: 'function_call', id: `item_${at}`, call_id: id, name }
  const deltas = halves(JSON.stringify(input)).map((delta) => ({ type: 'response.function_call_arguments.delta', item_id: item.id, delta }))
  return [{ type: 'response.output_item.added', item }, ...deltas, { type: 'response.output_item.done', item }]
}

/** A healthy reply, with the events that end it apart from the others. */
function eventsOf(vendor, reply, request) {
  if (!vendor.events) return chatEvents(vendor, reply, request)
  const content = vendor.events(reply, request)
  if (vendor.name === 'antigravity') {
    for (const { response } of content) delete response.candidates[0].finishReason
    return { content, ending: geminiEnding('STOP') }
  }
  const ending = content.splice(-1)
  return { content: vendor.name === 'codex' ? [...content, ...(reply.calls ?? []).flatMap(codexCall)] : content, ending }
}

/** A response whose events are made only as they are read. What `happens` comes after all of them have reached DSH. */
function respond(events, happens, { signal, stop, resetError }) {
  const unsent = [...events]
  async function pull(controller) {
    if (unsent.length) return controller.enqueue(new TextEncoder().encode(sse([unsent.shift()])))
    await nextTask()
    if (happens === 'stop') stop()
    if (signal?.aborted) throw signal.reason
    if (happens === 'reset') throw resetError()
    controller.close()
  }
  return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), { headers: { 'content-type': 'text/event-stream' } })
}

/**
 * Returns the `fetch` for one turn, and the `requests` that it has had. The vendor is at the step after the last one
 * whose result it was sent, and meets that step's fault as often as the script says, whichever account asks.
 */
export function scriptedVendor({ vendor: vendorName, steps }, { stop, resetError }) {
  const vendor = Object.values(vendors).find(({ name }) => name === vendorName)
  const requests = []
  let reached = 0

  async function fetch(_url, { body, headers, signal }) {
    const request = JSON.parse(body)
    const connection = { signal, stop, resetError }
    const whole = (reply) => respond(Object.values(eventsOf(vendor, reply, request)).flat(), 'end', connection)
    if (headers['x-purpose'] !== 'turn') return whole({ say: 'A summary.' })

    // A call whose arguments were cut gets an error for its result, and the vendor then makes it again.
    reached = Math.max(reached, steps.findLastIndex(({ name }) => body.includes(`result of ${name}`)) + 1)
    const step = steps[reached]
    const attempt = requests.filter((earlier) => earlier.step === reached).length
    const refusal = vendor.refusal?.(request)
    // Else the agent would go round for ever on a call that is cut each time.
    const kind = !refusal && attempt < Math.min(step.fault?.times ?? 0, 20) ? step.fault.kind : undefined
    requests.push({ step: reached, refusal, fault: kind })
    const fault = FAULTS[kind] ?? {}
    if (refusal || fault.status) return Response.json({ error: { message: refusal ?? 'scripted failure' } }, { status: fault.status ?? 400 })

    const reply = replyFor(step, attempt)
    if (!kind || fault.change) return whole(fault.change?.(reply) ?? reply)
    const { content } = eventsOf(vendor, reply, request)
    const before = content.slice(0, Math.round((content.length * step.fault.after) / 100))
    return respond([...before, ...fault[vendor.name] ?? fault.chat ?? []], fault.happens, connection)
  }
  return { fetch, requests }
}
