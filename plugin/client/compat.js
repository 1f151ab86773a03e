// How the page reaches DSH: its endpoints, its slots and the rows of its chat.

/** @import { Context, SessionEvent } from '../compat.js' */

/** The name under which DSH has the page's strings. */
export const NAMESPACE = 'channel-guard'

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
 * Keeps `component` in a slot whenever DSH has that slot, until `ctx` is disposed. DSH gives it `t`, for our strings.
 * @type {(ctx: Context, entry: {name: string, key?: string, id?: string, order?: number}, component: unknown) => void}
 */
export function fillSlot(ctx, entry, component) {
  ctx.slots.inject(entry.name, () => ctx.slots.register({ ...entry, locale: NAMESPACE }, component))
}

/**
 * Hears of a slot's component that has thrown, until `ctx` is disposed. DSH then draws the next one in its place.
 * @type {(ctx: Context, listener: (component: unknown, error: unknown) => void) => void}
 */
export function onCrash(ctx, listener) {
  /** @type {(slot: string, entry: {component: unknown}, error: unknown) => void} */
  const onError = (_slot, { component }, error) => listener(component, error)
  ctx.effect(() => ctx.slots.onEntryError?.(onError) ?? (() => {}))
}

/**
 * Follows some entries of one of DSH's registries, which plugins fill in any order and may change while the page is open.
 * @template Entry
 * @param {(onChange: () => void) => () => void} subscribe
 * @param {() => Entry[]} read
 * @param {(entry: Entry) => (() => void) | undefined} install Is called anew for each entry at any change, and returns how to undo that.
 * @returns {() => void} How to stop.
 */
export function follow(subscribe, read, install) {
  let entries = read()
  let undos = entries.map(install)
  const uninstall = () => undos.forEach((undo) => undo?.())
  const unsubscribe = subscribe(() => {
    const next = read()
    if (next.length === entries.length && next.every((entry, at) => entry === entries[at])) return
    uninstall()
    entries = next
    undos = entries.map(install)
  })
  return () => {
    unsubscribe()
    uninstall()
  }
}

/**
 * Adds one of the definitions from which DSH builds the chat.
 * @param {Context} ctx It must have the service `uiConversation`.
 * @param {object} definition
 * @param {Record<string, (event: SessionEvent) => {id: string, role: string} | null>} matchers By the type of the event.
 */
export function define(ctx, definition, matchers) {
  const registry = ctx.uiConversation.events
  // A host that routes by event type, as 0.2 does, never shows us a streamed token.
  const match = registry.forEvent ? matchers : (/** @type {SessionEvent} */ event) => matchers[event.type]?.(event) ?? null
  registry.register({ start: () => ({}), update: (/** @type {any} */ { state }) => state, ...definition, match })
}

/**
 * A kind of row that is made from one event.
 * @typedef {object} RowKind
 * @property {string} kind
 * @property {string} on The type of the event.
 * @property {(event: SessionEvent) => string | false} id False for an event that makes no row.
 * @property {(event: SessionEvent) => {anchorSeq: number, data: object}} view
 */

/**
 * Teaches the chat a kind of row, and has `Row` draw it.
 * @type {(ctx: Context, row: RowKind, Row: unknown) => void}
 */
export function defineRow(ctx, { kind, on, id: idOf, view }, Row) {
  /** @param {SessionEvent} event */
  function match(event) {
    const id = idOf(event)
    return id ? { id, role: 'start' } : null
  }
  /** @type {(context: any) => object | null} The row stands outside every turn, or DSH would fold it into one. */
  const buildViewNode = ({ key, id, start }) => (
    start ? { key, id, kind, target: 'chat', location: { kind: 'session' }, visibility: 'visible', ...view(start.event) } : null)
  define(ctx, { kind, target: 'chat', buildViewNode }, { [on]: match })
  fillSlot(ctx, { name: CHAT_ROWS, key: kind }, Row)
}
