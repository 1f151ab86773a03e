// The sidecar binaries in the state directory. They run from there because Windows cannot upgrade or remove a package
// whose .exe is running, and because package managers lose exec bits.
//
// Each file of one binary starts with the same name: NAME[.exe] itself, NAME.USER.lease for each installation that
// last ran it (holding that run's PID), and whatever temporary files making it needs.
import { hash } from 'node:crypto'
import { accessSync, constants } from 'node:fs'
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { stateDir } from './paths.js'

export const exe = process.platform === 'win32' ? '.exe' : ''

const PREFIX = 'dsh-channel-guard-'
const LEASE_MS = 30 * 24 * 60 * 60 * 1000

/** @param {string} path */
function runnable(path) {
  try {
    accessSync(path, constants.X_OK)
    return true
  } catch {
    return false
  }
}

/**
 * Returns the binary whose content `key` identifies, after calling `make` if it is not there yet.
 * @param {string} key A SHA-256, in hex.
 * @param {string} user
 * @param {(path: string) => Promise<void>} make Must put the file in place in one step.
 */
export async function cached(key, user, make) {
  const dir = join(stateDir(), 'bin')
  const name = PREFIX + key.slice(0, 32)
  const lease = `.${hash('sha256', user).slice(0, 16)}.lease`
  const path = join(dir, name + exe)
  const renew = () => writeFile(join(dir, name + lease), String(process.pid))
  if (!runnable(path)) {
    // The lease comes first, so that no other process clears away a binary in the making.
    await mkdir(dir, { recursive: true, mode: 0o700 }).then(renew).catch((error) => Promise.reject(unwritable(error)))
    await make(path)
  }
  // Nothing waits for this. What cannot be cleared now, such as a running .exe, is tried again at the next start.
  renew().then(() => clearUnused(dir, name, lease)).catch(() => {})
  return path
}

/**
 * Writes an executable in one step.
 * @param {string} path
 * @param {Uint8Array} bytes
 */
export async function place(path, bytes) {
  const temp = `${path}.${process.pid}.tmp`
  try {
    await writeFile(temp, bytes, { mode: 0o700, flush: true })
    await rename(temp, path)
  } catch (error) {
    await rm(temp, { force: true })
    // Windows refuses the rename if another DSH got there first and is already running the file.
    if (!runnable(path)) throw unwritable(error)
  }
}

/** @param {any} cause */
function unwritable(cause) {
  return new Error(`Cannot keep the sidecar in ${stateDir()} (${cause.message}). Make that directory writable, with 30 MB free, and try again.`, { cause })
}

/**
 * Removes each other binary that no lease holds. A running sidecar needs its file, which it starts again for each proof.
 * @param {string} dir
 * @param {string} current
 * @param {string} ownLease
 */
async function clearUnused(dir, current, ownLease) {
  const nameOf = (/** @type {string} */ file) => file.split('.')[0]
  const others = (await readdir(dir)).filter((file) => file.startsWith(PREFIX) && nameOf(file) !== current)
  const needed = new Set()
  for (const file of others.filter((file) => file.endsWith('.lease'))) {
    const path = join(dir, file)
    const awaited = !file.endsWith(ownLease) && Date.now() - (await stat(path)).mtimeMs < LEASE_MS
    if (awaited || isRunning(Number(await readFile(path, 'utf8')))) needed.add(nameOf(file))
    else await rm(path)
  }
  await Promise.allSettled(others.filter((file) => !needed.has(nameOf(file))).map((file) => rm(join(dir, file))))
}

/** @param {number} pid */
function isRunning(pid) {
  try {
    return pid > 0 && process.kill(pid, 0)
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === 'EPERM'
  }
}
