// Chooses the sidecar binary: the one named by DSH_CHANNEL_GUARD_BINARY, else the platform package's, else one built
// from the Go source in this package.
import { subtle } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import manifest from '../../manifest.json' with { type: 'json' }
import { cached, exe, place } from './cache.js'

/**
 * @typedef {object} Caller
 * @property {string} user Names the installation that will run the binary, so that no other clears it away.
 * @property {(message: string) => void} warn
 * @property {(message: string) => void} building Called before a build, which can take minutes.
 */

const platform = `${process.platform}-${process.arch}`

/** @type {Record<string, {package: string, sha256: string} | undefined>} */
const platforms = manifest.platforms

/**
 * @param {Caller} caller
 * @returns {Promise<string>} Rejects with the cause and the remedy.
 */
export async function findBinary(caller) {
  const named = process.env.DSH_CHANNEL_GUARD_BINARY
  if (named) return resolve(named)

  const pin = platforms[platform]
  const shipped = pin && resolveIfInstalled(`${pin.package}/dsh-channel-guard${exe}`)
  let lack = pin ? `The package ${pin.package}@${manifest.version} is not installed.` : `There is no prebuilt sidecar for ${platform}.`
  if (shipped) {
    try {
      return await cached(pin.sha256, caller.user, (path) => copyVerified(shipped, pin.sha256, path))
    } catch (error) {
      if (!(error instanceof Unusable)) throw error
      lack = `The binary in ${pin.package} was not run: ${error.message}.`
      caller.warn(lack)
    }
  }
  const { buildFromSource } = await import('./build.js')
  return buildFromSource(caller, lack)
}

/** @param {string} specifier */
function resolveIfInstalled(specifier) {
  try {
    return fileURLToPath(import.meta.resolve(specifier))
  } catch {
    return undefined
  }
}

class Unusable extends Error {}

/**
 * The bytes that were hashed are the bytes that are written, so the file cannot change in between.
 * @param {string} source
 * @param {string} sha256
 * @param {string} path
 */
async function copyVerified(source, sha256, path) {
  const bytes = await readFile(source).catch((error) => {
    throw new Unusable(`it cannot be read (${error.code})`)
  })
  const actual = Buffer.from(await subtle.digest('SHA-256', bytes)).toString('hex')
  if (actual !== sha256) throw new Unusable(`its SHA-256 is ${actual}, but manifest.json pins ${sha256}`)
  await place(path, bytes)
}
