// Everything in which the web client depends on DSH's version. "Early" is 0.1.0-rc.8; "current" is 0.1.7 and 0.2.x.
// Each difference is told by a feature, never by a version number.

/** @import { Context, SessionEvent } from '../compat.js' */

/**
 * Calls an endpoint that the host half registered with `serve`.
 * @param {Context} ctx
 * @param {string} name
 * @param {object} payload
 * @returns {Promise<any>}
 */
export async function call(ctx, name, payload) {
  const { api: early, rpc } = ctx.connection
  const endpoint = `channel-guard.${name}`
  const result = await rpc.call(early ? `/${endpoint}` : '/api', endpoint, payload)
  if (!result.ok) throw new Error(result.error.message)
  return result.value
}

/**
 * Teaches the chat a kind of row that is made from `user/message` events. Calls `then` only once it has.
 * @param {Context} ctx
 * @param {{match: (event: SessionEvent) => unknown}} definition
 * @param {(ctx: Context) => void} then
 */
export function defineRow(ctx, definition, then) {
  for (const service of ['conversationEvents', 'uiConversation']) {
    ctx.inject([service], (/** @type {Context} */ chat) => {
      const registry = chat[service].events ?? chat[service]
      // A host that routes by event type then never shows us a streamed token.
      registry.register(registry.forEvent ? { ...definition, match: { 'user/message': definition.match } } : definition)
      then(chat)
    })
  }
}

/**
 * The first surface node that a replacement shadows.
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
