// A session of any length, in a moment: two turns are really run, and the second is repeated in the stored log.
import { randomUUID } from 'node:crypto'
import { appendFile, glob } from 'node:fs/promises'
import { join } from 'node:path'
import { constants, zstdCompressSync } from 'node:zlib'

/** In the prompt or in one piece of a reply, this becomes the turn's number from the third turn on. */
export const TURN = '{turn}'

/**
 * Stops `dsh` and boots it again. Resolves to that `dsh`, the `sessionId`, and `prompts`, the `seq` of each turn's prompt.
 * `replies` is what Kimi says in each turn: one reply, or several if the first ones call tools.
 */
export async function longSession(home, dsh, turns, { prompt = `Question ${TURN}`, replies = [{ say: ['Answer ', TURN, '.'] }] } = {}) {
  const sessionId = await dsh.newSession()
  home.kimi.reply(...replies, ...replies)
  await dsh.prompt(sessionId, prompt)
  await dsh.prompt(sessionId, prompt)
  const events = await dsh.events(sessionId)
  await dsh.stop()

  // A turn begins where its prompt is queued. The title arrives in its own time and belongs to none.
  const queued = events.findLastIndex(({ type, data }) => type === 'agent/inbox/spliced' && data.inserted.length)
  const template = events.slice(queued).filter(({ type }) => !type.startsWith('session/title'))
  const stored = events.length
  for (let turn = 3; turn <= turns; turn++) events.push(...repeat(template, turn, events.length))

  const lines = events.slice(stored).map((event) => `${JSON.stringify(event)}\n`)
  const [log] = await Array.fromAsync(glob(join(home.env.DSH_HOME, '**', sessionId, 'session.v4.jsonl.zstd')))
  await appendFile(log, zstdCompressSync(lines.join(''), { params: { [constants.ZSTD_c_checksumFlag]: 1 } }))

  const prompts = events.filter(({ type, data }) => type === 'user/message' && data.source.kind === 'user').map(({ seq }) => seq)
  return { dsh: await home.restart(dsh), sessionId, prompts }
}

function repeat(template, turn, firstSeq) {
  const ids = {}
  const seqs = new Map(template.map(({ seq }, at) => [seq, firstSeq + at]))
  const json = JSON.stringify(template)
    .replaceAll(TURN, turn)
    .replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|call_\d+_\d+/g, (id) => (ids[id] ??= randomUUID()))
  return JSON.parse(json, (key, value) => {
    if (key === 'turn') return turn
    if (key === 'seq') return seqs.get(value)
    return key === 'sourceEventSeqs' ? value.map((seq) => seqs.get(seq)) : value
  })
}
