// Chooses the sidecar's binary. Unless the user names one, it is always made from the very source that is in this package:
// the prebuilt binary if that source is the one that manifest.json pins, and otherwise a build on this machine.
//
// This file and those that it imports run at every start of DSH and of the npm command. They take Node's modules through
// process.getBuiltinModule, since importing node:fs alone adds a sixth to Node's start. What is needed only once is in obtain.js.
import manifest from '../../manifest.json' with { type: 'json' }
import { isRunnable, markInUse, pathInCache } from './cache.js'
import { sourceHash } from './source.js'

/**
 * @typedef {object} Caller
 * @property {string} user Names the installation that will run the binary, so that no other clears it away.
 * @property {(message: string) => void} warn
 * @property {(message: string, ended: Promise<unknown>) => void} building Called when a build starts, which can take minutes.
 */

/**
 * The binaries that may run with this package, and where each is kept once it has been obtained.
 * @typedef {object} Candidates
 * @property {string} platform Such as `win32-x64`.
 * @property {boolean} isReleased Whether the source in this package is the one that manifest.json pins.
 * @property {{path: string, package: string, sha256: string}} [prebuilt] Absent if none was made from this source for this platform.
 * @property {{path: string, source: string}} build
 */

/** Why there can be no watcher. The message gives the remedy. */
export class WatcherFailure extends Error {
  /**
   * @param {string} code A cause of the problem `watcher-failed`, as listed in state.js.
   * @param {string} message
   */
  constructor(code, message) {
    super(message)
    this.code = code
  }
}

/** @type {Record<string, {package: string, sha256: string} | undefined>} */
const pins = manifest.platforms

/**
 * @param {Caller} caller
 * @returns {Promise<string>} Rejects with a WatcherFailure, which gives the cause and the remedy.
 */
export async function findBinary(caller) {
  const named = process.env.DSH_CHANNEL_GUARD_BINARY
  if (named) return process.getBuiltinModule('node:path').resolve(named)

  const candidates = listCandidates()
  const ready = [candidates.prebuilt?.path, candidates.build.path].find((path) => path && isRunnable(path))
  const binary = ready ?? await (await import('./obtain.js')).obtainBinary(candidates, caller)
  markInUse(binary, caller.user)
  return binary
}

/** @returns {Candidates} */
function listCandidates() {
  const platform = `${process.platform}-${process.arch}`
  const source = identifySource()
  const isReleased = source === manifest.source
  const pin = isReleased ? pins[platform] : undefined
  return {
    platform,
    isReleased,
    prebuilt: pin && { ...pin, path: pathInCache(pin.sha256.slice(0, 32)) },
    // Machines of different kinds can share a home directory.
    build: { source, path: pathInCache(`${platform}-${source.slice(0, 32)}`) },
  }
}

function identifySource() {
  try {
    return sourceHash()
  } catch (error) {
    const fault = `Channel Guard's own files cannot be read (${/** @type {Error} */ (error).message}).`
    throw new WatcherFailure('no-binary', `${fault} Remove dsh-channel-guard, add it again and restart DSH.`)
  }
}
