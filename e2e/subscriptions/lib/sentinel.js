// Throws when a reply opens with a notice that the vendor is overloaded, so that the rotation takes the next account.

const WINDOW = 4
const OPENINGS = ['the model', 'our systems', 'we are', 'i am']
const NOTICE = /currently (overloaded|unavailable)|experiencing (high|heavy) (traffic|load)/i

export async function* withSoftFailureSentinel(stream, options = {}) {
  let isWatching = options.enabled !== false
  const waiting = []
  for await (const chunk of stream) {
    if (!isWatching) {
      yield chunk
      continue
    }
    // As in Subscriptions, a chunk with no text takes a place in the window too.
    waiting.push(chunk)
    const text = waiting.map((each) => each.text ?? '').join('').trim().toLowerCase()
    if (NOTICE.test(text)) throw Object.assign(new Error(`Soft-failure detected: ${text}`), { code: 'SOFT_FAILURE', status: 429 })
    const couldBeNotice = text.length < 3 || OPENINGS.some((opening) => opening.startsWith(text) || text.startsWith(opening))
    isWatching = couldBeNotice && waiting.length < WINDOW
    if (!isWatching) yield* waiting.splice(0)
  }
  yield* waiting
}
