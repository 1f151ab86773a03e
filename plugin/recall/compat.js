// Where recall reaches into DSH's services. ../compat.js has what the whole plugin needs.
import { safely } from '../host/log.js'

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
 * Replaces a method of one of DSH's objects until `ctx` is disposed, for the places where DSH has no hook.
 * @param {Context} ctx
 * @param {any} object A service, or the prototype of one.
 * @param {string} name
 * @param {(original: (...args: any[]) => any, self: any, ...args: any[]) => unknown} replacement
 */
export function wrapMethod(ctx, object, name, replacement) {
  const target = unproxied(object)
  const original = target[name]
  let isInForce = true
  /** @type {(this: any, ...args: any[]) => unknown} */
  function wrapper(...args) {
    return isInForce ? replacement(original, this, ...args) : original.apply(this, args)
  }
  ctx.effect(() => {
    target[name] = wrapper
    return () => {
      isInForce = false
      // Another plugin may have wrapped ours meanwhile, and keeps its wrapper.
      if (target[name] === wrapper) target[name] = original
    }
  })
}

/**
 * Each plugin sees a service through a proxy of its own.
 * @param {any} service
 */
export const unproxied = (service) => service[Symbol.for('cordis.original')] ?? service
