// The two ways of passing a ReadableStream's chunks on: to a WritableStream, and to two branches.
import { ReadableStream, stateOf } from './readable.js'

const ignore = () => {}

/**
 * @param {import('./readable.js').ReadableStreamDefaultReader} reader
 * @param {import('./writable.js').WritableStreamDefaultWriter} writer
 * @param {StreamPipeOptions} options
 * @returns {Promise<void>}
 */
export function pipe(reader, writer, { preventClose, preventAbort, preventCancel, signal } = {}) {
  return new Promise((resolve, reject) => {
    let isEnding = false
    /** @type {Promise<unknown> | undefined} */
    let lastWrite

    /**
     * Ends the pipe, once what has been read is written. Only the first cause counts.
     * @param {() => unknown} action
     * @param {{error: unknown}} [failure]
     */
    async function end(action, failure) {
      if (isEnding) return
      isEnding = true
      try {
        await lastWrite
        await action()
      } catch (error) {
        failure = { error }
      }
      reader.releaseLock()
      writer.releaseLock()
      signal?.removeEventListener('abort', onAbort)
      if (failure) reject(failure.error)
      else resolve()
    }

    function onAbort() {
      const error = signal?.reason
      end(() => Promise.all([preventAbort || writer.abort(error), preventCancel || reader.cancel(error)]), { error })
    }

    async function copy() {
      while (!isEnding) {
        await writer.ready
        if (isEnding) return
        const { done, value } = await reader.read()
        if (done) return end(() => preventClose || writer.close())
        lastWrite = writer.write(value).catch(ignore)
      }
    }

    if (signal?.aborted) return onAbort()
    signal?.addEventListener('abort', onAbort)
    reader.closed.catch((error) => end(() => preventAbort || writer.abort(error), { error }))
    writer.closed.catch((error) => end(() => preventCancel || reader.cancel(error), { error }))
    // Whatever makes copying fail also rejects one of those two promises.
    copy().catch(ignore)
  })
}

/**
 * @param {import('./readable.js').ReadableStreamDefaultReader} reader
 * @returns {ReadableStream[]}
 */
export function tee(reader) {
  /** @type {unknown[]} */
  const reasons = []
  let openBranches = 2
  /** @type {PromiseWithResolvers<unknown>} A branch's cancel() settles only when the source has ended. */
  const sourceEnded = Promise.withResolvers()
  /** @type {Promise<void> | undefined} */
  let reading

  async function readOnce() {
    const { done, value } = await reader.read()
    reading = undefined
    for (const { controller } of branches.map(stateOf).filter((branch) => branch.isOpen)) {
      if (done) controller.close()
      else controller.enqueue(value)
    }
  }

  const branches = [0, 1].map((index) => new ReadableStream({
    pull: () => (reading ??= readOnce()),
    cancel(reason) {
      reasons[index] = reason
      if (--openBranches === 0) sourceEnded.resolve(reader.cancel(reasons))
      return sourceEnded.promise
    },
  }))
  reader.closed.catch((error) => branches.forEach((branch) => stateOf(branch).fail(error))).then(sourceEnded.resolve)
  return branches
}
