// What the chat shows for `/channel-guard`: a line that records the command, and under it the card.
import { createElement as h, useEffect, useRef, useState } from 'react'
import { COMMAND_VIEW, defineRow, fillSlot } from '../compat.js'
import { Card } from './card.js'

/**
 * @import { Context } from '../../compat.js'
 * @import { Translate } from '../../wording/strings.js'
 * @import { Status } from './status.js'
 */

const COMMAND = 'channel-guard'

/** The words that the host half accepts after the command's name. */
const KNOWN_WORDS = /^\s*(|status|apply|restore|on|off)\s*$/i

const JUST_RUN_MS = 10_000

/** @type {(ctx: Context, status: Status) => void} */
export function addCommand(ctx, status) {
  fillSlot(ctx, { name: COMMAND_VIEW, key: COMMAND }, Line)
  const Row = (/** @type {any} */ row) => h(CardRow, { row, status })
  ctx.inject(['uiConversation'], (/** @type {Context} */ chat) => defineRow(chat, CARD_ROW, Row))
  runAtOnce(ctx)
}

/**
 * Takes the place of the command's answer in English. A failure is told here, as part of the past, and not in the card.
 * @param {{node: {args: string | null, outcome: {kind: string, text?: string} | null}, t: Translate}} props `outcome` is null while it runs.
 */
function Line({ node: { args, outcome }, t }) {
  const failure = KNOWN_WORDS.test(args ?? '')
    ? h('details', null, h('summary', null, t('commandFailed')), outcome?.text)
    : h('p', null, t('usage'))
  return h('div', { className: 'dcg-command' },
    h('div', { className: 'dcg-marker' }, h('span', null, `/${COMMAND}${args ?? ''}`)),
    outcome?.kind === 'error' && failure)
}

/**
 * The card has a row of its own. DSH folds a command's row away with the turn in which it ran, and leaves a new session
 * on its welcome page while it has only such rows.
 * @type {import('../compat.js').RowKind}
 */
const CARD_ROW = {
  kind: 'channel-guard-command',
  on: 'command/run',
  id: ({ data }) => data.name === COMMAND && data.commandId,
  // Just under DSH's row for the command.
  view: ({ seq, time }) => ({ anchorSeq: seq + 0.1, data: { time } }),
}

/**
 * Every card would show the same state, so only the last is open at first.
 * @param {{row: any, status: Status}} props `row` has the props that DSH gives a row.
 */
function CardRow({ row, status }) {
  /** @type {string[]} The keys of the chat's rows. Each has its row's kind in it. */
  const order = row.useChat((/** @type {any} */ chat) => chat.order)
  const isLast = !order.slice(order.indexOf(row.node.key) + 1).some((key) => key.includes(CARD_ROW.kind))
  // A card that shrank as the next one arrived would move the chat under the user's eyes.
  const [staysOpen, setStaysOpen] = useState(false)
  if (isLast && !staysOpen) setStaysOpen(true)

  if (staysOpen) return h(OpenCard, { row, rowCount: order.length, status })
  return h('div', { className: 'dcg-command' }, h('button', { type: 'button', className: 'dcg-show-state', onClick: () => setStaysOpen(true) }, row.t('showState')))
}

/** @param {{row: any, rowCount: number, status: Status}} props */
function OpenCard({ row: { node, sessionId, useSession, t }, rowCount, status }) {
  // The session's counts are asked for again whenever the chat has changed and come to rest.
  const isTurnRunning = useSession((/** @type {{running: boolean}} */ session) => session.running)

  // DSH scrolls to a message that the user sends, but not to the answer of a command. The card grows as its counts arrive.
  const element = useRef(/** @type {HTMLDivElement | null} */ (null))
  useEffect(() => {
    const wasJustRun = () => Math.abs(Date.now() - node.data.time) < JUST_RUN_MS
    const observer = new ResizeObserver(([{ target }]) => wasJustRun() && target.scrollIntoView({ block: 'nearest' }))
    observer.observe(/** @type {Element} */ (element.current))
    return () => observer.disconnect()
  }, [node.data.time])

  return h('div', { ref: element, className: 'dcg-card-row' }, h(Card, { status, session: { id: sessionId, revision: isTurnRunning || rowCount }, t }))
}

/**
 * Makes one press of Enter run `/channel-guard`. DSH would otherwise wait for words after it, as it does for every
 * command that takes any. A space still leads to those words.
 * @param {Context} ctx
 */
function runAtOnce(ctx) {
  // A service's methods reach other services through their caller's context, and `runDetached` needs the last three.
  ctx.inject(['commandUi', 'sessions', 'remote', 'remote.commands'], (/** @type {Context} */ scope) => {
    const { commandUi } = scope
    if (!commandUi.decorate || !commandUi.runDetached) return
    /** @param {{sessionId: string}} session */
    const run = (session) => commandUi.runDetached({ name: COMMAND }, session, `/${COMMAND}`)
    scope.effect(() => commandUi.decorate({ name: COMMAND, available: () => true, ui: { kind: 'action', run } }))
  })
}
