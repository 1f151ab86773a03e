// Everything in which the web client depends on DSH's version. "Early" is 0.1.0-rc.8; "current" is 0.1.7 and 0.2.x.
// Each difference is told by a feature, never by a version number.

/** @import { Context, SessionEvent } from '../compat.js' */

/**
 * Calls an endpoint that the host half registered with `serve`. `whyCallFailed` explains what it throws.
 * @param {Context} ctx
 * @param {string} name
 * @param {object} payload
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function call(ctx, name, payload, signal) {
  const { api: early, rpc } = ctx.connection
  const endpoint = `channel-guard.${name}`
  const result = await rpc.call(early ? `/${endpoint}` : '/api', endpoint, payload, signal)
  if (!result.ok) throw new HostError(result.error.message)
  return result.value
}

/** An error with which DSH answered a call, as opposed to one that kept its answer from arriving. */
class HostError extends Error {}

/**
 * @param {unknown} error What `call` threw.
 * @returns {'failed' | 'absent' | 'unreachable'} DSH answered with an error, has no such endpoint, or did not answer.
 */
export function whyCallFailed(error) {
  if (error instanceof HostError) return 'failed'
  // DSH's transport gives the HTTP status only in its message.
  return /HTTP 40[45]$/.test(String(error)) ? 'absent' : 'unreachable'
}

/** The slot that draws each row of the chat, by its kind. */
export const CHAT_ROWS = 'conversation.chat.node'
/** The slot just above the composer, which is there once for each chat. */
export const COMPOSER_DOCK = 'conversation.input.dock'
/** The slot that draws the answer of a slash command, by the command's name. */
export const COMMAND_VIEW = 'conversation.chat.commandview'
/** The slot that lies over the whole page, whichever session or tab is shown. */
export const OVERLAY = 'shell.overlay'

/**
 * A kind of row that is made from one event.
 * @typedef {object} RowKind
 * @property {string} kind
 * @property {string} on The type of the event.
 * @property {(event: SessionEvent) => string | false} id False for an event that makes no row.
 * @property {(event: SessionEvent, location: object) => {anchorSeq: number, data: object, location?: object} | undefined} view
 *   The row, or nothing if there is none to show. `location` is the event's turn and step; a row that returns it belongs to them.
 */

/**
 * Teaches the chat a kind of row. Calls `then` only once it has, with DSH's registry of all such definitions.
 * @param {Context} ctx
 * @param {RowKind} row
 * @param {(ctx: Context, definitions: any) => void} then
 */
export function defineRow(ctx, { kind, on, id: idOf, view }, then) {
  /** @param {SessionEvent} event */
  function match(event) {
    const id = event.type === on && idOf(event)
    return id ? { id, role: 'start' } : null
  }
  const definition = {
    kind,
    target: 'chat',
    start: () => ({}),
    update: (/** @type {any} */ { state }) => state,
    buildViewNode(/** @type {any} */ { key, id, start }) {
      const row = start && view(start.event, start.location)
      // A row stands outside every turn unless it asks otherwise, or DSH would fold it into one.
      return row ? { key, id, kind, target: 'chat', location: { kind: 'session' }, visibility: 'visible', ...row } : null
    },
  }
  for (const service of ['conversationEvents', 'uiConversation']) {
    ctx.inject([service], (/** @type {Context} */ chat) => {
      const registry = chat[service].events ?? chat[service]
      // A host that routes by event type then never shows us a streamed token.
      registry.register({ ...definition, match: registry.forEvent ? { [on]: match } : match })
      then(chat, registry)
    })
  }
}

/**
 * The `seq` of the first event that a replacement takes out of the model's context.
 * @param {SessionEvent} event
 * @returns {number}
 */
export const firstShadowed = ({ surfaceOp }) => surfaceOp.startSeq ?? surfaceOp.start

/**
 * A hook that selects from the chat's `{order, nodes}`, given the props of a row.
 * @template T
 * @param {any} props
 * @param {(chat: any) => T} select
 * @returns {T}
 */
export const useChat = (props, select) => (props.useChat ? props.useChat(select) : props.useSession((/** @type {any} */ it) => select(it.chat)))

/**
 * Whether the props of a row let `useChat` work.
 * @param {any} props
 */
export const canUseChat = (props) => Boolean(props.useChat ?? props.useSession)

/**
 * A URL for a stored image, given the props of a row.
 * @type {(ctx: Context, props: any, attachment: object) => Promise<string>}
 */
export async function imageUrl(ctx, props, attachment) {
  return props.loadImage ? props.loadImage(attachment) : ctx.get('conversation').resolveImage(props.sessionId, attachment)
}

/**
 * Shows a session that the page's list already holds.
 * @type {(ctx: Context, sessionId: string) => void}
 */
export function showSession(ctx, sessionId) {
  const workspace = ctx.get('uiWorkspace')
  if (workspace?.openSession) workspace.openSession(sessionId)
  else ctx.get('sessions').open(sessionId)
}

/**
 * Loads earlier history of a session: back to `seq` on current hosts, and one page with room for `messages` more on early ones.
 * @type {(ctx: Context, sessionId: string, reach: {seq: number, messages: number}) => Promise<void>}
 */
export async function loadEarlier(ctx, sessionId, { seq, messages }) {
  const { session } = ctx.get('sessions').binding(sessionId)
  if (session.loadThrough) return session.loadThrough(seq)

  // An early host's pages have a fixed size, and it builds the whole chat anew for each. So this one request is enlarged.
  const { history } = session
  session.history = (/** @type {{maxMessages: number}} */ page) => history.call(session, { ...page, maxMessages: page.maxMessages + messages })
  try {
    return session.loadOlder()
  } finally {
    session.history = history
  }
}

/**
 * The field in which the user types, within a part of the page. It is a text area on early hosts, and rich text on current ones.
 * @type {(within: ParentNode) => HTMLElement | null}
 */
export const composerField = (within) => within.querySelector('[data-composer-card] :is(textarea, [contenteditable=true])')
