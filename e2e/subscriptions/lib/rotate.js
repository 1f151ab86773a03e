// Which account is next, which failures another attempt or another account may escape, and how long an account then rests.

const MINUTE = 60_000
const SHORT_REST = 5 * MINUTE
const LONG_RESTS = { claude: 300 * MINUTE, codex: 180 * MINUTE }

export const pickAccount = (accounts, now) => accounts.find((account) => account.hasToken && !(account.cooldownUntil > now))

export function isTransportFailure(error) {
  const codes = [error?.code, error?.cause?.code]
  const isFetchFailure = error?.name === 'TypeError' && /fetch failed|socket hang up|network error/i.test(error.message)
  return codes.some((code) => ['ECONNRESET', 'ECONNREFUSED', 'UND_ERR_SOCKET'].includes(code)) || [502, 503, 504].includes(error?.status) || isFetchFailure
}

export function isSwitchableError(error) {
  const isSwitchableCode = ['RATE_LIMIT', 'QUOTA', 'TIMEOUT', 'EMPTY_RESPONSE', 'SOFT_FAILURE'].includes(error?.code)
  return isSwitchableCode || error?.name === 'TimeoutError' || [401, 403, 429, 500].includes(error?.status)
}

export const restAfterDelivery = (cooldownMs) => Math.min(cooldownMs, SHORT_REST)

/** The setting `cooldownMs` does not shorten it, and neither does the vendor's Retry-After. */
export const quarantineFor = (error, provider) => (error.status === 401 ? SHORT_REST : LONG_RESTS[provider] ?? 60 * MINUTE)
