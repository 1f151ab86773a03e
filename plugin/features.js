// What the host half needs of DSH. Each row of the plugin checks its needs at start, so that no feature goes off in silence.
import { tellPages } from './compat.js'
import { safely, warn } from './host/log.js'

/** @import { Agent, Context } from './compat.js' */

/** @typedef {'guard' | 'recall'} Row One of the plugin's two rows in cordis.patch.yml. */

/**
 * @typedef {object} Need
 * @property {Row} row
 * @property {string} feature What is off without it: wording/strings.js has its name under `feature.`.
 * @property {string} need What DSH must have, as its source names it.
 * @property {(ctx: Context) => unknown} isMet Asked once DSH has started all its plugins. A throw means no.
 * @property {boolean} [webOnly] A profile that serves no page does not need it.
 */

/**
 * @typedef {object} MissingFeature
 * @property {string} feature
 * @property {string} need
 * @property {'host' | 'page'} half
 */

/** @type {(ctx: Context) => boolean} */
const canServe = (ctx) => Boolean(ctx.get('connection').fetch.register)

/** @type {(ctx: Context) => boolean} */
const canReadLogs = (ctx) => Boolean(ctx.get('sessionQuery').observeSession)

/** @type {(agent: Agent) => boolean} */
const hasKnownFormat = ({ session }) => session.header.version === 4

/** @type {(object: any, ...names: string[]) => boolean} */
const hasAll = (object, ...names) => names.every((name) => object?.[name] !== undefined)

/**
 * For a service that a profile may leave out. If it is there, it must have these methods.
 * @type {(service: string, ...methods: string[]) => Need['isMet']}
 */
const ifPresentHas = (service, ...methods) => (ctx) => !ctx.get(service) || hasAll(ctx.get(service), ...methods)

/** @type {Need[]} */
const NEEDS = [
  { row: 'guard', feature: 'live-guard', need: 'llm.stream', isMet: (ctx) => ctx.get('llm').stream },
  { row: 'guard', feature: 'healing', need: 'sessions.get and sessions.list', isMet: (ctx) => ctx.get('sessions').get && ctx.get('sessions').list },
  { row: 'guard', feature: 'healing', need: 'sessionQuery.observeSession', isMet: canReadLogs },
  { row: 'guard', feature: 'command', need: 'commands.register', webOnly: true, isMet: (ctx) => ctx.get('commands').register },
  { row: 'guard', feature: 'status', need: 'connection.fetch', webOnly: true, isMet: canServe },
  { row: 'recall', feature: 'recall', need: 'connection.fetch', webOnly: true, isMet: canServe },
  { row: 'recall', feature: 'recall', need: 'sessionController.resolveAgent', webOnly: true, isMet: (ctx) => ctx.get('sessionController').resolveAgent },
  { row: 'recall', feature: 'recall', need: 'sessionQuery.observeSession', webOnly: true, isMet: canReadLogs },
  { row: 'recall', feature: 'recall', need: 'sessions.flush', webOnly: true, isMet: (ctx) => ctx.get('sessions').flush },
  {
    row: 'recall', feature: 'recall-edit', need: 'attachments.admitPromptContent, validateImage and imageLimits', webOnly: true,
    isMet: (ctx) => hasAll(ctx.get('attachments'), 'admitPromptContent', 'validateImage', 'imageLimits'),
  },
  { row: 'recall', feature: 'recall-edit', need: 'llm.resolveModelInfo', webOnly: true, isMet: (ctx) => ctx.get('llm').resolveModelInfo },
  { row: 'recall', feature: 'recall-edit', need: 'sessionReferenceResolver.prepare', webOnly: true, isMet: ifPresentHas('sessionReferenceResolver', 'prepare') },
  { row: 'recall', feature: 'recall-titles', need: 'sessionTitle.get and refresh', isMet: ifPresentHas('sessionTitle', 'get', 'refresh') },
  { row: 'recall', feature: 'recall-open-copy', need: 'sessionTitle.rename', webOnly: true, isMet: ifPresentHas('sessionTitle', 'rename') },
  { row: 'recall', feature: 'recall-open-copy', need: 'sessionController.fork', webOnly: true, isMet: (ctx) => ctx.get('sessionController').fork },
]

/**
 * What can only be seen on an agent. These are checked on the first one that DSH has. `source` is how DSH said that it began.
 * @type {(Omit<Need, 'isMet' | 'webOnly'> & {isMet: (agent: Agent, source?: string) => unknown})[]}
 */
const AGENT_NEEDS = [
  { row: 'guard', feature: 'healing', need: 'session format 4', isMet: hasKnownFormat },
  { row: 'recall', feature: 'recall', need: 'session format 4', isMet: hasKnownFormat },
  { row: 'recall', feature: 'recall', need: 'session.surface and session.append', isMet: ({ session }) => session.surface?.nodes && session.append },
  {
    row: 'recall', feature: 'recall', need: 'agent.runMaintenance, whenIdle, followup, steer, inject and inbox',
    isMet: (agent) => hasAll(agent, 'runMaintenance', 'whenIdle', 'followup', 'steer', 'inject') && hasAll(agent.inbox, 'nextTurn', 'nextStep', 'remove'),
  },
  // Without these, a subagent that an edit's turn forks would get the recalled turns.
  {
    row: 'recall', feature: 'recall-edit', need: 'session.inheritedEventCount and the source of agent/created',
    isMet: ({ session }, source) => source && hasAll(session, 'inheritedEventCount'),
  },
]

