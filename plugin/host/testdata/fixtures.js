// What the host's tests share: a scratch directory and the fake sidecar.
import { execFile } from 'node:child_process'
import { mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { exe } from '../cache.js'

/** A new directory whose name has a space and Chinese in it, as users' homes do. */
export async function scratch(t) {
  const dir = await realpath(await mkdtemp(join(tmpdir(), 'guard 通道-')))
  t.after(() => rm(dir, { recursive: true, force: true, maxRetries: 20 }))
  return dir
}

export async function buildFake(t) {
  const path = join(await scratch(t), `fake${exe}`)
  await promisify(execFile)('go', ['build', '-buildvcs=false', '-o', path, './fake'], { cwd: import.meta.dirname })
  return path
}

export const script = (dir, command, ...lines) => writeFile(join(dir, command), lines.join('\n'))

export async function starts(dir) {
  const text = await readFile(join(dir, 'starts'), 'utf8').catch(() => '')
  return text.split('\n').slice(0, -1).map((line) => JSON.parse(line))
}
