// Server-sent events. As in Subscriptions, only a web stream gets the idle timeout and is cancelled.

async function* readWebStream(stream, { signal, idleTimeoutMs = 60_000 }) {
  const reader = stream.getReader()
  try {
    for (;;) {
      let timer, onAbort
      const stopped = new Promise((_, reject) => {
        timer = setTimeout(() => reject(Object.assign(new Error('stream idle'), { code: 'TIMEOUT' })), idleTimeoutMs)
        onAbort = () => reject(Object.assign(new Error('stream aborted'), { name: 'AbortError' }))
        if (signal?.aborted) onAbort()
        signal?.addEventListener('abort', onAbort)
      })
      const step = await Promise.race([stopped, reader.read()]).finally(() => {
        clearTimeout(timer)
        signal?.removeEventListener('abort', onAbort)
      })
      if (step.done) return
      yield step.value
    }
  } finally {
    await reader.cancel().catch(() => {})
  }
}

export async function* iterateSse(body, options = {}) {
  const pieces = typeof body === 'string' ? [body] : body.getReader ? readWebStream(body, options) : body
  const decoder = new TextDecoder()
  let rest = ''
  for await (const piece of pieces) {
    const frames = (rest + (typeof piece === 'string' ? piece : decoder.decode(piece, { stream: true }))).split(/\r?\n\r?\n/)
    rest = frames.pop()
    for (const frame of frames) {
      const lines = frame.split(/\r?\n/).filter((line) => line.startsWith('data:'))
      if (lines.length === 0) continue
      const data = lines.map((line) => line.slice('data:'.length).trim()).join('\n')
      yield data
      if (data === '[DONE]') return
    }
  }
}

export function jsonSse(data) {
  try {
    return JSON.parse(data)
  } catch {
    return null
  }
}
