// The stand-in's plugin entry. Every provider is served by the loopback server at KIMI_URL.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { SubscriptionAdapter } from './lib/adapter.js'
import { registerCustomVendor } from './lib/vendors/index.js'

/** Where each provider is on that server. These are custom chat vendors, whose ids the user chose. */
const customPaths = { 'my-proxy': '', 'my-strict': '/strict', minimax: '/minimax', copilot: '/copilot', openrouter: '/openrouter', ollama: '/ollama' }
const paths = { kimi: '', glm: '/glm', claude: '/claude', antigravity: '/antigravity', codex: '/codex', ...customPaths }

export const inject = ['llm']

export function apply(ctx) {
  const { KIMI_URL, DSH_HOME, SUBSCRIPTIONS_ACCOUNTS = 1 } = process.env
  const vendorConfig = (provider) => ({ apiBase: KIMI_URL + paths[provider] })
  for (const id of Object.keys(customPaths)) registerCustomVendor({ id, ...vendorConfig(id) })

  // As in Subscriptions, a rest outlives a restart. The file has the time until which each account rests.
  const restsFile = join(DSH_HOME, 'subscriptions-rests.json')
  const rests = () => (existsSync(restsFile) ? JSON.parse(readFileSync(restsFile, 'utf8')) : {})
  const restUntil = (ref, until) => writeFileSync(restsFile, JSON.stringify({ ...rests(), [ref]: until }))

  const refsOf = (provider) => Array.from({ length: Number(SUBSCRIPTIONS_ACCOUNTS) }, (_, at) => `${provider}-${at + 1}`)
  ctx.llm.registerAdapter(Object.keys(paths), new SubscriptionAdapter({
    vendorConfig,
    listAccounts: (provider) => refsOf(provider).map((ref) => ({ ref, hasToken: true, cooldownUntil: rests()[ref] })),
    cooldownMs: () => 30 * 60_000,
    rememberCooldown: restUntil,
    recordSuccess: (ref) => rests()[ref] && restUntil(ref, undefined),
    // Subscriptions looks for a local Ollama here, and most users have none.
    ollamaFallback({ err }) {
      throw err
    },
  }))
}
