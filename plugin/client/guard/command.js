// What the chat shows for `/channel-guard`: a row with the command as it was typed, and the card in place of DSH's one line of text.
import { createElement as h, useLayoutEffect, useState, useSyncExternalStore } from 'react'
import { CHAT_ROWS, COMMAND_VIEW, composerField, defineRow } from '../compat.js'
import { createStore } from '../store.js'
import { Card } from './card.js'
import { NAMESPACE } from '../../wording/strings.js'

/**
 * @import { Context, SessionEvent } from '../../compat.js'
 * @import { CommandRun } from './card.js'
 */

const COMMAND = 'channel-guard'
const LINE_KIND = 'channel-guard-command'

/**
 * DSH leaves a new session on its welcome page while it has only command rows, which would hide the card. This row is of another kind.
 * @param {Context} ctx
 */
export function addCommandLine(ctx) {
  const row = {
    kind: LINE_KIND,
    on: 'command/run',
    id: (/** @type {SessionEvent} */ { data }) => data.name === COMMAND && data.commandId,
    // Just above DSH's row with the answer.
    view: (/** @type {SessionEvent} */ { seq, data }) => ({ anchorSeq: seq - 0.1, data: { line: `/${data.name}${data.args ?? ''}` } }),
  }
  const Line = (/** @type {any} */ { node }) => h('div', { className: 'dcg-marker dcg-command-line' }, h('span', null, node.data.line))
  defineRow(ctx, row, (chat) => chat.slots.inject(CHAT_ROWS, () => chat.slots.register({ name: CHAT_ROWS, key: LINE_KIND }, Line)))
}

/**
 * Makes one press of Enter run `/channel-guard`. DSH would otherwise wait for words after it, as it does for every
 * command that takes any. A space still leads to those words.
 * @param {Context} ctx
 */
export function runCommandAtOnce(ctx) {
  // A service's methods reach other services through their caller's context, and `runDetached` needs the last two.
  ctx.inject(['commandUi', 'sessions', 'remote', 'remote.commands'], (/** @type {Context} */ scope) => {
    const { commandUi, sessions } = scope
    if (!commandUi.decorate || !commandUi.runDetached) return
    /** @param {{sessionId: string}} session */
    const run = (session) => commandUi.runDetached({ name: COMMAND }, session, `/${COMMAND}`)

    // DSH 0.1.0-rc.8 knows no actions and opens a list of choices instead, so there the only choice is made at once.
    const asList = {
      /** @param {{sessionId: string}} session */
      async options({ sessionId }) {
        setTimeout(async () => {
          await commandUi.popupFor(sessions.scope(sessionId)).select(0)
          composerField(document)?.focus()
        })
        return [{ id: COMMAND, label: `/${COMMAND}` }]
      },
      onSelect: (/** @type {unknown} */ _choice, /** @type {{sessionId: string}} */ session) => run(session),
    }
    scope.effect(() => commandUi.decorate({ name: COMMAND, available: () => true, ui: { kind: 'action', run, ...asList } }))
  })
}

/**
 * Every card would show the same state, so only that of a session's last run is open at first.
 * @param {Context} ctx
 * @param {import('./status.js').Status} status
 */
export function addCommandCard(ctx, status) {
  const runsInPage = createStore(/** @type {{sessionId: string, seq: number}[]} */ ([]))

  /** @param {{node: CommandRun, sessionId: string, t: import('../../wording/strings.js').Translate}} row */
  function Answer(row) {
    const { node: { seq }, sessionId, t } = row
    useLayoutEffect(() => {
      const run = { sessionId, seq }
      runsInPage.set([...runsInPage.get(), run])
      return () => runsInPage.set(runsInPage.get().filter((other) => other !== run))
    }, [sessionId, seq])
    const lastSeq = () => Math.max(...runsInPage.get().filter((run) => run.sessionId === sessionId).map((run) => run.seq))
    const isLast = useSyncExternalStore(runsInPage.subscribe, () => lastSeq() === seq)
    // A card that shrank as the next one arrived would move the chat under the user's eyes.
    const [staysOpen, setStaysOpen] = useState(false)
    if (isLast && !staysOpen) setStaysOpen(true)

    if (staysOpen) return h(Card, { status, row, t })
    return h('button', { type: 'button', className: 'dcg-show-state', onClick: () => setStaysOpen(true) }, t('showState'))
  }

  ctx.slots.inject(COMMAND_VIEW, () => ctx.slots.register({ name: COMMAND_VIEW, key: COMMAND, locale: NAMESPACE }, Answer))
}
