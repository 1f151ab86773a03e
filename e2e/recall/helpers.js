// What the tests of recall's host half share. They use DSH's web API, and no browser.
import { fileURLToPath } from 'node:url'
import { until } from '../harness/index.js'
import { ask } from '../harness/recall.js'
import { PLACEHOLDER, promptSeq, recallHome } from '../web/page.js'

export const GAP = `user: ${PLACEHOLDER}`

/** A home with recall and the plugin in turn-gate/. */
export async function gatedHome(t) {
  const home = await recallHome(t)
  await home.plugin('add', await home.pack(fileURLToPath(new URL('turn-gate', import.meta.url))))
  return home
}

/** A reply in which the model calls one tool. */
export const calling = (name, args) => ({ calls: [{ name, arguments: args }] })

/** A new session with a turn for each prompt. Resolves to its id, followed by the `seq` of each prompt. */
export async function sessionWith(dsh, ...prompts) {
  const id = await dsh.newSession()
  const seqs = []
  for (const prompt of prompts) seqs.push(promptSeq(await dsh.prompt(id, prompt)))
  return [id, ...seqs]
}

export const preview = (dsh, sessionId, seq) => ask(dsh, { action: 'preview', sessionId, seq })

/** What DSH shows beside the chat: `plan`, `todos`, `goal`, `title` and more. */
export async function shown(dsh, sessionId) {
  return (await dsh.call('session/projections', { sessionId })).values
}

/** Waits until the session's last turn has ended. */
export function turnEnded(dsh, sessionId) {
  return until(async () => (await dsh.events(sessionId)).findLast(({ type }) => type.startsWith('turn/')).type === 'turn/end', 'the turn to end')
}

/** The text of a mention, as the composer sends it. */
export const mention = (label, sessionId) => `@[${label}](dsh-session:${Buffer.from(JSON.stringify(sessionId)).toString('base64url')})`
