// Everything in which the host half depends on DSH's version. "Early" is 0.1.0-rc.8; "current" is 0.1.7 and 0.2.x.
// Each difference is told by a feature, never by a version number.
import { chunksOfEvents, chunksOfStream } from './recovered/chunks.js'

/**
 * A plugin's Cordis context. DSH publishes no types that hold for every supported version.
 * @typedef {any} Context
 */

/**
 * Answers the web client's calls to `name`, behind the host's origin and login checks and its cap on request bodies.
 * Does nothing in a profile without a web connection; the endpoint goes when `ctx` is disposed.
 * @param {Context} ctx
 * @param {string} name
 * @param {(payload: any, signal: AbortSignal) => unknown} handler Returns a JSON value. The payload is unchecked input.
 */
export function serve(ctx, name, handler) {
  const endpoint = `channel-guard.${name}`
  /** @type {(payload: unknown, signal: AbortSignal) => Promise<object>} */
  const answer = async (payload, signal) => {
    try {
      return { ok: true, value: await handler(payload, signal) }
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error)
      return { ok: false, error: { code: 'internal', message, details: {} } }
    }
  }
  ctx.inject(['connection'], (/** @type {Context} */ web) => {
    if (!web.connection.fetch) {
      web.inject(['webServer'], (/** @type {Context} */ early) => {
        /** @type {(method: string, payload: unknown, signal: AbortSignal) => Promise<object>} */
        const handle = (_method, payload, signal) => answer(payload, signal)
        early.connection.rpc.handle(`/${endpoint}`, handle, { authority: 'trusted-host' })
      })
      return
    }
    // Current hosts give plugins plain routes only. Speaking the RPC envelope lets the client use the host's transport.
    web.connection.fetch.register({
      path: `/api/${endpoint}`,
      methods: ['POST'],
      requestBody: 'buffered',
      async fetch(/** @type {Request} */ request) {
        const call = await request.json().catch(() => null)
        if (typeof call?.rpcId !== 'string') return new Response('the body is not a JSON client-request', { status: 400 })
        const result = await answer(call.payload, request.signal)
        return Response.json({ type: 'server-response', rpcId: call.rpcId, result })
      },
    })
  })
}

/**
 * @typedef {{type: string, seq: number, data: any, surfaceOp?: any, sourceEventSeqs?: number[]}} SessionEvent
 * @typedef {any} Session
 * @typedef {any} Agent
 */

/**
 * How a plugin signs a message and names the range it replaces, or nothing for a session format that is not known here.
 * This is data on disk, so the format's own number decides. A further key in either object can make a log unloadable.
 * @param {Session} session
 * @returns {{source: object, replace: (first: number, last: number) => object} | undefined}
 */
export function logDialect(session) {
  const plugin = 'dsh-channel-guard'
  switch (session.header.version) {
    case 0:
      return { source: { kind: 'plugin', plugin }, replace: (start, end) => ({ op: 'replace', start, end }) }
    case 4:
      return { source: { kind: `plugin:${plugin}` }, replace: (startSeq, endSeq) => ({ op: 'replace', startSeq, endSeq }) }
  }
}

/**
 * The agent of a session, resumed as the web client's own calls would resume it. Throws for a subagent's session.
 * @param {Context} ctx
 * @param {string} sessionId
 * @returns {Promise<Agent>}
 */
export async function openAgent(ctx, sessionId) {
  const controller = ctx.get('sessionController')
  const found = controller
    ? await controller.resolveAgent(sessionId)
    : await ctx.get('typert').lookups.get('agent').resolve(sessionId).then(
      (/** @type {Agent} */ agent) => ({ agent }),
      (/** @type {any} */ error) => ({ error: error.failure ?? error }),
    )
  if (found.error) throw new Error(found.error.message)
  return found.agent
}

/**
 * The whole log of an open session, indexed by `seq` and not copied.
 * @param {Context} ctx
 * @param {Session} session
 * @returns {Promise<readonly SessionEvent[]>}
 */
export async function readEvents(ctx, session) {
  return session.events ?? (await ctx.get('sessionController').inspect(session.id)).events
}

/**
 * One event of an open session, for a caller that cannot wait.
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
  if (session.header.version === 0 && reply.sourceEventSeqs) {
    const { events } = session
    return chunksOfEvents(reply.sourceEventSeqs, (seq) => events[seq])
  }
  return session.header.version === 4 && Array.isArray(reply.data.stream) ? chunksOfStream(reply.data.stream) : [undefined]
}

/**
 * The model that the session's next turn will use, which may have been picked since its last one.
 * @param {Context} ctx
 * @param {Session} session
 * @returns {Promise<{provider: string, model: string}>}
 */
export async function nextModel(ctx, session) {
  if (!ctx.get('sessionController')) return (await earlyApi(ctx, 'models', { sessionId: session.id })).current
  return ctx.get('sessionProjections').stateOf(session, 'modelSelection')?.pending
    ?? session.requestHeader()?.config
    ?? ctx.get('agentDefaultModel').currentSelection()
}

/**
 * Copies a session's log up to and including `lastSeq` into a new session of the same workspace, and returns its id.
 * @param {Context} ctx
 * @param {Session} session
 * @param {number} lastSeq
 * @returns {Promise<string>}
 */
export async function forkSession(ctx, session, lastSeq) {
  const controller = ctx.get('sessionController')
  if (controller) return (await controller.fork({ sessionId: session.id, atSeq: lastSeq })).sessionId

  // The early API forks only at the start of a turn, and `sessions.fork` makes a session that no agent can adopt.
  // So store the copy, once the host has validated it, and let the host open it like any other.
  const { cwd, agentPreset } = session.header
  const seed = session.events.slice(0, lastSeq + 1)
  const meta = { cwd, agentPreset, parentSession: session.id, seedLength: seed.length }
  const { id, header, events } = ctx.get('sessions').prepare(`session-${crypto.randomUUID()}`, { seed, meta })
  const store = ctx.get('sessionPersistence')
  await store.create(header)
  await store.append(id, events)
  const workspace = ctx.get('workspaceRegistry').list().find((/** @type {any} */ it) => it.sessionIds.includes(session.id))
  await earlyApi(ctx, 'create', { sessionId: id, ...(workspace ? { workspaceId: workspace.id } : { cwd }) })
  return id
}

/** @type {(ctx: Context, method: string, payload: object) => Promise<any>} */
async function earlyApi(ctx, method, payload) {
  const { result } = await ctx.get('apiProxy').sessions[method]({ rpcId: crypto.randomUUID(), payload })
  if (!result.ok) throw new Error(result.error.message)
  return result.value
}
