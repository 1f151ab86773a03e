// A session with recalls, as the plugin at commit ce9d25e stored it in DSH 0.1.0-rc.8. Users have logs like it, so never record it anew.
//
// Its prompts are: one; two and three, recalled together; four; fiev, edited to five; and six, recalled.
// Only the workspace's path and DSH's own prompts and tool list were taken out of the log.
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { constants, zstdCompressSync } from 'node:zlib'

const frame = (text) => zstdCompressSync(text, { params: { [constants.ZSTD_c_checksumFlag]: 1 } })

/** Puts the log in a home whose DSH has not been booted yet, and returns the session's id. */
export async function storedSession(home) {
  const log = await readFile(new URL('testdata/first-release.jsonl', import.meta.url), 'utf8')
  const [firstLine, ...events] = log.trim().split(/\r?\n/)
  const header = { ...JSON.parse(firstLine), cwd: home.workspace }
  // DSH keeps a folder for each workspace, named after its path, and the header in a frame of its own.
  const dir = join(home.env.DSH_HOME, 'sessions', `--${home.workspace.split(/[/\\:]+/).filter(Boolean).join('-')}--`, header.id)
  await mkdir(dir, { recursive: true })
  await writeFile(join(dir, 'session.jsonl.zstd'), Buffer.concat([frame(`${JSON.stringify(header)}\n`), frame(`${events.join('\n')}\n`)]))
  return header.id
}
