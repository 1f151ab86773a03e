// The guard's lines for the terminal and the logs.
import { english } from '../wording/strings.js'

/**
 * The line after a patch was written or loaded, or could not be loaded.
 * @param {import('./sidecar.js').Report} report
 * @param {import('./activation/index.js').Running} running
 */
export function outcomeLine({ summary, problem, receipt }, { modules, restart }) {
  let outcome = problem ? 'The other fixes are active now.' : 'The patch is active now.'
  // Restarting would load the release on which Kimi is not protected.
  if (problem && restart?.cause === 'other-source') outcome = 'Until it restarts, DSH runs the Subscriptions that it loaded earlier.'
  else if (restart) outcome = `Restart DSH fully. ${english(`restart.${restart.cause}`)}${restart.detail ? ` (${restart.detail})` : ''}`
  else if (modules.length === 0) outcome = 'It is loaded when DSH runs Subscriptions.'
  return [summary, outcome, receipt && `Backup receipt: ${receipt}`].filter(Boolean).join(' ')
}
