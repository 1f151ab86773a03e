// What the web tests of recall share.
import { until } from '../harness/index.js'

export const MARKER = 'channel-guard-recall'

/** Waits until the chat shows these rows: a message by its last line, and another row by its kind. What frames a turn is left out. */
export async function expectChat(page, expected) {
  let seen
  await until(async () => {
    seen = await page.locator('[data-chat-flow-kind]:visible').evaluateAll((rows) => rows.flatMap(({ dataset: { chatFlowKind: kind }, innerText }) => {
      if (kind === 'turn-process' || kind === 'turn-tail') return []
      // DSH puts the date before a time that is not today's.
      const lines = innerText.split('\n').filter((line) => line && !/^([\d/-]+ |\w+ \d+,? )?\d+:\d+/.test(line))
      return ['user', 'steering', 'assistant-step'].includes(kind) ? lines.at(-1)?.slice(0, 20) : kind
    }))
    return String(seen) === String(expected)
  }, () => `the rows ${expected}, but the page shows ${seen}`)
}
