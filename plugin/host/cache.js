// The directory from which the sidecar's binaries run. They do not run from their package, because Windows cannot upgrade
// or remove a package whose .exe is running, and because package managers lose the permission to execute.
//
// All files of one binary have the same name up to the first dot:
//
//   NAME or NAME.exe   the binary
//   NAME.USER.lease    says that an installation uses it, and contains the id of the process that last started it
//   NAME.*             the lock and the temporary files of a copy or a build
import { stateDir } from './paths.js'

const fs = process.getBuiltinModule('node:fs')
const { basename, join } = process.getBuiltinModule('node:path')

export const exe = process.platform === 'win32' ? '.exe' : ''

const PREFIX = 'dsh-channel-guard-'
/** How long a binary is kept for another installation that has not started it again. */
const LEASE_MS = 30 * 24 * 60 * 60 * 1000

export const cacheDir = () => join(stateDir(), 'bin')

/** @param {string} key Identifies the binary's content. It has no dot. */
export const pathInCache = (key) => join(cacheDir(), PREFIX + key + exe)

/** @param {string} path */
export function isRunnable(path) {
  try {
    fs.accessSync(path, fs.constants.X_OK)
    const stats = fs.statSync(path)
    return stats.isFile() && stats.size > 0
  } catch {
    return false
  }
}

/**
 * A short name for a path, by the FNV-1a hash. Loading node:crypto for it would add a sixth to Node's start.
 * @param {string} path
 */
export function shortId(path) {
  let hash = 0x811c9dc5
  for (const byte of Buffer.from(path)) hash = Math.imul(hash ^ byte, 0x01000193)
  return (hash >>> 0).toString(16)
}

/** @param {string} file */
const binaryNameOf = (file) => basename(file).split('.')[0]

/** @param {string} user */
const leaseSuffix = (user) => `.${shortId(user)}.lease`

/**
 * Keeps other processes from clearing a binary away, even one that is still being made.
 * @param {string} binary
 * @param {string} user
 */
export function takeLease(binary, user) {
  fs.writeFileSync(join(cacheDir(), binaryNameOf(binary) + leaseSuffix(user)), String(process.pid))
}

/**
 * Renews the lease on a binary that is about to run, and clears away the binaries that nobody needs.
 * @param {string} binary
 * @param {string} user
 */
export function markInUse(binary, user) {
  try {
    takeLease(binary, user)
    clearUnused(binaryNameOf(binary), user)
  } catch {
    // The binary runs all the same, and the next start tries again.
  }
}

/**
 * @param {string} current The name of the binary to keep.
 * @param {string} user
 */
function clearUnused(current, user) {
  const others = fs.readdirSync(cacheDir())
    .filter((file) => file.startsWith(PREFIX) && binaryNameOf(file) !== current)
    .map((file) => join(cacheDir(), file))
  const needed = new Set(others.filter((path) => path.endsWith('.lease') && isLeaseValid(path, user)).map(binaryNameOf))
  for (const path of others.filter((path) => !needed.has(binaryNameOf(path)))) {
    try {
      fs.unlinkSync(path)
    } catch {
      // Windows keeps an .exe that is running, and the next start tries again.
    }
  }
}

/**
 * A running sidecar needs its file, because it starts that file again for each proof.
 * @param {string} lease
 * @param {string} user The installation that is starting, which has moved on to another binary.
 */
function isLeaseValid(lease, user) {
  const isOfAnotherUser = !lease.endsWith(leaseSuffix(user))
  const isRecent = Date.now() - fs.statSync(lease).mtimeMs < LEASE_MS
  return (isOfAnotherUser && isRecent) || isRunning(Number(fs.readFileSync(lease, 'utf8')))
}

/** @param {number} pid */
function isRunning(pid) {
  try {
    return pid > 0 && process.kill(pid, 0)
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === 'EPERM'
  }
}
