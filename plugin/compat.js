// Everything in which the host half depends on DSH's version. "Early" is 0.1.0-rc.8; "current" is 0.1.7 and 0.2.x.
// Each difference is told by a feature, never by a version number.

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
