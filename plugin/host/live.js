// The live guard. DSH loads Subscriptions before any patch can land, so colliding chunks are also parted in flight.
import { isolateChannels } from '../../patch/js/channels.js'

/**
 * @param {import('../compat.js').Context} ctx
 * @param {import('./status.js').Status} status
 */
export function guardStreams(ctx, status) {
  /** @typedef {Parameters<typeof isolateChannels>[0]} Chunks */
  const guard = (/** @type {Chunks} */ chunks) => (status.held ? chunks : isolateChannels(chunks))

  /**
   * Only the sidecar knows of a hold, so the first reply after a boot gives it a moment to speak.
   * @param {Promise<void>} firstReport
   * @param {Chunks} chunks
   */
  async function* guardAfter(firstReport, chunks) {
    await firstReport
    yield* guard(chunks)
  }

  ctx.on('llm/stream', (/** @type {unknown} */ _request, /** @type {() => Chunks} */ next) => {
    const firstReport = status.pending()
    return firstReport ? guardAfter(firstReport, next()) : guard(next())
  }, { global: true })
}
