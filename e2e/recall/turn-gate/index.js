// Acts on a turn after it has taken its prompt from the inbox and before the prompt becomes a message, as a policy plugin does.
import { once } from 'node:events'

export function apply(ctx) {
  ctx.on('agent/pre-step', async ({ messages, signal }, next) => {
    const says = (word) => messages.some(({ content }) => content.some(({ text }) => text?.includes(word)))
    if (says('FAIL')) throw new Error('The gate is closed.')
    if (says('STALL')) {
      console.error('turn-gate: stalled')
      await once(signal, 'abort')
    }
    return next()
  }, { global: true })
}
