// What the page shows of the guard's state: on the Plugins page, in the notice, and as the answer to `/channel-guard`.
import { hasControls } from '../features.js'
import { addCommand } from './command.js'
import { addNotice } from './notice.js'
import { addToPluginsPage } from './plugins-page.js'
import { followStatus } from './status.js'

/** @param {import('../../compat.js').Context} ctx */
export function addGuard(ctx) {
  // Without them DSH shows the command's text answer, which says what is missing.
  if (!hasControls) return
  const status = followStatus(ctx)
  addToPluginsPage(ctx, status)
  addNotice(ctx, status)
  addCommand(ctx, status)
}
