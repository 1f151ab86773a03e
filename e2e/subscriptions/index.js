// The stand-in's plugin entry: one provider, `kimi`, served from KIMI_URL.
import { LlmAdapter } from '@deepseek-ai/dsh-llm'
import { streamOnce } from './lib/vendors/kimi.js'

const modalities = { 'kimi-vision': ['text', 'image'], 'kimi-text': ['text'] }
const describe = (provider, id) => ({ provider, id, name: id, inputModalities: modalities[id] })

class Kimi extends LlmAdapter {
  async listModels(provider) {
    return Object.keys(modalities).map((id) => describe(provider, id))
  }

  async resolveModel(provider, id) {
    return { ...describe(provider, id), context: { contextWindow: 10_000_000 } }
  }

  stream(options) {
    return streamOnce({
      blob: { accessToken: 'loopback' },
      config: { apiBase: process.env.KIMI_URL },
      headers: { 'x-purpose': options.purpose ?? 'turn' },
      signal: options.signal,
      options,
    })
  }
}

export const inject = ['llm']

export function apply(ctx) {
  ctx.llm.registerAdapter(['kimi'], new Kimi())
}
