// The recall row: the web client's endpoint, and the hooks that keep recalled turns from whatever else reads a session's log.
// What they do is loaded on first use, to stay out of DSH's boot.
import { serve, tellPages } from '../compat.js'
import { hostStarted, reportMissing, takePageReport } from '../features.js'
import { safely } from '../host/log.js'
import { withService, wrapService } from './compat.js'
import { correctModelNotes } from './model-note.js'
import { recallsProjection } from './projection.js'
import { isPrompt } from './range.js'
import { guardReaders } from './readers.js'

/** @import { Agent, Context, Session, SessionEvent } from '../compat.js' */

/** @param {Context} ctx */
export function apply(ctx) {
  serve(ctx, {
    recall: async (request) => (await import('./actions.js')).answer(ctx, request),
    'missing-recall': (payload) => takePageReport(ctx, payload),
  })
  // The open pages show their buttons only while this row runs.
  ctx.effect(() => {
    safely(ctx, 'The open pages may not offer recall', () => hostStarted(ctx).then(() => tellPages(ctx)))
    return () => void tellPages(ctx)
  })
  guardForks(ctx)
  guardTitles(ctx)
  guardReaders(ctx)
  correctModelNotes(ctx)
}

/**
 * The page hides recalled turns also while the recall row is off, so this belongs to the row that serves the page.
 * @param {Context} ctx
 */
export function tellPage(ctx) {
  withService(ctx, 'sessionProjections', (_child, projections) => projections.register(recallsProjection))
}

/** @param {Context} ctx */
function guardForks(ctx) {
  const mayLeak = (/** @type {string} */ sessionId) => `Session ${sessionId} may see turns that were recalled`

  // DSH starts no turn until this event's listeners are done.
  ctx.on('agent/created', (/** @type {{agent: Agent, source: string}} */ { agent, source }) => safely(ctx, mayLeak(agent.id), async () => {
    const isNew = source === 'startup'
    if (isNew && !agent.session.header.isSeeded) return
    const { prepareFork, prepareResumed } = await import('./forks.js')
    await (isNew ? prepareFork : prepareResumed)(ctx, agent)
  }), { global: true })

  // From DSH 0.2.3 a branch does not name its parent, so only the call that makes it knows.
  withService(ctx, 'sessionController', (child, service) => service.fork && wrapService(child, service, 'fork', async (fork, controller, request, ...rest) => {
    const branch = await fork.call(controller, request, ...rest)
    await safely(ctx, mayLeak(branch.sessionId), async () => (await import('./forks.js')).prepareOrphan(ctx, branch.sessionId, request.sessionId))
    return branch
  }))
}

/**
 * DSH has one provider of titles, and hands it every prompt of the log, recalled or not. There is no hook for that, and
 * DSH allows no second provider, so the provider is wrapped in the service's own record of it.
 * @param {Context} ctx
 */
function guardTitles(ctx) {
  /** @type {{registration: any, provider: any} | undefined} */
  let wrapped
  ctx.effect(() => () => {
    if (wrapped) wrapped.registration.provider = wrapped.provider
  })

  /** Returns whether a provider can be asked for a title without being shown recalled prompts. */
  function wrapProvider() {
    const titles = ctx.get('sessionTitle')
    const registration = titles?.registration
    const provider = registration?.provider
    if (typeof provider?.generate !== 'function') {
      const hasNoProvider = !titles || ('registration' in titles && !registration)
      if (!hasNoProvider) reportMissing(ctx, 'recall-titles', 'sessionTitle.registration.provider')
      return false
    }
    if (wrapped?.registration !== registration) {
      wrapped = { registration, provider }
      const generate = async (/** @type {any} */ request) => (await import('./titles.js')).generateTitle(ctx, provider, request)
      registration.provider = { ...provider, id: provider.id, automatic: provider.automatic, generate }
    }
    return true
  }

  // A provider may be registered at any time, but it is only asked after a prompt.
  ctx.on('session/event', (/** @type {Session} */ session, /** @type {SessionEvent} */ event) => {
    if (!isPrompt(event)) return
    safely(ctx, `The title of session ${session.id} was not renewed`, async () => {
      const canAskProvider = wrapProvider()
      await (await import('./titles.js')).renewTitle(ctx, session, canAskProvider)
    })
  }, { global: true })
}
