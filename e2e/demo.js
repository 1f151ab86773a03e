// Shows one reply in a real DSH, without the guard and with it. Everything happens in a throwaway home.
// With --web, it leaves a DSH running instead, to be tried by hand.
import { APPLIED, replies, scriptToolTurn } from './harness/guard.js'
import { checkout, createHome } from './harness/index.js'

const QUESTION = 'Are there any text files here?'

async function show(heading, home, dsh) {
  scriptToolTurn(home)
  const contentBlocks = replies(await dsh.prompt(await dsh.newSession(), QUESTION)).flat()
  home.kimi.forget()
  console.log(`\n${heading}\n  user: ${QUESTION}\n${contentBlocks.map((content) => `  ${content}`).join('\n')}`)
  if (!contentBlocks.some((content) => content.startsWith('text'))) console.log('  (no answer: the tool call vanished and the agent stopped)')
}

async function showBeforeAndAfter() {
  const cleanups = []
  try {
    const home = await createHome({ after: (cleanup) => cleanups.push(cleanup) }, { guard: false, sidecar: true })
    console.log(`DSH ${await home.dshVersion()}, a stand-in for Subscriptions, and a loopback Kimi that thinks, calls a tool and then answers.`)
    const unguarded = await home.boot()
    await show('Without the guard', home, unguarded)
    await unguarded.stop()

    console.log('\nInstalling the guard and starting DSH')
    await home.plugin('add', await home.pack(checkout))
    const guarded = await home.boot()
    console.log(`  ${(await guarded.printed(APPLIED))[0]}`)
    await show('With the guard, in that first boot', home, guarded)
  } finally {
    for (const cleanup of cleanups) await cleanup()
  }
}

if (process.argv.includes('--web')) await import('./demo-web.js')
else await showBeforeAndAfter()
