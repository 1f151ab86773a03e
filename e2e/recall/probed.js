// A home whose DSH a test can reach into, through the plugin in probe/.
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { recallHome } from '../web/page.js'
import { turnEnded } from './helpers.js'

export async function probedHome(t, options) {
  const home = await recallHome(t, options)
  await home.plugin('add', await home.pack(join(import.meta.dirname, 'probe')))
  return home
}

/** Runs `fn(tools, ...args)` inside DSH, where it has none of the test's variables. */
export const inHost = (dsh, fn, ...args) => dsh.api('probe', { source: String(fn), args })

/** Starts a job that runs until it is killed or `notes[label]()` ends it. DSH's own `bash` needs a sandbox, which not every machine has. */
export const startJob = (dsh, sessionId, label) => inHost(dsh, ({ ctx, notes }, owner, label) => {
  const { promise: done, resolve } = Promise.withResolvers()
  notes[label] = () => resolve({ status: 'completed' })
  return ctx.get('jobs').start({ kind: 'bash', label, owner, run: () => ({ done, cancel: () => resolve({ status: 'killed' }) }) })
}, sessionId, label)

/** Without the patch, the stand-in for Subscriptions rests its account when a reply is stopped, as the real one does. */
export const endRests = (home) => rm(join(home.env.DSH_HOME, 'subscriptions-rests.json'), { force: true })

export async function stopTurn(home, dsh, sessionId) {
  await dsh.call('session/cancel', { sessionId })
  await turnEnded(dsh, sessionId)
  await endRests(home)
}

/** Runs `act`, and returns the messages of each request to a model that it caused, as text. */
export async function requestsOf({ kimi }, act) {
  const before = kimi.requests.length
  await act()
  return kimi.requests.slice(before).map(({ messages }) => JSON.stringify(messages))
}
