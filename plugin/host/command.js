// The slash command, for Desktop users, who have no terminal.
import { oneLine } from './log.js'

const ACTIONS = /** @type {const} */ ({
  apply: { state: 'ok', message: 'The patch is in place and the guard is on.' },
  restore: { state: 'held', message: 'The patch is removed and the guard is off until you run /channel-guard apply.' },
})

const USAGE = 'Use /channel-guard to see the state, /channel-guard apply to patch Subscriptions, or /channel-guard restore to undo that.'

/**
 * @param {string} word What follows the command's name.
 * @param {import('./status.js').Status} status
 * @param {import('./sidecar.js').Sidecar} sidecar
 * @returns {Promise<{kind: 'success' | 'error', text: string}>}
 */
export async function answer(word, status, sidecar) {
  await status.pending()
  if (word === '' || word === 'status') return { kind: 'success', text: status.describe() }
  if (word !== 'apply' && word !== 'restore') return { kind: 'error', text: USAGE }
  try {
    const { restartRequired } = await sidecar.run(word)
    const { state, message } = ACTIONS[word]
    // The watcher will notice too, but the user's next reply may come first.
    if (status.held !== (state === 'held')) status.report({ state, message, level: 'info' })
    return { kind: 'success', text: restartRequired ? `${message} Restart DSH to load the change.` : message }
  } catch (error) {
    return { kind: 'error', text: oneLine(/** @type {Error} */ (error).message) }
  }
}