/** Every feature that the host half checks at its start. */
export const FEATURES = [...NEEDS, ...AGENT_NEEDS].map(({ feature }) => feature)

/** A page cannot fill the terminal or DSH's memory with its reports. */
const MOST_MISSING = 50
const LONGEST_NAME = 120

/**
 * What each DSH was found to lack. Both rows share it, so that `/channel-guard` can speak for recall too.
 * @type {WeakMap<Context, MissingFeature[]>}
 */
const missingByHost = new WeakMap()

/** @type {(ctx: Context) => MissingFeature[]} */
export function missingFeatures(ctx) {
  // From DSH 0.2.3, reading `ctx.root` throws.
  const host = ctx[Symbol.for('cordis.root')] ?? ctx.root ?? ctx
  const missing = missingByHost.get(host) ?? []
  missingByHost.set(host, missing)
  return missing
}

/**
 * Checks a row's needs once DSH has started.
 * @param {Context} ctx
 * @param {Row} row
 */
export async function checkFeatures(ctx, row) {
  checkFirstAgent(ctx, row)
  let disposed = false
  ctx.effect(() => () => (disposed = true))
  await hostStarted(ctx)
  const servesPage = Boolean(ctx.get('connection') ?? ctx.get('webServer'))
  for (const { feature, need, isMet } of NEEDS.filter((it) => it.row === row && (servesPage || !it.webOnly))) {
    // A DSH that is shutting down has lost its services, and lacks nothing.
    if (!disposed) await checkNeed(ctx, feature, need, () => isMet(ctx))
  }
}

/** @type {(ctx: Context, feature: string, need: string, isMet: () => unknown) => Promise<void> | undefined} */
function checkNeed(ctx, feature, need, isMet) {
  try {
    if (isMet()) return undefined
  } catch {
    // Whatever was asked of is not there.
  }
  return reportMissing(ctx, feature, need)
}

/** @type {(ctx: Context, row: Row) => void} */
function checkFirstAgent(ctx, row) {
  /** @param {{agent: Agent, source?: string}} created */
  function check({ agent, source }) {
    stopListening()
    for (const { feature, need, isMet } of AGENT_NEEDS.filter((it) => it.row === row)) {
      checkNeed(ctx, feature, need, () => isMet(agent, source))
    }
  }
  const stopListening = ctx.on('agent/created', check, { global: true })
  // The plugin may have been installed into a running DSH.
  const agent = ctx.get('agents')?.list?.()[0]
  if (agent) check({ agent, source: 'resume' })
}

/**
 * Says once that a feature is off. Call it directly for a need that shows only in use, such as a method of a session.
 * It never rejects, so it need not be awaited.
 * @param {Context} ctx
 * @param {string} feature
 * @param {string} need
 * @param {'host' | 'page'} [half]
 */
export function reportMissing(ctx, feature, need, half = 'host') {
  return safely(ctx, `DSH lacks ${need}, which could not be reported`, async () => {
    const missing = missingFeatures(ctx)
    if (missing.length >= MOST_MISSING || missing.some((it) => it.feature === feature && it.need === need)) return
    missing.push({ feature, need, half })
    tellPages(ctx)
    const [{ featureName }, { english }, dsh] = await Promise.all([import('./wording/problems.js'), import('./wording/strings.js'), dshVersion(ctx)])
    const cause = `because ${half === 'page' ? 'its page' : 'it'} lacks ${need}`
    warn(ctx, `Not available on ${dsh ? `DSH ${dsh}` : 'this DSH'}: ${featureName(feature, english)}, ${cause}. Look for an update of Channel Guard.`)
  })
}

/**
 * Resolves once DSH has started every plugin row, or has failed to.
 * @param {Context} ctx
 */
export async function hostStarted(ctx) {
  // The loader's own `await` would do, but it then notifies every plugin, which takes over a millisecond.
  const startingRows = () => ctx.get('loader')?.getTasks?.() ?? []
  for (let rows = startingRows(); rows.length > 0; rows = startingRows()) await Promise.allSettled(rows)
}

/**
 * DSH's packages share one version, and this one states it.
 * @param {Context} ctx
 * @returns {Promise<string | undefined>}
 */
export async function dshVersion(ctx) {
  try {
    return (await ctx.get('loader').import('@deepseek-ai/dsh-llm')).APP_IDENTITY.version
  } catch {
    return undefined
  }
}

/**
 * Takes the page's report of what it lacks. Each row serves this as the endpoint `missing-ROW`.
 * @type {(ctx: Context, payload: any) => Promise<object>}
 */
export async function takePageReport(ctx, payload) {
  const isName = (/** @type {unknown} */ value) => typeof value === 'string' && value.length <= LONGEST_NAME
  const missing = payload?.missing
  if (!Array.isArray(missing) || !missing.every((it) => isName(it?.feature) && isName(it.need))) {
    throw new Error(`The payload must be {missing: [{feature, need}]}, with names of at most ${LONGEST_NAME} characters.`)
  }
  for (const { feature, need } of missing) await reportMissing(ctx, feature, need, 'page')
  return {}
}
