// How long the page takes to open a session of 2,000 turns, in a DSH without the guard and in one with it.
import { installGuard } from '../harness/damaged-session.js'
import { poll } from '../harness/guard.js'
import { createHome } from '../harness/index.js'
import { TURN, longSession } from '../harness/long-session.js'
import { launch, openPage } from '../web/page.js'
import { medians, ms, timed, times } from './measure.js'

const TURNS = 2000
const ROUNDS = 21
const WORDS = 'Canberra lies between Sydney and Melbourne, and was built as a compromise. '.split(/(?<= )/)
const DAMAGED_REPLY = { think: ['Think of turn ', TURN, '. ', ...WORDS], say: ['Answer **', TURN, '**. ', ...WORDS] }

/** Two DSHs with the same long session, one of them with the guard. */
async function sessionPair(t, reply) {
  const [plainHome, guardedHome] = await Promise.all([createHome(t, { guard: false }), createHome(t, { guard: false, sidecar: true })])
  const plain = await longSession(plainHome, await plainHome.boot(), TURNS, { replies: [reply] })
  const guarded = await longSession(guardedHome, await guardedHome.boot(), TURNS, { replies: [reply] })
  guarded.dsh = await installGuard(guardedHome, guarded.dsh)
  return { plain, guarded }
}

export default async function benchmark(t) {
  const damaged = await sessionPair(t, DAMAGED_REPLY)
  // Without the guard a damaged turn has no answer to draw. Sound turns show what the guard itself costs.
  const sound = await sessionPair(t, { say: DAMAGED_REPLY.say })

  const browser = await launch(t)
  const opener = async ({ dsh, sessionId }) => {
    const page = await openPage(await browser.newContext(), dsh, sessionId)
    await page.addInitScript(noteWhenShown, TURNS)
    return async () => {
      await page.reload()
      const time = await page.evaluate(() => globalThis.shownAt)
      // Left open, this page would take processor time from the others.
      await page.waitForLoadState('networkidle')
      return time
    }
  }
  const [damagedPlain, damagedGuarded, soundPlain, soundGuarded] = await medians(
    ROUNDS,
    await opener(damaged.plain), await opener(damaged.guarded),
    await opener(sound.plain), await opener(sound.guarded),
  )
  const { dsh, sessionId } = damaged.guarded
  const askForCard = (id) => () => timed(() => poll(dsh, { sessionId: id, fresh: true }))
  const [emptyCard, fullCard] = await medians(ROUNDS, askForCard(await dsh.newSession()), askForCard(sessionId))
  return [
    { what: `The page opens a session of ${TURNS} sound turns`, baseline: `${ms(soundPlain)} (no guard)`, measured: times(soundGuarded, soundPlain) },
    { what: `The page opens a session of ${TURNS} damaged turns`, baseline: `${ms(damagedPlain)} (no guard)`, measured: times(damagedGuarded, damagedPlain) },
    { what: "The card's state and counts for that session", baseline: `${ms(emptyCard)} (an empty session)`, measured: ms(fullCard) },
  ]
}

/** Runs in the page. `shownAt` resolves to the time from the start of loading to the frame that draws the end of that turn. */
function noteWhenShown(turn) {
  globalThis.shownAt = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector(`[data-chat-flow-kind=turn-tail][data-chat-turn="${turn}"]`)) return
      observer.disconnect()
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
    })
    observer.observe(document, { childList: true, subtree: true })
  })
}
