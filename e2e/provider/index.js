// Streams the chunks that the prompt spells out in JSON, and prints what is left of them after every other listener.
// It also prints each thought of any provider, since DSH logs a reply only when it has ended.
import { LlmAdapter } from '@deepseek-ai/dsh-llm'

const sent = new WeakSet()

class Scripted extends LlmAdapter {
  async listModels(provider) {
    return ['any', 'kimi-k3'].map((id) => ({ provider, id, name: id }))
  }

  async *stream({ messages, purpose }) {
    const prompt = messages.findLast(({ source }) => source.kind === 'user')
    for (const chunk of purpose ? [{ type: 'finish', reason: { kind: 'stop' } }] : JSON.parse(prompt.content[0].text)) {
      sent.add(chunk)
      yield chunk
    }
  }
}

export const inject = ['llm']

export function apply(ctx) {
  ctx.llm.registerAdapter(['scripted'], new Scripted())
  ctx.on('llm/stream', async function* ({ purpose }, next) {
    const seen = []
    for await (const chunk of next()) {
      seen.push({ chunk, same: sent.has(chunk) })
      if (chunk.type === 'finish' && !purpose) console.error(`streamed ${JSON.stringify(seen)}`)
      yield chunk
      if (chunk.type === 'reasoning-delta') console.error(`thought ${chunk.text}`)
    }
  }, { global: true, prepend: true })
}
