// The stand-in's modules as they are and as the real binary patches them, with no DSH.
import { existsSync } from 'node:fs'
import { cp, mkdtemp, rm, symlink } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { FILES } from './guard.js'
import { checkout, run, sidecarBinary } from './index.js'

export const standIn = join(checkout, 'e2e/subscriptions')

export async function modulesOf(dir) {
  return Object.assign({}, ...await Promise.all(FILES.map((file) => import(pathToFileURL(join(dir, file))))))
}

/** A copy of `source` in a throwaway directory, with the environment for running the binary on it. */
export async function scratchCopy(t, source = standIn) {
  const home = await mkdtemp(join(tmpdir(), 'guard-copy-'))
  t.after(() => rm(home, { recursive: true, force: true }))
  const dir = join(home, 'package')
  await cp(source, dir, { recursive: true })
  // A real Subscriptions needs the dependencies that were installed beside it.
  await symlink(createRequire(source).resolve.paths('any').find(existsSync), join(home, 'node_modules'), 'junction')
  return { home, dir, env: { ...process.env, DSH_HOME: join(home, 'dsh') } }
}

export async function patchedCopy(t, source) {
  const { dir, env } = await scratchCopy(t, source)
  await run(await sidecarBinary(), ['apply', '--target', dir], { env })
  return dir
}

export { sse } from './kimi.js'
