// Edits the server-sent events of a response body on their way to Subscriptions' parser.

/** @typedef {(data: string) => unknown[] | undefined} Edit the events to send in place of one, if it must change */

// Past this, an unfinished event goes on unread, so that the parser's own buffer limit still applies.
const MAX_HELD = 8 * 1024 * 1024

/**
 * @param {string} frame one event, without the blank line that ends it
 * @param {Edit} edit
 */
function editFrame(frame, edit) {
  const lines = frame.includes('\n') ? frame.split(/\r?\n/) : [frame]
  let data
  let fields = ''
  for (const line of lines) {
    if (!line.startsWith('data:')) fields += `${line}\n`
    else data = data === undefined ? line.slice(5) : `${data}\n${line.slice(5)}`
  }
  const events = data === undefined ? undefined : edit(data.trim())
  return events ? events.map((event) => `${fields}data: ${JSON.stringify(event)}`).join('\n\n') : frame
}

/**
 * @param {Edit} edit
 * @returns {(piece: string | Uint8Array | undefined, last: boolean) => string} the text that a piece completes
 */
function frameEditor(edit) {
  const decoder = new TextDecoder()
  let held = ''
  return (piece, last) => {
    const text = held + (typeof piece === 'string' ? piece : decoder.decode(piece, { stream: !last }))
    const frames = text.split(text.includes('\r') ? /\r?\n\r?\n/ : '\n\n')
    held = frames.pop() ?? ''
    let out = ''
    for (const frame of frames) out += `${editFrame(frame, edit)}\n\n`
    if (last ? held : held.length > MAX_HELD) {
      // A last event is ended here if the vendor did not, or the parser would drop what was just counted.
      out += last ? `${editFrame(held, edit)}\n\n` : held
      held = ''
    }
    return out
  }
}

/**
 * The edited body is of the same kind as the original, and one read of it is one read of the
 * original. That keeps the parser's idle timeout, abort and cancellation as they were.
 * @param {any} original a web stream, an async iterable or a string
 * @param {Edit} edit
 * @returns {{body: unknown, release?: () => void}}
 */
export function editEvents(original, edit) {
  const feed = frameEditor(edit)
  const encoder = new TextEncoder()
  if (typeof original === 'string') return { body: feed(original, true) }

  if (typeof original?.getReader === 'function') {
    const reader = original.getReader()
    const body = new ReadableStream({
      async pull(controller) {
        const { done, value } = await reader.read()
        const text = feed(value, done)
        if (text || !done) controller.enqueue(encoder.encode(text))
        if (done) controller.close()
      },
      cancel: (reason) => reader.cancel(reason),
    }, { highWaterMark: 0 })
    return { body, release: () => reader.releaseLock?.() }
  }

  if (typeof original?.[Symbol.asyncIterator] !== 'function') return { body: original }
  async function* pieces() {
    for await (const piece of original) yield encoder.encode(feed(piece, false))
    const rest = feed(undefined, true)
    if (rest) yield encoder.encode(rest)
  }
  return { body: pieces() }
}
