// The slash command, for Desktop users, who have no terminal.
import { oneLine } from './log.js'

const ACTIONS = /** @type {const} */ ({
  apply: { state: 'ok', message: 'The patch is in place and the guard is on.' },
  restore: { state: 'held', message: 'The patch is removed and the guard is off until you run /channel-guard apply.' },
})

/**
 * @param {import('./status.js').Status} status
 * @param {import('./sidecar.js').Sidecar} sidecar
 */
export function slashCommand(status, sidecar) {
  /** @param {string} word */
  async function answer(word) {
    await status.pending()
    if (word === '' || word === 'status') return status.describe()
    if (word !== 'apply' && word !== 'restore') {
      throw new Error('Use /channel-guard to see the state, /channel-guard apply to patch Subscriptions, or /channel-guard restore to undo that.')
    }
    const { restartRequired } = await sidecar.run(word)
    const { state, message } = ACTIONS[word]
    // The watcher will notice too, but the user's next reply may come first.
    if (status.held !== (state === 'held')) status.report({ state, message, level: 'info' })
    return restartRequired ? `${message} Restart DSH to load the change.` : message
  }

  return {
    name: 'channel-guard',
    description: 'show whether Subscriptions is patched, or apply or undo the patch',
    input: { hint: '[apply|restore]' },
    handler: (/** @type {{rawInput: string}} */ { rawInput }) => answer(rawInput.trim()).then(
      (text) => ({ kind: 'success', text }),
      (error) => ({ kind: 'error', text: oneLine(error.message) }),
    ),
  }
}
