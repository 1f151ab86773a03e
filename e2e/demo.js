// Shows one reply in a real DSH, without the guard and with it. Everything happens in a throwaway home.
import { APPLIED, replies, scriptToolTurn } from './harness/guard.js'
import { checkout, createHome } from './harness/index.js'

const QUESTION = 'Are there any text files here?'

async function show(heading, home, dsh) {
  scriptToolTurn(home)
  const blocks = replies(await dsh.prompt(await dsh.newSession(), QUESTION)).flat()
  home.kimi.forget()
  console.log(`\n${heading}\n  user: ${QUESTION}\n${blocks.map((block) => `  ${block}`).join('\n')}`)
  if (!blocks.some((block) => block.startsWith('text'))) console.log('  (no answer: the tool call vanished and the agent stopped)')
}

const cleanups = []
try {
  console.log('A real DSH, a stand-in for Subscriptions, and a loopback Kimi that thinks, calls a tool and then answers.')
  const home = await createHome({ after: (cleanup) => cleanups.push(cleanup) }, { guard: false, sidecar: true })
  let dsh = await home.boot()
  await show('Without the guard', home, dsh)

  console.log('\nInstalling the guard and starting DSH')
  await home.plugin('add', await home.pack(checkout))
  dsh = await home.restart(dsh)
  console.log(`  ${(await dsh.printed(APPLIED))[0]}`)
  await show('With the guard, after the restart', home, await home.restart(dsh))
} finally {
  for (const cleanup of cleanups) await cleanup()
}
