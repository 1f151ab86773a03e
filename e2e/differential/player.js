// A DSH plugin that plays scripts with DSH's own agents, through whatever Subscriptions and guard are installed.
// It changes three things: each session has its own accounts and vendor, DSH retries at once, and there is one more tool.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { serve } from '../../plugin/compat.js'
import { scriptedVendor, TOOL } from './vendor.js'

export const inject = ['llm', 'agents', 'tools']

/** The error with which this Node's fetch reports a connection that broke in the middle of a reply. */
async function errorOfARealReset() {
  const server = createServer((_request, response) => response.write('data'))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const response = await fetch(`http://127.0.0.1:${server.address().port}`)
  server.close().closeAllConnections()
  return response.text().catch((error) => error)
}

export function apply(ctx) {
  /** By session id: the `deps` to give Subscriptions, and what has been `seen` of the turn under way. */
  const sessions = new Map()

  ctx.tools.register({
    name: TOOL,
    description: 'Takes a note.',
    parameters: { type: 'object', properties: { call: { type: 'string' } }, required: ['call'] },
    output: { schema: { type: 'string' }, render: (_input, text) => [{ type: 'text', text }] },
    execute({ call }, { agent }) {
      if (typeof call !== 'string') throw new Error('the arguments are not whole')
      sessions.get(agent.id).seen.ran.push(call)
      return `result of ${call}`
    },
  })

  ctx.on('session/event', ({ id }, { type, data }) => {
    const { seen } = sessions.get(id) ?? {}
    if (!seen) return
    if (type === 'assistant/message') seen.replies.push(...data.message.content.filter(({ text }) => text).map((block) => `${block.type}: ${block.text}`))
    if (type === 'assistant/attempt') seen.attempts.push(JSON.stringify(data.stream))
    if (type.startsWith('assistant/')) seen.cause = data.stream?.at(-1)?.chunk?.reason?.channelGuard?.cause
    if (type === 'turn/end') seen.ending = data.reason
  }, { global: true })

  function takeOver(registration) {
    const { adapter, retryPolicy } = registration
    registration.retryPolicy = { ...retryPolicy, initialDelayMs: 1, maxDelayMs: 1 }
    adapter.stream = (request) => {
      const deps = { value: { ...adapter.deps, ...sessions.get(request.sessionId).deps } }
      return Object.getPrototypeOf(adapter).stream.call(Object.create(adapter, { deps }), request)
    }
  }

  /** Every turn begins with no account at rest, as if the user had waited. So one turn's lock does not hide the next turn's faults. */
  async function playTurn(agent, turn, accounts, reset) {
    const vendor = scriptedVendor(turn, {
      stop: () => agent.cancel({ kind: 'user' }),
      resetError: () => new reset.constructor(reset.message, { cause: reset.cause }),
    })
    const rests = Object.fromEntries(Array.from({ length: accounts }, (_, at) => [`${agent.id}-${at}`, 0]))
    const rest = (ref, until) => (rests[ref] = Math.max(rests[ref], until ?? 0))
    const deps = {
      fetchImpl: vendor.fetch,
      listAccounts: (provider) => Object.entries(rests).map(([ref, cooldownUntil]) => ({ ref, provider, hasToken: true, cooldownUntil })),
      rememberCooldown: (ref, until, _families, byModel) => rest(ref, until || Math.max(0, ...Object.values(byModel ?? {}))),
      rememberQuarantine: (ref, _reason, until) => rest(ref, until),
      recordSuccess: (ref) => (rests[ref] = 0),
    }
    const seen = { requests: vendor.requests, replies: [], attempts: [], ran: [] }
    sessions.set(agent.id, { deps, seen })
    agent.followup({ id: randomUUID(), role: 'user', source: { kind: 'user' }, content: [{ type: 'text', text: 'Go on.' }] })
    await agent.whenIdle()
    // Every rest is a multiple of five minutes, so this rounding hides the machine's speed and nothing else.
    const minutes = Object.values(rests).map((until) => 5 * Math.max(0, Math.round((until - Date.now()) / 300_000)))
    return { ...seen, restMinutes: minutes.sort((a, b) => b - a) }
  }

  async function playSession({ turns, accounts }, cwd, reset) {
    const sessionId = `session-${randomUUID()}`
    const optionsOf = ({ provider }) => ({ provider, model: provider === 'kimi' ? 'kimi-text' : `${provider}-model` })
    let handle = await ctx.agents.create({ sessionId, meta: { cwd }, agentOptions: optionsOf(turns[0]) })
    /** Closes the session and loads it from its log. Resolves to DSH's complaint, if it has one. */
    async function reopen(turn) {
      await handle.dispose()
      try {
        handle = await ctx.agents.resume({ resumeSessionId: sessionId, agentOptions: optionsOf(turn) })
      } catch (error) {
        return error.message
      }
    }
    const played = []
    for (const turn of turns) {
      const loadError = turn.reopens && await reopen(turn)
      if (loadError) return { turns: played, loadError }
      played.push(await playTurn(handle.agent, turn, accounts, reset))
    }
    const loadError = await reopen(turns[0])
    await handle.dispose()
    return { turns: played, loadError }
  }

  serve(ctx, {
    async play({ scripts, cwd }) {
      for (const { provider } of scripts.flatMap(({ turns }) => turns)) takeOver(ctx.llm.adapters.get(provider))
      const reset = await errorOfARealReset()
      return Promise.all(scripts.map((script) => playSession(script, cwd, reset)))
    },
  })
}
