// Where recall reaches into DSH's services. ../compat.js has what the whole plugin needs.
import { safely } from '../host/log.js'
import { wrapMethod } from './wrap-method.js'

/** @import { Agent, Context } from '../compat.js' */

/**
 * A service as one agent sees it. An agent's preset may have its own, which no other context can reach.
 * @type {(ctx: Context, agent: Agent, name: string) => any}
 */
export const serviceFor = (ctx, agent, name) => ctx.get('agentPresets')?.serviceFor?.(agent, name) ?? ctx.get(name)

/**
 * The model that the agent's next turn will use, which may have been picked since its last one.
 * @param {Context} ctx
 * @param {Agent} agent
 * @returns {Promise<{provider: string, model: string} | undefined>}
 */
export async function nextModel(ctx, { session, model }) {
  if (model?.current) return model.current()
  // Before 0.2.2, the agent does not know what was picked.
  return ctx.get('sessionProjections')?.stateOf?.(session, 'modelSelection')?.pending
    ?? session.requestHeader()?.config
    ?? ctx.get('agentDefaultModel').currentSelection()
}

/**
 * Calls `use` with one of DSH's services whenever that is there, and with a context that ends when it goes. A failure is one warning.
 * @type {(ctx: Context, name: string, use: (ctx: Context, service: any) => unknown) => void}
 */
export function withService(ctx, name, use) {
  ctx.inject([name], (/** @type {Context} */ child) => void safely(ctx, `Recalled turns may show through DSH's ${name}`, () => use(child, child[name])))
}

/**
 * Wraps a method of a service, or of its prototype, until `ctx` is disposed.
 * @type {(ctx: Context, ...args: Parameters<typeof wrapMethod>) => void}
 */
export const wrapService = (ctx, service, name, replacement) => ctx.effect(() => wrapMethod(unproxied(service), name, replacement))

/**
 * Each plugin sees a service through a proxy of its own.
 * @param {any} service
 */
export const unproxied = (service) => service[Symbol.for('cordis.original')] ?? service
