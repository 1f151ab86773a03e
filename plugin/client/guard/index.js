// What the page shows of the guard's state: the notice, and the answer to `/channel-guard`.
import { Button, writeClipboard } from '@deepseek-ai/dsh-client-ui-primitives'
import { call } from '../compat.js'
import { addStyles } from '../styles.js'
import { addCommandCard, addCommandLine, runCommandAtOnce } from './command.js'
import { addNotice } from './notice.js'
import { followStatus } from './status.js'
import { NAMESPACE, en, zh } from '../../wording/strings.js'
import css from './style.css'

/** @param {import('../../compat.js').Context} ctx */
export function addGuard(ctx) {
  addCommandLine(ctx)
  // Without these DSH shows the command's text answer, which says what is missing.
  if (!Button || !writeClipboard) return

  ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }))
  addStyles(ctx, css)

  const unloaded = new AbortController()
  ctx.effect(() => () => unloaded.abort())
  const status = followStatus((endpoint, payload) => call(ctx, endpoint, payload), unloaded.signal, document)

  addNotice(ctx, status)
  addCommandCard(ctx, status)
  runCommandAtOnce(ctx)
}
