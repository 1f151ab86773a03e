// Puts a sidecar into the cache at the first start: a checked copy of the platform package's binary, or else a build.
// If neither can be had, it says why and what to do.
import { subtle } from 'node:crypto'
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { fileURLToPath } from 'node:url'
import manifest from '../../manifest.json' with { type: 'json' }
import { WatcherFailure } from './binary.js'
import { buildFromSource } from './build.js'
import { cacheDir, exe, isRunnable, takeLease } from './cache.js'
import { packageDir } from './paths.js'

/** @import { Caller, Candidates } from './binary.js' */

/**
 * Why no prebuilt binary can be used.
 * @typedef {object} Lack
 * @property {string} code The cause that the page is told if there is no Go either.
 * @property {string} reason A sentence.
 * @property {string} remedy One or more sentences.
 */

const INSTALL_GO = 'install Go from https://go.dev/dl/ and restart DSH'

/**
 * @param {Candidates} candidates
 * @param {Caller} caller
 * @returns {Promise<string>} The binary's path.
 */
export async function obtainBinary({ platform, isReleased, prebuilt, build }, caller) {
  /** @type {Lack} */
  let lack
  if (prebuilt) {
    const bytesOrLack = await readPrebuilt(prebuilt, caller)
    if (bytesOrLack instanceof Uint8Array) {
      await reserve(prebuilt.path, caller.user)
      await writeExecutable(prebuilt.path, bytesOrLack)
      return prebuilt.path
    }
    lack = bytesOrLack
  } else if (isReleased) {
    lack = { code: 'other-platform', reason: `There is no prebuilt background program for ${platform}.`, remedy: `To have one built, ${INSTALL_GO}.` }
  } else {
    lack = {
      code: 'unreleased',
      reason: 'This copy of Channel Guard is not a released version, so it has no prebuilt background program.',
      remedy: `Install a released version, or ${INSTALL_GO}.`,
    }
  }

  await reserve(build.path, caller.user)
  const hasGo = await buildFromSource(build, caller, lack)
  if (!hasGo) throw new WatcherFailure(lack.code, `${lack.reason} ${lack.remedy}`)
  return build.path
}

/**
 * The bytes that are checked here are the bytes that get written, so the file cannot change in between.
 * @param {{package: string, sha256: string}} pin
 * @param {Caller} caller
 * @returns {Promise<Uint8Array | Lack>}
 */
async function readPrebuilt(pin, caller) {
  const name = `${pin.package}@${manifest.version}`
  const path = resolveIfInstalled(`${pin.package}/dsh-channel-guard${exe}`)
  if (!path) {
    // A package manager passes over an optional dependency that its registry lacks, and never asks for it again.
    return {
      code: 'no-binary',
      reason: `The background program is missing, because the package ${name} was not installed with the plugin.`,
      remedy: `${howToReinstall()} If it is still missing, your npm mirror does not have it yet: try again later, or use another registry.`,
    }
  }

  /** @type {(code: string, fault: string, firstStep?: string) => Lack} */
  function refuse(code, fault, firstStep = '') {
    const reason = `The background program in ${name} was not run: ${fault}.`
    caller.warn(reason)
    return { code, reason, remedy: firstStep + howToReinstall() }
  }

  let bytes
  try {
    bytes = await readFile(path)
  } catch (error) {
    return refuse('cannot-start', `it cannot be read (${/** @type {NodeJS.ErrnoException} */ (error).code})`, 'Check that no antivirus blocks it. ')
  }
  const actual = Buffer.from(await subtle.digest('SHA-256', bytes)).toString('hex')
  return actual === pin.sha256 ? bytes : refuse('wrong-version', `its SHA-256 is ${actual}, but manifest.json pins ${pin.sha256}`)
}

/** @param {string} specifier */
function resolveIfInstalled(specifier) {
  try {
    return fileURLToPath(import.meta.resolve(specifier))
  } catch {
    return undefined
  }
}

/** It gives commands only where they run as printed: in a profile whose name needs no quoting. */
function howToReinstall() {
  const profile = packageDir.match(/[\\/]profiles[\\/]([\w.-]+)[\\/]node_modules[\\/]/)?.[1]
  if (!profile) return `Remove dsh-channel-guard from ${packageDir} and install it again, with its optional dependencies.`
  const command = (/** @type {string} */ verb) => `\`dsh plugin --profile ${profile} ${verb} dsh-channel-guard\``
  return `Remove Channel Guard and add it again, on the Plugins page or with ${command('remove')} and ${command('add')}, then restart DSH.`
}

/**
 * Takes the lease before the binary exists, so that no other process clears it away while it is being made.
 * @param {string} path
 * @param {string} user
 */
async function reserve(path, user) {
  try {
    await mkdir(cacheDir(), { recursive: true, mode: 0o700 })
    takeLease(path, user)
  } catch (error) {
    throw unwritable(error)
  }
}

/**
 * The file appears in one step, so a start that finds it can trust it.
 * @param {string} path
 * @param {Uint8Array} bytes
 */
async function writeExecutable(path, bytes) {
  const temporary = `${path}.${process.pid}.tmp`
  try {
    await writeFile(temporary, bytes, { mode: 0o700, flush: true })
    await rename(temporary, path)
  } catch (error) {
    await rm(temporary, { force: true })
    // Windows refuses the rename if another DSH got there first and is already running the file.
    if (!isRunnable(path)) throw unwritable(error)
  }
}

/** @param {unknown} error */
function unwritable(error) {
  const fault = `The background program cannot be put in ${cacheDir()} (${/** @type {Error} */ (error).message}).`
  return new WatcherFailure('state-unwritable', `${fault} Make that directory writable, with 30 MB free, and try again.`)
}
