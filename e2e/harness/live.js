// What the tests do to a running DSH, and how they see the live guard at work.
import { scriptToolTurn } from './guard.js'

export const SUBSCRIPTIONS = '@goodandready/dsh-subscriptions'

/** Calls a method of DSH's plugin manager, as the Plugins page does, and fails unless the change is in force. */
export async function manage(dsh, method, args) {
  const result = await dsh.api(`pluginManager/${method}`, { args })
  if (result.application !== 'applied') throw new Error(`${method}: ${JSON.stringify(result)}`)
}

/** The cause with which the guard ended the last reply among `events`, if it did. */
export const endingOf = (events) => events.findLast(({ type }) => type === 'assistant/message').data.stream.at(-1).chunk.reason.channelGuard?.cause

/** Whether the live guard stops a tool call that follows Kimi's thought in a new session. */
export async function isCallStopped(home, dsh) {
  scriptToolTurn(home)
  const events = await dsh.prompt(await dsh.newSession(), 'Any text files?')
  home.kimi.forget()
  return endingOf(events) === 'call-stopped' && !events.some(({ type }) => type === 'tool/call')
}
