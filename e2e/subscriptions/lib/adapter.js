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
    let hasYielded = false
    try {
      for await (const chunk of streamWithRotation({
        accounts: await deps.listAccounts(provider),
        nowMs: () => Date.now(),
        cooldownMs: deps.cooldownMs(),
        options: { ...options },
        onCooldown: (account) => deps.rememberCooldown(account.ref, account.cooldownUntil),
        streamOnce: (account, request) => this.attempt(account, request),
      })) {
        hasYielded = true
        yield chunk
      }
    } catch (err) {
      // FAULT: the fallback throws the bare error, whose code DSH takes for UNKNOWN.
      if (!hasYielded && !options.signal?.aborted && deps.ollamaFallback) return yield* deps.ollamaFallback({ options, provider, err })
      throw new LlmError(String(err?.message || err), typeof err?.code === 'string' ? err.code : 'VENDOR')
    }
  }

  async *attempt({ ref }, request) {
    const { deps } = this
    const { provider, model } = request
    let hasFailed = false
    for await (const chunk of getVendor(provider).streamOnce({
      blob: { accessToken: ref },
      options: { ...request },
      fetchImpl: deps.fetchImpl,
      headers: { 'x-purpose': request.purpose ?? 'turn' },
      config: deps.vendorConfig(provider),
      signal: request.signal,
    })) {
      if (chunk.replayState) chunk.replayState = { kind: 'dsh-subscriptions.replay', version: 1, key: `${provider}|${ref}|${model}`, state: chunk.replayState }
      hasFailed ||= chunk.reason?.kind === 'error'
      yield chunk
    }
    // This lifts a rest that began while the request was under way.
    if (!hasFailed) deps.recordSuccess?.(ref)
  }
}
