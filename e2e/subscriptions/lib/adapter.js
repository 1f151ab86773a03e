// The adapter that DSH calls: it sends a request through the rotation to its provider's vendor.
import { LlmAdapter, LlmError } from '@deepseek-ai/dsh-llm'
import { streamWithRotation } from './stream-rotate.js'
import { getVendor } from './vendors/index.js'

const kimiModels = { 'kimi-vision': ['text', 'image'], 'kimi-text': ['text'] }
const describe = (provider, id) => ({ provider, id, name: id, inputModalities: kimiModels[id] ?? ['text'] })

export class SubscriptionAdapter extends LlmAdapter {
  constructor(deps) {
    super()
    this.deps = deps
  }

  async listModels(provider) {
    const ids = provider === 'kimi' ? Object.keys(kimiModels) : [`${provider}-model`]
    return ids.map((id) => describe(provider, id))
  }

  async resolveModel(provider, id) {
    return { ...describe(provider, id), context: { contextWindow: 10_000_000 } }
  }

  async *stream(options) {
    const { deps } = this
    const { provider } = options
    try {
      yield* streamWithRotation({
        accounts: deps.listAccounts(provider),
        nowMs: () => Date.now(),
        cooldownMs: deps.cooldownMs(),
        options: { ...options },
        onCooldown: (account) => deps.rememberCooldown(account.ref, account.cooldownUntil),
        streamOnce: (account, request) => getVendor(provider).streamOnce({
          blob: { accessToken: account.ref },
          options: { ...request },
          headers: { 'x-purpose': request.purpose ?? 'turn' },
          config: deps.vendorConfig(provider),
          signal: request.signal,
        }),
      })
    } catch (error) {
      throw new LlmError(String(error?.message || error), typeof error?.code === 'string' ? error.code : 'VENDOR')
    }
  }
}
