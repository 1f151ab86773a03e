// Does what DSH 0.2.x does after an upgrade: `/reload` drops Subscriptions from Node's cache, and runs a new instance.
const SUBSCRIPTIONS = '@goodandready/dsh-subscriptions'

export const inject = ['commands', 'loader']

export function apply(ctx) {
  ctx.commands.register({
    name: 'reload',
    description: 'load Subscriptions again',
    async handler() {
      const cache = ctx.loader.internal.loadCache
      const earlier = await ctx.loader.import(SUBSCRIPTIONS)
      for (const url of [...cache.keys()].filter((it) => it.includes(SUBSCRIPTIONS))) Map.prototype.delete.call(cache, url)
      const later = await ctx.loader.import(SUBSCRIPTIONS)
      await Promise.all([...ctx.registry.get(earlier).fibers].map((fiber) => fiber.dispose()))
      await ctx.plugin(later)
      return { kind: 'success', text: 'Reloaded.' }
    },
  })
}
