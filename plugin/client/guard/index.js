// What the page shows of the guard's state: on the Plugins page, in the notice, and as the answer to `/channel-guard`.
import { NAMESPACE, en, zh } from '../../wording/strings.js'
import { call, onHostEvent } from '../compat.js'
import { hasControls } from '../features.js'
import { addStyles } from '../styles.js'
import { addCommand } from './command.js'
import { addNotice } from './notice.js'
import { addToPluginsPage } from './plugins-page.js'
import { followStatus } from './status.js'
import css from './style.css'

/** @param {import('../../compat.js').Context} ctx */
export function addGuard(ctx) {
  // Without them DSH shows the command's text answer, which says what is missing.
  if (!hasControls) return
  ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }))
  addStyles(ctx, css)

  const unloaded = new AbortController()
  ctx.effect(() => () => unloaded.abort())
  const status = followStatus((endpoint, payload) => call(ctx, endpoint, payload), unloaded.signal)
  // DSH passes on only a fixed list of events, so the host half says that its commands have changed whenever its state has.
  // DSH says the same when the Protection component is switched on or off.
  onHostEvent(ctx, 'commands/change', () => status.refresh())
  // The connection has been lost or made again.
  ctx.effect(() => ctx.connection.generation.subscribe(() => status.refresh()))

  addToPluginsPage(ctx, status)
  addNotice(ctx, status)
  addCommand(ctx, status)
}
