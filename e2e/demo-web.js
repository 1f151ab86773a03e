// npm run demo -- --web: leaves a real DSH running with the guard and a damaged session, to try by hand. Everything happens in a throwaway home.
import { DAMAGED_TURNS, installGuard, recordSession } from './harness/damaged-session.js'
import { createHome } from './harness/index.js'

const TITLE = 'Recorded without the guard'

/** Kimi's part once the script has run out: it thinks and answers, and calls a tool first if it is asked about files. */
function improvise({ messages }) {
  if (messages.at(-1).role === 'tool') return { think: 'The tool has answered.', say: 'I looked, and this time the tool call **did** run.' }
  const isInjected = ({ content }) => /^(Current runtime context|Time sampled while|<system-reminder>)/.test(content)
  const prompt = messages.findLast((message) => message.role === 'user' && !isInjected(message))
  if (/file|文件/i.test(JSON.stringify(prompt?.content))) return DAMAGED_TURNS.lostCall[1]
  return { think: ['This is a thought.\n', 'It stays under Think.'], say: ['This is the **answer**. ', 'Ask about files to see a tool call.'] }
}

const cleanups = []
// npm passes Ctrl+C on a second time, which must not cut the cleanup short.
const stopped = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve))
try {
  console.log('Recording a session in a real DSH, with a stand-in for Subscriptions, a loopback Kimi and no guard')
  const home = await createHome({ after: (cleanup) => cleanups.push(cleanup) }, { guard: false, sidecar: true })
  const unguarded = await home.boot()
  const sessionId = await recordSession(home, unguarded)

  console.log('Installing the guard')
  const dsh = await installGuard(home, unguarded)
  await dsh.call('session/rename', { sessionId, title: TITLE })
  home.kimi.fallback = improvise
  console.log(`
DSH is running at ${dsh.loginUrl}

  1. Open the session "${TITLE}" under "workspace". Its answers were stored inside their thoughts.
  2. Open Plugins, then Channel Guard, or type /channel-guard. On the card, press "Turn off".
  3. Send a message that asks about files: the tool call is lost. Press "Turn on" and ask again: it runs.
  4. Hover a message of yours to recall or edit it.

You need no API key. Press Ctrl+C to stop DSH and delete ${home.dir}.`)
  await Promise.race([stopped, dsh.exited])
} finally {
  for (const cleanup of cleanups) await cleanup()
}
