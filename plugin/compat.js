// How the host half reaches DSH's endpoints, agents and session logs. recall/compat.js has what only recall needs.
import { safely } from './host/log.js'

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
  ctx.inject(['connection'], (/** @type {Context} */ web) => {
    // DSH gives plugins plain routes only. Speaking the RPC envelope lets the client use the host's transport.
    for (const [name, handler] of Object.entries(handlers)) {
      web.connection.fetch.register({
        path: `/api/channel-guard.${name}`,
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

/**
 * Has the open pages ask for the guard's state again. DSH passes only a fixed list of events on to its pages. This one
 * carries nothing and only has them fetch their commands anew, and DSH sends it itself when the guard's row starts or stops.
 * With `emit`, another plugin's listener that rejects would end DSH.
 * @param {Context} ctx
 */
export const tellPages = (ctx) => safely(ctx, 'The open pages were not told of a change', () => ctx.parallel('commands/change'))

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
  const { agent, error } = await ctx.get('sessionController').resolveAgent(sessionId)
  if (error) throw new Error(error.message)
  return agent
}

/**
 * The whole log of an open session, indexed by `seq`. The events are not copied.
 * @param {Context} ctx
 * @param {Session} session
 * @returns {Promise<readonly SessionEvent[]>}
 */
export const readEvents = (ctx, session) => readEventsById(ctx, session.id)

/**
 * The whole log of a session, which is read from disk if the session is not open.
 * @param {Context} ctx
 * @param {string} sessionId
 * @returns {Promise<readonly SessionEvent[]>}
 */
export async function readEventsById(ctx, sessionId) {
  // Unlike `readSession`, this neither validates nor clones each event.
  const observation = await ctx.get('sessionQuery').observeSession(sessionId, { projectionMode: 'none' })
  try {
    return observation.events
  } finally {
    observation[Symbol.dispose]()
  }
}
