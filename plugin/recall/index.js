// The recall row: the web client's endpoint, and the hooks that keep recalled turns out of forks and titles.
// What they do is loaded on first use, to stay out of DSH's boot.
import { onNewAgent, serve } from '../compat.js'
import { reportMissing, takePageReport } from '../features.js'
import { warn } from '../host/log.js'

/** @import { Agent, Context, Session, SessionEvent } from '../compat.js' */

/** @param {Context} ctx */
export function apply(ctx) {
  serve(ctx, {
    recall: async (request) => (await import('./actions.js')).answer(ctx, request),
    'missing-recall': (payload) => takePageReport(ctx, payload),
  })
  guardForks(ctx)
  guardTitles(ctx)
}

/** @param {Context} ctx */
function guardForks(ctx) {
  /** @param {Agent} agent */
  const isFork = ({ session }) => session.header.parentSession !== undefined && session.surface.nodes.length > 0
  onNewAgent(ctx, isFork, async (fork) => {
    try {
      await (await import('./forks.js')).repeatRecalls(ctx, fork)
    } catch (error) {
      warn(ctx, `Session ${fork.id} may see turns that were recalled from the session that it was forked from: ${error}`)
    }
  })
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
  ctx.on('session/event', (/** @type {Session} */ session, /** @type {SessionEvent} */ { type, data }) => {
    if (type !== 'user/message' || data.source.kind !== 'user') return
    const canAskProvider = wrapProvider()
    import('./titles.js')
      .then(({ renewTitle }) => renewTitle(ctx, session, canAskProvider))
      .catch((error) => ctx.logger.warn('%s', `The title of session ${session.id} was not renewed: ${error}`))
  }, { global: true })
}
