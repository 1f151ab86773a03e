// Starts an agent's turns and waits for them.
import { safely } from '../host/log.js'
import { NO_TEXT, SOURCE } from './placeholder.js'

/** @import { Agent, Context, Session, SessionEvent } from '../compat.js' */

/** A turn may compact a long session before its first step, and the page should not wait for that. */
const LONGEST_WAIT_MS = 10_000

/** @param {{source: {kind: string}}} message */
export const isFromUser = ({ source }) => source.kind === 'user'

/**
 * The messages in an agent's inbox, in the order in which it will read them.
 * @type {(agent: Agent) => any[]}
 */
export const waitingMessages = ({ inbox }) => [...inbox.nextStep, ...inbox.nextTurn]

/** @type {(agent: Agent, matches: (message: any) => boolean) => void} */
export function dropWaiting(agent, matches) {
  for (const { id } of waitingMessages(agent).filter(matches)) agent.inbox.remove(id)
}

/**
 * Resolves when the agent's session gets a matching event, when the agent has stopped, or when the wait has been too long.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {(event: SessionEvent) => boolean} matches
 */
export async function untilEvent(ctx, agent, matches) {
  let stopListening = () => {}
  let timer
  await new Promise((resolve) => {
    stopListening = ctx.on('session/event', (/** @type {Session} */ session, /** @type {SessionEvent} */ event) => {
      if (session === agent.session && matches(event)) resolve(event)
    }, { global: true })
    timer = setTimeout(resolve, LONGEST_WAIT_MS)
    agent.whenIdle().then(resolve, resolve)
  })
  clearTimeout(timer)
  stopListening()
}

/**
 * An idle agent starts only when it is sent something, so its last waiting prompt is sent again.
 * @param {Agent} agent
 */
function wakeForWaitingPrompt(agent) {
  const prompt = waitingMessages(agent).findLast(isFromUser)
  if (!prompt || agent.status !== 'idle') return
  agent.inbox.remove(prompt.id)
  agent.followup(prompt)
}

/**
 * Has the agent open a turn and close it without calling the model. DSH writes the turn's events itself, since it refuses to
 * load a log with a turn that it did not count. Opening a turn clears the to-do list, and only inside one may a list be written.
 * Call it during maintenance, so that no other turn comes first. The turn starts when that ends. It never rejects.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {object[]} todos The to-do list that the turn leaves.
 */
export function runEmptyTurn(ctx, agent, todos) {
  const wakeUp = { id: crypto.randomUUID(), role: 'user', content: NO_TEXT, source: SOURCE }
  /** @type {(step: {messages: any[]}, next: () => unknown) => unknown} */
  function skipStep({ messages }, next) {
    if (!messages.some(({ id }) => id === wakeUp.id)) return next()
    // The turn also took any notices that were waiting. They go back for the next one.
    for (const message of messages) if (message.id !== wakeUp.id) agent.inject(message)
    if (todos.length > 0) agent.session.append('todo/write', { todos })
    return { kind: 'enter', messages: [] }
  }
  return safely(ctx, `The turn after a recall in session ${agent.id} did not run`, async () => {
    // It goes ahead of every other listener, so that none adds context to the step and makes it a real one.
    const stopListening = ctx.on('agent/pre-step', skipStep, { global: true, prepend: true })
    agent.steer(wakeUp)
    safely(ctx, 'A waiting prompt was not started', async () => {
      await agent.whenIdle().finally(stopListening)
      // After an empty turn the agent stops, even if a prompt arrived during it.
      wakeForWaitingPrompt(agent)
    })
    await untilEvent(ctx, agent, ({ type }) => type === 'turn/end')
  })
}
