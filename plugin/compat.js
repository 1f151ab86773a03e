// Where the host half depends on DSH's version: endpoints, agents and session logs. recall/compat.js has what only recall needs.
// "Early" is 0.1.0-rc.8, and "current" is 0.1.7 and 0.2.x. Each difference is told by a feature, never by a version number.
import { chunksOfEvents, chunksOfStream } from './recovered/chunks.js'

/**
 * A plugin's Cordis context. DSH publishes no types that hold for every supported version.
 * @typedef {any} Context
 */

/** @typedef {(payload: any, signal: AbortSignal) => unknown} Handler Returns a JSON value. The payload is unchecked input. */

/**
 * Answers the web client's calls to each named endpoint, behind the host's origin and login checks and its cap on
 * request bodies. Does nothing in a profile without a web connection; the endpoints go when `ctx` is disposed.
 * Each call costs time at boot, so name as many endpoints in one as you can.
 * @param {Context} ctx
 * @param {Record<string, Handler>} handlers
 */
export function serve(ctx, handlers) {
  const endpoints = Object.entries(handlers).map(([name, handler]) => ({ endpoint: `channel-guard.${name}`, handler }))
  ctx.inject(['connection'], (/** @type {Context} */ web) => {
    if (!web.connection.fetch) {
      web.inject(['webServer'], (/** @type {Context} */ early) => {
        for (const { endpoint, handler } of endpoints) {
          /** @type {(method: string, payload: unknown, signal: AbortSignal) => Promise<object>} */
          const handle = (_method, payload, signal) => resultOf(handler, payload, signal)
          early.connection.rpc.handle(`/${endpoint}`, handle, { authority: 'trusted-host' })
        }
      })
      return
    }
    // Current hosts give plugins plain routes only. Speaking the RPC envelope lets the client use the host's transport.
    for (const { endpoint, handler } of endpoints) {
      web.connection.fetch.register({
        path: `/api/${endpoint}`,
        methods: ['POST'],
        requestBody: 'buffered',
        async fetch(/** @type {Request} */ request) {
          const call = await request.json().catch(() => null)
          if (typeof call?.rpcId !== 'string') return new Response('the body is not a JSON client-request', { status: 400 })
          const result = await resultOf(handler, call.payload, request.signal)
          return Response.json({ type: 'server-response', rpcId: call.rpcId, result })
        },
      })
    }
  })
}

/** @type {(handler: Handler, payload: unknown, signal: AbortSignal) => Promise<object>} A handler's outcome, as DSH's RPC words it. */
async function resultOf(handler, payload, signal) {
  try {
    return { ok: true, value: await handler(payload, signal) }
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error)
    return { ok: false, error: { code: 'internal', message, details: {} } }
  }
}

/**
 * @typedef {{type: string, seq: number, time: number, data: any, surfaceOp?: any, sourceEventSeqs?: number[]}} SessionEvent
 * @typedef {any} Session
 * @typedef {any} Agent
 */

/**
 * The agent of a session, resumed as the web client's own calls would resume it. Throws for a subagent's session.
 * @param {Context} ctx
 * @param {string} sessionId
 * @returns {Promise<Agent>}
 */
export async function openAgent(ctx, sessionId) {
  const controller = ctx.get('sessionController')
  if (controller) {
    const { agent, error } = await controller.resolveAgent(sessionId)
    if (error) throw new Error(error.message)
    return agent
  }
  try {
    return await ctx.get('typert').lookups.get('agent').resolve(sessionId)
  } catch (/** @type {any} */ error) {
    throw new Error((error.failure ?? error).message, { cause: error })
  }
}

/**
 * Runs `prepare` on each wanted agent of a session that has just been created, and delays the agent's first turn until it is done.
 * An agent that only resumes a stored session is left alone.
 * @param {Context} ctx
 * @param {(agent: Agent) => boolean} isWanted
 * @param {(agent: Agent) => Promise<void>} prepare Must not reject.
 */
export function onNewAgent(ctx, isWanted, prepare) {
  /** @typedef {{agent: Agent, source?: string}} Start */
  const applies = (/** @type {Start} */ { agent, source }) => source === 'startup' && isWanted(agent)
  // A current host gives the source with this event, and waits for its listeners.
  ctx.on('agent/created', (/** @type {Start} */ start) => (applies(start) ? prepare(start.agent) : undefined), { global: true })
  // An early host waits for nobody, but starts no turn during maintenance. Only one listener can have that, so this one goes first.
  ctx.on('agent/session-start', (/** @type {Start} */ start) => {
    if (applies(start)) start.agent.runMaintenance(() => prepare(start.agent))
  }, { global: true, prepend: true })
}

/**
 * The whole log of an open session, indexed by `seq`. The events are not copied.
 * @param {Context} ctx
 * @param {Session} session
 * @returns {Promise<readonly SessionEvent[]>}
 */
export async function readEvents(ctx, session) {
  return session.events ?? readEventsById(ctx, session.id)
}

/**
 * The whole log of a session, which is read from disk if the session is not open.
 * @param {Context} ctx
 * @param {string} sessionId
 * @returns {Promise<readonly SessionEvent[]>}
 */
export async function readEventsById(ctx, sessionId) {
  const query = ctx.get('sessionQuery')
  // `readSession` validates and clones every event, so it is the last resort.
  if (!query?.observeSession) return ctx.get('sessions').get(sessionId)?.events ?? (await query.readSession(sessionId)).events
  const observation = await query.observeSession(sessionId, { projectionMode: 'none' })
  try {
    return observation.events
  } finally {
    observation[Symbol.dispose]()
  }
}

/**
 * One event of an open session, for a caller that cannot wait. DSH has deprecated `eventAt` and offers nothing in its place,
 * so features.js reports healing as off on a host that has dropped it.
 * @param {Session} session
 * @param {number} seq
 * @returns {SessionEvent | undefined}
 */
export function eventAt(session, seq) {
  return session.eventAt ? session.eventAt(seq) : session.events?.[seq]
}

/**
 * The raw chunks that an `assistant/message` event was assembled from, with a packed run of deltas as one.
 * The list has a hole wherever the log holds something else, or is in a format that is not known here.
 * @param {Session} session
 * @param {SessionEvent} reply
 * @returns {(import('../patch/js/channels.js').Chunk | undefined)[]}
 */
export function rawChunks(session, reply) {
  if (session.header.version === 0 && reply.sourceEventSeqs) return chunksOfEvents(reply.sourceEventSeqs, (seq) => eventAt(session, seq))
  return session.header.version === 4 && Array.isArray(reply.data.stream) ? chunksOfStream(reply.data.stream) : [undefined]
}
