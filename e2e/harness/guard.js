// What the tests observe of the guard and its work.
import { appendFile, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { checkout, run, sidecarBinary, until } from './index.js'

export const APPLIED = /Applied channel isolation patch.*/

export const FILES = ['lib/wire.js', 'lib/messages.js', 'lib/vendors/kimi.js']

/** The three files of the Subscriptions in `dir`. */
export const sources = (dir) => Promise.all(FILES.map((file) => readFile(join(dir, file), 'utf8')))

/** Rejects unless the installed Subscriptions passes every conformance case. */
export const conforms = (home) => run(process.execPath, [join(checkout, 'e2e/conformance/check.mjs'), home.subscriptionsDir])

/** The replies among a turn's events, each as a list of "kind: text or tool". */
export function replies(events) {
  return events
    .filter(({ type }) => type === 'assistant/message')
    .map(({ data }) => data.message.content.map((block) => `${block.type}: ${block.text ?? block.name}`))
}

/** A turn in which the model thinks and calls a tool, then thinks and answers. */
export function scriptToolTurn(home) {
  home.kimi.reply(
    { think: ['I should ', 'look.'], calls: [{ name: 'glob', arguments: { pattern: '*.txt' } }] },
    { think: 'Nothing there.', say: ['No text ', 'files.'] },
  )
}

export const TOOL_TURN = [['reasoning: I should look.', 'tool-call: glob'], ['reasoning: Nothing there.', 'text: No text files.']]

/** Asks for the guard's state as the page does. */
export const poll = (dsh, payload = {}) => dsh.api('channel-guard.status', payload)

/** Waits until the guard's state satisfies `isReached`, and returns it. */
export async function stateWhere(dsh, isReached) {
  let state
  await until(async () => isReached((state = await poll(dsh))), () => `${isReached} in ${JSON.stringify(state)}`)
  return state
}

/** Runs a command of the sidecar on a home's profile, as from a terminal. */
export const cli = async (home, command) => run(await sidecarBinary(), [command, '--profile-dir', home.profileDir], { env: home.env })

/** A tarball of another release of the stand-in, whose source differs. */
export const release = (home, version) => home.subscriptions({ version, edit: (dir) => appendFile(join(dir, 'lib/wire.js'), `// release ${version}\n`) })

/** Asks in a new session for something that needs a tool, and returns the turn's replies. */
export async function toolTurn(home, dsh) {
  scriptToolTurn(home)
  const events = await dsh.prompt(await dsh.newSession(), 'Any text files?')
  home.kimi.forget()
  return replies(events)
}

/** Waits until the slash command's answer matches, and returns it. */
export async function stateMatching(dsh, sessionId, pattern) {
  let text
  await until(async () => pattern.test(({ text } = await dsh.command(sessionId, '/channel-guard')).text), () => `${pattern} in "${text}"`)
  return text
}

/** The live watchers of a home's profile. Needs `ps`, so not for Windows. */
export async function watchers(home) {
  const { stdout } = await run('ps', ['-A', '-ww', '-o', 'pid=', '-o', 'args='])
  const lines = stdout.split('\n').filter((line) => line.endsWith(` watch --json --profile-dir ${home.profileDir}`))
  return lines.map((line) => ({ pid: parseInt(line), binary: line.match(/\d+ (.*) watch --json/)[1] }))
}
