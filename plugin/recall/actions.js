// What the recall endpoint does. Whatever can be refused is refused before the one event is appended.
import { forkSession, logDialect, openAgent, readEvents } from '../compat.js'
import { editedMessage } from './edit.js'
import { isPlaceholder, placeholder } from './placeholder.js'
import { recallRange } from './range.js'
import { Refusal } from './refusal.js'

/**
 * @import { Agent, Context } from '../compat.js'
 * @typedef {{sessionId: string, seq: number, turns: number, title?: string} & import('./edit.js').Draft} Request
 */

/** @param {unknown} value */
const isText = (value) => typeof value === 'string'
/** @param {any} value */
const isCount = (value) => Number.isSafeInteger(value) && value >= 0
/** @param {any} it */
const isUpload = (it) => isText(it?.data) && isText(it.mediaType) && isText(it.name ?? '')

/** @type {Record<keyof Request, [string, (value: any) => boolean]>} */
const fields = {
  sessionId: ['a session id', (value) => isText(value) && value !== ''],
  seq: ['the number of an event', isCount],
  turns: ['a number of turns', isCount],
  title: ['text, if given', (value) => isText(value ?? '')],
  text: ['text', isText],
  keep: ['a list of attachment ids', (value) => Array.isArray(value) && value.every(isText)],
  uploads: ['a list of {data, mediaType, name}', (value) => Array.isArray(value) && value.every(isUpload)],
}

/** @type {Record<string, {takes: (keyof Request)[], run: (ctx: Context, agent: Agent, request: Request) => Promise<object>}>} */
const actions = {
  preview: { takes: [], run: preview },
  recall: { takes: ['turns'], run: (ctx, agent, request) => replace(ctx, agent, request, false) },
  edit: { takes: ['turns', 'text', 'keep', 'uploads'], run: (ctx, agent, request) => replace(ctx, agent, request, true) },
  restore: { takes: ['title'], run: restore },
}

/**
 * Gives the action's result or `{refused: {code, detail}}`, and throws for a malformed request.
 * @param {Context} ctx
 * @param {any} request
 */
export async function answer(ctx, request) {
  // The web client shows its buttons only while this row answers.
  if (request?.action === 'ping') return {}
  const names = Object.keys(actions)
  if (!names.includes(request?.action)) throw new Error(`\`action\` must be one of ping, ${names.join(', ')}`)
  const action = actions[request.action]
  for (const name of /** @type {const} */ (['sessionId', 'seq', ...action.takes])) {
    const [expected, accepts] = fields[name]
    if (!accepts(request[name])) throw new Error(`\`${name}\` must be ${expected}`)
  }
  try {
    return await action.run(ctx, await openAgent(ctx, request.sessionId), request)
  } catch (error) {
    if (error instanceof Refusal) return { refused: { code: error.code, detail: error.detail } }
    throw error
  }
}

/** @param {Agent} agent */
function knownDialect({ session }) {
  const dialect = logDialect(session)
  if (!dialect) throw new Refusal('format', session.header.version)
  return dialect
}

/** @type {(ctx: Context, agent: Agent, seq: number) => Promise<ReturnType<typeof recallRange> & {prompt: any}>} */
async function plan(ctx, { session }, seq) {
  const events = await readEvents(ctx, session)
  return { ...recallRange(events, session.surface.nodes, seq), prompt: events[seq].data }
}

/** @type {(ctx: Context, agent: Agent, request: Request) => Promise<object>} */
async function preview(ctx, agent, { seq }) {
  knownDialect(agent)
  return { turns: (await plan(ctx, agent, seq)).turns }
}

/** @type {(ctx: Context, agent: Agent, request: Request, resend: boolean) => Promise<object>} */
function replace(ctx, agent, request, resend) {
  const { session, inbox } = agent
  const dialect = knownDialect(agent)
  return whileIdle(agent, async (signal) => {
    const { nodes, turns, queued, prompt } = await plan(ctx, agent, request.seq)
    // The user agreed to lose so many turns, and another tab may have added one since.
    if (turns !== request.turns) throw new Refusal('changed', turns)
    const message = resend && await editedMessage(ctx, session, prompt, request)

    // Nothing is awaited from here to the append, so these checks still hold when it happens.
    signal.throwIfAborted()
    const last = nodes[nodes.length - 1]
    if (session.surface.nodes.at(-1) !== last) throw new Refusal('busy')
    // A waiting prompt would overtake the edit, and run a second time in a restored session.
    const waiting = [...inbox.nextTurn, ...inbox.nextStep]
    if (waiting.some(({ source }) => source.kind === 'user')) throw new Refusal('queued')
    const surfaceOp = dialect.replace(nodes[0], last)
    const { seq } = session.append('user/message', placeholder(dialect.source), { surfaceOp, sourceEventSeqs: nodes })
    // A notice that a stopped turn never read, such as a finished job's, would quote that turn to the model.
    for (const { id } of waiting) if (queued.has(id)) inbox.remove(id)
    if (message) agent.followup(message)
    await ctx.get('sessions').flush(session)
    return { seq }
  })
}

/**
 * Keeps turns and compaction out while `job` runs. A prompt that it queues starts afterwards.
 * @param {Agent} agent
 * @param {(signal: AbortSignal) => Promise<object>} job
 */
function whileIdle(agent, job) {
  try {
    return agent.runMaintenance(job)
  } catch {
    // Only a busy agent throws here; a failure of the job rejects the promise.
    throw new Refusal('busy')
  }
}

/**
 * Nothing un-shadows a range, but the log just before a placeholder is the session as it was.
 * @type {(ctx: Context, agent: Agent, request: Request) => Promise<object>}
 */
async function restore(ctx, agent, { seq, title }) {
  knownDialect(agent)
  const events = await readEvents(ctx, agent.session)
  if (!isPlaceholder(events[seq])) throw new Error(`event ${seq} is not a recall`)
  const sessionId = await forkSession(ctx, agent.session, seq - 1)
  if (title?.trim()) ctx.get('sessionTitle')?.rename((await openAgent(ctx, sessionId)).session, title)
  return { sessionId }
}
