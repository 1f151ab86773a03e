// The stand-in's plugin entry. Every provider is served by the loopback server at KIMI_URL.
import { SubscriptionAdapter } from './lib/adapter.js'
import { registerCustomVendor } from './lib/vendors/index.js'

/** Where each provider is on that server. The last two are custom chat vendors, whose ids the user chose. */
const paths = { kimi: '', glm: '/glm', claude: '/claude', antigravity: '/antigravity', codex: '/codex', 'my-proxy': '', 'my-strict': '/strict' }

export const inject = ['llm']

export function apply(ctx) {
  const { KIMI_URL, SUBSCRIPTIONS_ACCOUNTS = 1, SUBSCRIPTIONS_COOLDOWN_MS = 30 * 60_000 } = process.env
  const vendorConfig = (provider) => ({ apiBase: KIMI_URL + paths[provider] })
  for (const id of ['my-proxy', 'my-strict']) registerCustomVendor({ id, ...vendorConfig(id) })

  const cooldowns = new Map()
  const refsOf = (provider) => Array.from({ length: Number(SUBSCRIPTIONS_ACCOUNTS) }, (_, at) => `${provider}-${at + 1}`)
  ctx.llm.registerAdapter(Object.keys(paths), new SubscriptionAdapter({
    vendorConfig,
    listAccounts: (provider) => refsOf(provider).map((ref) => ({ ref, hasToken: true, cooldownUntil: cooldowns.get(ref) })),
    cooldownMs: () => Number(SUBSCRIPTIONS_COOLDOWN_MS),
    rememberCooldown: (ref, until) => cooldowns.set(ref, until),
  }))
}
