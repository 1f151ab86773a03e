// How the page reaches DSH: its endpoints, its slots and the rows of its chat.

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
  const result = await ctx.connection.rpc.call('/api', `channel-guard.${name}`, payload, signal)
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
  const status = /HTTP (\d+)$/.exec(String(error))?.[1]
  if (status === '404' || status === '405') return 'absent'
  const isFromProxy = status === '502' || status === '503' || status === '504'
  return status && !isFromProxy ? 'failed' : 'unreachable'
}

/**
 * Hears one of the events that DSH passes on to the page, until `ctx` is disposed.
 * @type {(ctx: Context, name: string, listener: () => void) => void}
 */
export function onHostEvent(ctx, name, listener) {
  ctx.inject(['remote'], (/** @type {Context} */ scope) => void scope.effect(() => scope.remote.$on(name, listener)))
}

/**
 * Hears an event of the window until `ctx` is disposed.
 * @type {<Type extends keyof WindowEventMap>(ctx: Context, type: Type, listener: (event: WindowEventMap[Type]) => void) => void}
 */
export function onWindowEvent(ctx, type, listener) {
  ctx.effect(() => {
    addEventListener(type, listener)
    return () => removeEventListener(type, listener)
  })
}

/** The slot that draws each row of the chat, by its kind. */
export const CHAT_ROWS = 'conversation.chat.node'
/** The slot just above the composer, which is there once for each chat. */
export const COMPOSER_DOCK = 'conversation.input.dock'
/** The slot that draws the answer of a slash command, by the command's name. */
export const COMMAND_VIEW = 'conversation.chat.commandview'
/** The slot that lies over the whole page, whichever session or tab is shown. */
export const OVERLAY = 'shell.overlay'
/** The slot under a turn that has ended, above its buttons. */
export const TURN_FOOTER = 'conversation.chat.turnTail'
/** The slots of a plugin's page: beside its name, and above its components. */
export const PLUGIN_BADGE = 'plugins.detail.badge'
export const PLUGIN_SETTINGS = 'plugins.bundle.config'
/** The slot that is drawn once the user has enabled a plugin in the list, or after adding it. */
export const PLUGIN_ENABLED = 'plugins.bundle.activation'

/**
 * Keeps `component` in a slot whenever DSH has that slot, until `ctx` is disposed.
 * @type {(ctx: Context, entry: {name: string, key?: string, id?: string, order?: number, locale?: string}, component: unknown) => void}
 */
export function fillSlot(ctx, entry, component) {
  ctx.slots.inject(entry.name, () => ctx.slots.register(entry, component))
}

/**
 * Adds one of the definitions from which DSH builds the chat. Calls `then` only once it has, with DSH's registry of them.
 * @param {Context} ctx
 * @param {object} definition
 * @param {Record<string, (event: SessionEvent) => {id: string, role: string} | null>} matchers By the type of the event.
 * @param {(ctx: Context, definitions: any) => void} then
 */
export function define(ctx, definition, matchers, then) {
  ctx.inject(['uiConversation'], (/** @type {Context} */ chat) => {
    const registry = chat.uiConversation.events
    // A host that routes by event type, as 0.2 does, never shows us a streamed token.
    const match = registry.forEvent ? matchers : (/** @type {SessionEvent} */ event) => matchers[event.type]?.(event) ?? null
    registry.register({ ...definition, match })
    then(chat, registry)
  })
}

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
 * Teaches the chat a kind of row. `then` is as for `define`.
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
  define(ctx, definition, { [on]: match }, then)
}
