// Where DSH keeps things, and where the guard keeps its own.
import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

export const packageDir = fileURLToPath(new URL('../..', import.meta.url))

/** DSH's own reading of DSH_HOME: blank means the default, and a leading `~` is expanded. */
export function dshHome() {
  const named = process.env.DSH_HOME?.trim() ? process.env.DSH_HOME : '~/.dsh'
  return resolve(named.replace(/^~(?=$|[\\/])/, homedir))
}

export const stateDir = () => join(dshHome(), 'state', 'kimi-channel-guard')

/**
 * The profile that this DSH runs. DSH sets DSH_PROFILE_DIR only for its agents' shells, so a value seen here may have
 * been inherited from another profile, and comes last.
 * @param {import('../compat.js').Context} ctx
 */
export function profileDir(ctx) {
  const dir = ctx.get('profileContext')?.dir
    || (ctx.baseUrl?.startsWith('file:') && enclosingProfile(resolve(fileURLToPath(ctx.baseUrl))))
    || process.env.DSH_PROFILE_DIR?.trim()
  if (!dir) throw new Error('DSH did not say which profile it is running. Set DSH_PROFILE_DIR to the profile\'s directory and restart DSH.')
  return resolve(dir)
}

/**
 * @param {string} dir
 * @returns {string | undefined}
 */
function enclosingProfile(dir) {
  try {
    // trim() drops a BOM, which Node accepts in a package.json.
    if (JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8').trim()).dsh?.profile) return dir
  } catch {
    // Most directories have no package.json.
  }
  return dirname(dir) === dir ? undefined : enclosingProfile(dirname(dir))
}
