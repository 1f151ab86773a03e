// Which account is next, and which failures another attempt or another account may escape.

export const pickAccount = (accounts, now) => accounts.find((account) => account.hasToken && !(account.cooldownUntil > now))

export function isTransportFailure(error) {
  const codes = [error?.code, error?.cause?.code]
  return codes.some((code) => ['ECONNRESET', 'ECONNREFUSED', 'UND_ERR_SOCKET'].includes(code)) || [502, 503, 504].includes(error?.status)
}

export function isSwitchableError(error) {
  return ['RATE_LIMIT', 'QUOTA', 'TIMEOUT', 'EMPTY_RESPONSE', 'SOFT_FAILURE'].includes(error?.code) || [401, 403, 429, 500].includes(error?.status)
}
