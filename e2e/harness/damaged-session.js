// Replies that the unpatched Subscriptions damages, each in another way, and a way to record them.
import { APPLIED } from './guard.js'
import { checkout } from './index.js'

const LIST_FILES = { name: 'glob', arguments: { pattern: '*.txt' } }

/** Each is a prompt and what Kimi replies to it. */
export const DAMAGED_TURNS = {
  answerInThought: ['What is the capital of Australia?', {
    think: ['The user asks about Australia.\n', 'Many would say Sydney, but that is wrong.'],
    say: ['The capital is ', '**Canberra**.'],
  }],
  richAnswerInThought: ['Compare it with Sydney, and show me how to sort the two.', {
    think: 'A small table, and then one line of code.',
    say: ['| City | People |\n| --- | --- |\n| Canberra | 0.5 million |\n| Sydney | 5.5 million |\n\n', '```js\ncities.sort((a, b) => a.people - b.people)\n```'],
  }],
  thoughtInAnswer: ['How many states does it have?', { say: 'Six.', thinkLate: 'The territories do not count.' }],
  lostCall: ['Are there any text files here?', { think: 'I should list the files.', calls: [LIST_FILES] }],
}

/** Runs the turns, each `[prompt, ...replies]`, in a new session and returns its id. They are damaged if `dsh` has no guard. */
export async function recordSession(home, dsh, turns = Object.values(DAMAGED_TURNS)) {
  const sessionId = await dsh.newSession()
  for (const [prompt, ...replies] of turns) {
    home.kimi.reply(...replies)
    await dsh.prompt(sessionId, prompt)
  }
  return sessionId
}

/** Stops `dsh`, installs this checkout, and resolves to the next DSH once it has patched Subscriptions. */
export async function installGuard(home, dsh) {
  await dsh.stop()
  await home.plugin('add', await home.pack(checkout))
  const guarded = await home.restart(dsh)
  await guarded.printed(APPLIED)
  return guarded
}
