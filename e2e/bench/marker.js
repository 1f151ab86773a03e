// How long the page takes to show the kept turns of a session whose later turns were all recalled.
import { longSession } from '../harness/long-session.js'
import { recallFrom } from '../harness/recall.js'
import { launch, newContext, openPage, recallHome } from '../web/page.js'
import { medians, ms, timed, times } from './measure.js'

const ROUNDS = 3
const KEPT_TURNS = 4

export default async function benchmark(t) {
  const home = await recallHome(t)
  const context = await newContext(t, await launch(t))
  let dsh = await home.boot()
  const rows = []
  for (const turns of [70, 600]) {
    const session = await longSession(home, dsh, turns)
    dsh = session.dsh
    const page = await openPage(context, dsh, session.sessionId)
    const reloadUntil = (answer) => medians(ROUNDS, () => timed(async () => {
      await page.reload()
      await page.waitForFunction((text) => document.querySelector('[data-chat-flow]')?.innerText.includes(text), `Answer ${answer}.`, { polling: 50 })
    }))
    const [before] = await reloadUntil(turns)
    await recallFrom(dsh, session.sessionId, session.prompts[KEPT_TURNS])
    const [after] = await reloadUntil(KEPT_TURNS)
    rows.push({ what: `The page opens a session with ${turns - KEPT_TURNS} recalled turns`, baseline: `${ms(before)} (before the recall)`, measured: times(after, before) })
    await page.close()
  }
  return rows
}
