// Runs a test's function inside DSH, for the states that its web API cannot bring about: a race, a full disk, a service that has changed.
import { runInThisContext } from 'node:vm'

export const inject = ['connection']

export function apply(ctx) {
  let undos = []
  const tools = {
    ctx,
    /** Is kept between calls. */
    notes: {},
    agent: async (sessionId) => (await ctx.get('sessionController').resolveAgent(sessionId)).agent,
    service: (name) => ctx.get(name)[Symbol.for('cordis.original')] ?? ctx.get(name),
    on: (name, listener) => void undos.push(ctx.on(name, listener, { global: true, prepend: true })),
    replace(object, name, value) {
      const own = Object.getOwnPropertyDescriptor(object, name)
      Object.defineProperty(object, name, { value, configurable: true, writable: true })
      undos.push(() => (own ? Object.defineProperty(object, name, own) : delete object[name]))
    },
    /** Ends every `on` and `replace`. */
    undo() {
      for (const undo of undos.reverse()) undo()
      undos = []
    },
  }

  ctx.connection.fetch.register({
    path: '/api/probe',
    methods: ['POST'],
    requestBody: 'buffered',
    async fetch(request) {
      const { source, args } = (await request.json()).payload
      try {
        return Response.json({ result: { ok: true, value: await runInThisContext(`(${source})`)(tools, ...args) } })
      } catch (error) {
        return Response.json({ result: { ok: false, error: { message: error.stack } } })
      }
    },
  })
}
