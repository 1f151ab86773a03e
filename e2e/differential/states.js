// The states of the guard, and playing scripts in a real DSH that is in one of them.
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { stateWhere } from '../harness/guard.js'
import { checkout, createHome } from '../harness/index.js'

const SESSIONS_AT_ONCE = 44

export const NO_GUARD = { name: 'no guard' }

/** `protection` is what the guard says of itself. No patch can wrap a constant, so `constantsIn` gives a partly patched package. */
export const STATES = [
  { name: 'patched', protection: 'protected' },
  { name: 'patched but for the layers', protection: 'partial', constantsIn: ['lib/stream-rotate.js', 'lib/sentinel.js', 'lib/runaway-guard.js'] },
  { name: 'patched but for the parsers', protection: 'partial', constantsIn: ['lib/wire.js'] },
  { name: 'patched but for the builders', protection: 'partial', constantsIn: ['lib/messages.js'] },
  { name: 'live guard only', protection: 'unknown', sidecar: 'no-such-sidecar' },
]

async function makeFunctionsConstant(path) {
  const source = await readFile(path, 'utf8')
  await writeFile(path, source.replace(/^export ((?:async )?function\*?) (\w+)/gm, 'export const $2 = $1 $2'))
}

/** Resolves to what happened in each session, with the Subscriptions in the directory `source`. */
export async function play(t, source, { protection, constantsIn = [], sidecar = true }, scripts) {
  const home = await createHome(t, { subscriptions: false, guard: false, sidecar })
  const edit = (dir) => Promise.all(constantsIn.map((file) => makeFunctionsConstant(join(dir, file))))
  await home.plugin('add', await home.pack(source, { edit }), ...protection ? [await home.pack(checkout)] : [])
  // A title's request would race the first turn for the account.
  const rows = [{ id: 'session-title-llm', disabled: true }, { insert: [{ id: 'player', name: import.meta.resolve('./player.js') }] }]
  await writeFile(join(home.profileDir, 'cordis.patch.yml'), JSON.stringify(rows))

  const dsh = await home.boot()
  if (protection) await stateWhere(dsh, (state) => state.protection === protection)
  const played = []
  while (played.length < scripts.length) {
    const batch = scripts.slice(played.length, played.length + SESSIONS_AT_ONCE)
    played.push(...await dsh.api('channel-guard.play', { scripts: batch, cwd: home.workspace }))
  }
  await dsh.stop()
  return played
}
