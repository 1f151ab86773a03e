// Retries a request and moves it from account to account, with the faults of Subscriptions.
import { isSwitchableError, isTransportFailure, pickAccount, quarantineFor, restAfterDelivery } from './rotate.js'
import { withRunawayGuard } from './runaway-guard.js'
import { withSoftFailureSentinel } from './sentinel.js'

const TRANSPORT_RETRIES = 2

export async function* streamWithRotation({ accounts, nowMs = () => Date.now(), cooldownMs, streamOnce, options, onCooldown }) {
  let untried = accounts
  let lastError = Object.assign(new Error('no usable subscription account for this provider'), { code: 'RATE_LIMIT' })
  let retries = 0

  for (let account; (account = pickAccount(untried, nowMs()));) {
    const rest = (duration) => onCooldown?.({ ...account, cooldownUntil: nowMs() + duration })
    let delivered = false
    try {
      for await (const chunk of withSoftFailureSentinel(withRunawayGuard(streamOnce(account, { ...options }), {}), {})) {
        // FAULT: a tool call does not count as delivered, so a retry joins the same reply.
        if (chunk.text) delivered = true
        yield chunk
      }
      return
    } catch (error) {
      if (delivered) {
        // FAULT: a cancel rests the account too.
        rest(restAfterDelivery(cooldownMs))
        throw error
      }
      if (isTransportFailure(error)) {
        const message = `upstream unreachable: ${error.message}. Check the network path, proxy or DNS.`
        if (++retries > TRANSPORT_RETRIES) throw Object.assign(new Error(message), { code: 'NETWORK' })
        await new Promise((resolve) => setTimeout(resolve, 30 * retries))
        continue
      }
      if (!isSwitchableError(error)) throw error
      rest(quarantineFor(error, options?.provider))
      lastError = error
      untried = untried.filter((other) => other !== account)
      retries = 0
    }
  }
  throw lastError
}
