// Of node:readline, reading a stream's lines with `for await`.
import { unsupported } from './internal/errors.js'
import { StringDecoder } from './string_decoder.js'

/** @param {{input: import('./stream.js').Readable}} options */
export function createInterface({ input }) {
  // Node needs one of its own streams too, and refuses a web stream.
  input.on('error', () => {})
  let isClosed = false
  return {
    close() {
      isClosed = true
    },
    on() {
      throw unsupported("readline's events")
    },
    async* [Symbol.asyncIterator]() {
      const decoder = new StringDecoder()
      // The input stays open when the loop is left, so its iterator is never returned.
      const pieces = input[Symbol.asyncIterator]()
      let rest = ''
      let afterReturn = false
      while (!isClosed) {
        const { done, value } = await pieces.next()
        if (done) return yield* rest ? [rest] : []
        const text = decoder.write(value)
        const lines = (rest + (afterReturn && text.startsWith('\n') ? text.slice(1) : text)).split(/\r\n|\n|\r/)
        afterReturn = text.endsWith('\r')
        rest = lines.pop() ?? ''
        yield* lines
      }
    },
  }
}
