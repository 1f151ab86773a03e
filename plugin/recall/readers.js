// Keeps recalled turns from the parts of DSH that hand a session's raw log to a model or a vendor.
import { readEventsById } from '../compat.js'
import { reportMissing } from '../features.js'
import { warn } from '../host/log.js'
import { unproxied, withService, wrapService } from './compat.js'
import { queuedBy } from './delivery.js'
import { isPlaceholder, isWithdrawal } from './placeholder.js'
import { foldRecalls } from './projection.js'
import { isPrompt } from './range.js'
import { isFromUser } from './turns.js'

/**
 * @import { Context, SessionEvent } from '../compat.js'
 * @typedef {{seq: number, surface: string}} Match An event that a search found.
 */

/** @param {Context} ctx */
export function guardReaders(ctx) {
  withService(ctx, 'deepseekLlmApiExtensions', guardLogUpload)
  withService(ctx, 'sessionQuery', guardSearch)
  guardFeedback(ctx)
}

/** @param {readonly SessionEvent[]} events */
const holdsRecalledText = (events) => events.some((event) => isPlaceholder(event) || isWithdrawal(event))

/** These can quote a turn from outside it: its prompt as it was queued, the command that sent it, and the end of its job. */
const QUOTING = ['agent/inbox/spliced', 'command/run', 'job/settled']

/**
 * Gives a test of whether the event at a `seq` is to be kept from readers.
 * @param {readonly SessionEvent[]} events
 * @param {number} [inheritedCount] How many of them a fork has from its parent.
 * @returns {(seq: number) => boolean}
 */
function withheldIn(events, inheritedCount = 0) {
  // Until its agent is resumed, a fork's log does not say whether its parent has recalled such a prompt.
  if (!holdsRecalledText(events)) return (seq) => seq < inheritedCount && queuesUnsentPrompt(events, seq)
  const { recalls } = foldRecalls(events).view
  return (seq) => QUOTING.includes(events[seq]?.type) || recalls.some((recall) => seq >= recall.start && seq < recall.seq)
}

/** @type {(events: readonly SessionEvent[], seq: number) => boolean} */
function queuesUnsentPrompt(events, seq) {
  const wasSent = (/** @type {{id: string}} */ { id }) => events.some((event) => isPrompt(event) && event.data.id === id)
  return !queuedBy(events[seq]).filter(isFromUser).every(wasSent)
}

/**
 * DSH adds the log to each request to DeepSeek's API, also the turns that were had with another vendor.
 * The upload has no way to skip events, so it ends for a session that has a recall.
 * @type {(ctx: Context, extensions: any) => void}
 */
function guardLogUpload(ctx, extensions) {
  if (!extensions.prepare) return void reportMissing(ctx, 'recall-readers', 'deepseekLlmApiExtensions.prepare')
  wrapService(ctx, extensions, 'prepare', async (prepare, registry, request) => {
    const isWithheld = request.sessionId && await readEventsById(ctx, request.sessionId).then(holdsRecalledText, () => true)
    if (!isWithheld) return prepare.call(registry, request)
    // The registry's list of fields is private. Without it, no field is told which session this is.
    if (!(registry.providers instanceof Map)) return prepare.call(registry, { ...request, sessionId: undefined })
    const providers = new Map([...registry.providers].filter(([field]) => field !== 'dsh_session_log'))
    return prepare.call(Object.create(unproxied(registry), { providers: { value: providers } }), request)
  })
}

/**
 * Rating a reply uploads the session's whole log, through a hook that is there for redacting it.
 * @param {Context} ctx
 */
function guardFeedback(ctx) {
  /** @type {WeakMap<readonly SessionEvent[], (seq: number) => boolean>} */
  const tests = new WeakMap()
  /** @type {{meta: {id: string}, events: SessionEvent[]} | undefined} A session that is not open is known only from this event. */
  let rated
  ctx.on('feedback/committed', (/** @type {typeof rated} */ session) => void (rated = session), { global: true, prepend: true })

  ctx.on('session-telemetry/record', (/** @type {any} */ { sourceEvent, attributes }, /** @type {() => object} */ next) => {
    if (!sourceEvent) return next()
    const { sessionId, envelope } = sourceEvent
    const events = ctx.get('sessions').get(sessionId)?.snapshotEvents?.() ?? (rated?.meta.id === sessionId ? rated?.events : undefined)
    if (!events) {
      reportMissing(ctx, 'recall-readers', 'session.snapshotEvents')
      return next()
    }
    if (!tests.has(events)) tests.set(events, withheldIn(events, attributes?.['session.seed_length']))
    return tests.get(events)?.(envelope.seq) ? { ...next(), body: {} } : next()
  }, { global: true })
}

/**
 * The optional `session_search` tools search and read raw logs. Their bundle has a private instance of DSH's query service, which
 * can be reached only through the class.
 * @type {(ctx: Context, sessionQuery: any) => void}
 */
function guardSearch(ctx, sessionQuery) {
  const queries = Object.getPrototypeOf(unproxied(sessionQuery))
  const lacking = ['observeSession', 'searchEvents', 'searchSessions', 'readEvent'].find((name) => !queries[name])
  if (lacking) return void reportMissing(ctx, 'recall-readers', `sessionQuery.${lacking}`)

  /** @type {(sessionId: string, inheritedCount?: number) => Promise<(seq: number) => boolean>} */
  async function withheld(sessionId, inheritedCount) {
    try {
      return withheldIn(await readEventsById(ctx, sessionId), inheritedCount)
    } catch (error) {
      // One log that cannot be read must not fail a search of all sessions.
      warn(ctx, `Session ${sessionId} may hold recalled turns, and is kept from a search: ${error}`)
      return () => true
    }
  }

  wrapService(ctx, queries, 'searchEvents', async (searchEvents, query, request, options) => {
    const page = await searchEvents.call(query, request, options)
    const isWithheld = await withheld(request.sessionId)
    return { ...page, items: page.items.filter((/** @type {Match} */ match) => isStillSent(match) || !isWithheld(match.seq)) }
  })

  wrapService(ctx, queries, 'searchSessions', async (searchSessions, query, request, options) => {
    const page = await searchSessions.call(query, request, options)
    const items = []
    for (const hit of page.items) {
      const sessionId = hit.header.id
      const isRecalled = !isStillSent(hit.bestMatch) && (await withheld(sessionId))(hit.bestMatch.seq)
      const bestMatch = isRecalled ? await firstMatch(query, { sessionId, query: request.query, filters: request.eventFilters }, options) : hit.bestMatch
      if (bestMatch) items.push({ ...hit, bestMatch })
    }
    return { ...page, items }
  })

  wrapService(ctx, queries, 'readEvent', async (readEvent, query, request, signal) => {
    const window = await readEvent.call(query, request, signal)
    const isWithheld = await withheld(request.sessionId, window.inheritedEventCount)
    /** @param {SessionEvent} event */
    const shown = (event) => (isWithheld(event.seq) ? { type: 'withheld', seq: event.seq, time: event.time, data: {} } : event)
    return { ...window, target: shown(window.target), events: window.events.map(shown) }
  })
}

/**
 * What the model is still sent is not recalled, which spares reading the log.
 * @param {Match} match
 */
const isStillSent = ({ surface }) => surface === 'current'

/** @type {(query: any, request: object, options: object) => Promise<object | undefined>} */
async function firstMatch(query, request, options) {
  const { items, nextCursor } = await query.searchEvents(request, options)
  return items[0] ?? (nextCursor && firstMatch(query, { ...request, cursor: nextCursor }, options))
}
