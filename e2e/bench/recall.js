// How long a recall takes in the real DSH, from the request to the answer that it is on disk.
import { longSession } from '../harness/long-session.js'
import { ask, confirmation } from '../harness/recall.js'
import { recallHome } from '../web/page.js'
import { median, ms, timed } from './measure.js'

const RUNS = 7

export default async function benchmark(t) {
  const home = await recallHome(t)
  const rows = []
  let dsh = await home.boot()
  for (const turns of [200, 2000]) {
    const session = await longSession(home, dsh, turns)
    const { sessionId, prompts } = session
    dsh = session.dsh
    const previews = []
    async function recall(turn) {
      let confirmed
      previews.push(await timed(async () => (confirmed = await confirmation(dsh, sessionId, prompts[turn]))))
      return timed(async () => {
        const { refused } = await ask(dsh, { action: 'recall', ...confirmed })
        if (refused) throw new Error(`the recall was refused: ${refused.code}`)
      })
    }

    // The page has opened the session before anyone can press a button in it.
    await dsh.events(sessionId)
    await ask(dsh, { action: 'ping' })
    const [renames, recalls] = [[], []]
    for (let run = 1; run <= RUNS; run++) {
      recalls.push(await recall(turns - run))
      renames.push(await timed(() => dsh.call('session/rename', { sessionId, title: `Run ${run}` })))
    }
    const baseline = `${ms(median(renames))} (DSH renames the session)`
    rows.push(
      { what: `Recall of the last of ${turns} turns`, baseline, measured: `${ms(median(recalls))}; the first after a boot ${ms(recalls[0])}` },
      { what: `Recall from the first of ${turns} turns`, baseline, measured: ms(await recall(0)) },
      { what: `Preview of a recall among ${turns} turns`, baseline, measured: ms(median(previews)) },
    )
  }
  return rows
}
