// How long the page takes to open a session of 2,000 damaged turns, in a DSH without the guard and in one with it.
import { installGuard } from '../harness/damaged-session.js'
import { poll } from '../harness/guard.js'
import { createHome } from '../harness/index.js'
import { TURN, longSession } from '../harness/long-session.js'
import { launch, openPage } from '../web/page.js'
import { medians, ms, timed, times } from './measure.js'

const TURNS = 2000
const ROUNDS = 11
const WORDS = 'Canberra lies between Sydney and Melbourne, and was built as a compromise. '.split(/(?<= )/)
const REPLY = { think: ['Think of turn ', TURN, '. ', ...WORDS], say: ['Answer **', TURN, '**. ', ...WORDS] }

export default async function benchmark(t) {
  const [plainHome, guardedHome] = await Promise.all([createHome(t, { guard: false }), createHome(t, { guard: false, sidecar: true })])
  const plain = await longSession(plainHome, await plainHome.boot(), TURNS, { replies: [REPLY] })
  const guarded = await longSession(guardedHome, await guardedHome.boot(), TURNS, { replies: [REPLY] })
  guarded.dsh = await installGuard(guardedHome, guarded.dsh)

  const browser = await launch(t)
  const opener = async ({ dsh, sessionId }, lastReply) => {
    const page = await openPage(await browser.newContext(), dsh, sessionId)
    await page.addInitScript(noteWhenShown, lastReply)
    return async () => {
      await page.reload()
      const time = await page.evaluate(() => globalThis.shownAt)
      // Left open, this page would take processor time from the other one.
      await page.waitForLoadState('networkidle')
      return time
    }
  }
  const [without, withGuard] = await medians(ROUNDS, await opener(plain, `Think of turn ${TURNS}.`), await opener(guarded, `Answer ${TURNS}.`))
  const askForCard = (sessionId) => () => timed(() => poll(guarded.dsh, { sessionId, fresh: true }))
  const [emptyCard, fullCard] = await medians(ROUNDS, askForCard(await guarded.dsh.newSession()), askForCard(guarded.sessionId))
  return [
    { what: `The page opens a session of ${TURNS} damaged turns`, baseline: `${ms(without)} (no guard)`, measured: times(withGuard, without) },
    { what: "The card's state and counts for that session", baseline: `${ms(emptyCard)} (an empty session)`, measured: ms(fullCard) },
  ]
}

/** Runs in the page. `shownAt` resolves to the time from the start of loading to the frame that draws `text` in a reply. */
function noteWhenShown(text) {
  globalThis.shownAt = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      const last = [...document.querySelectorAll('[data-chat-flow-kind=assistant-step]')].at(-1)
      if (!last?.textContent.includes(text)) return
      observer.disconnect()
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
    })
    observer.observe(document, { childList: true, subtree: true })
  })
}
