// Where DSH keeps things, and where the guard keeps its own.
// The sidecar knows these places too, but the plugin needs them before there is a sidecar to ask.

const { readFileSync } = process.getBuiltinModule('node:fs')
const { homedir } = process.getBuiltinModule('node:os')
const { dirname, join, resolve } = process.getBuiltinModule('node:path')
const { fileURLToPath } = process.getBuiltinModule('node:url')

/** This package's directory, with a separator at its end. */
export const packageDir = fileURLToPath(new URL('../..', import.meta.url))

/** Reads DSH_HOME as DSH does: a blank value means the default, and a leading `~` is expanded. */
export function dshHome() {
  const named = process.env.DSH_HOME?.trim() ? process.env.DSH_HOME : '~/.dsh'
  return resolve(named.replace(/^~(?=$|[\\/])/, homedir))
}

/** The name is dsh-kimi-channel-guard's, so that its users keep their backups. */
export const stateDir = () => join(dshHome(), 'state', 'kimi-channel-guard')

/**
 * The profile that this DSH runs. DSH sets DSH_PROFILE_DIR only for its agents' shells, so a value seen here may have
 * been inherited from another profile, and comes last.
 * @param {import('../compat.js').Context} ctx
 */
export function profileDir(ctx) {
  const dir = ctx.get('profileContext')?.dir || profileAroundConfig(ctx) || process.env.DSH_PROFILE_DIR?.trim()
  if (!dir) throw new Error('DSH did not say which profile it is running. Set DSH_PROFILE_DIR to the profile\'s directory and restart DSH.')
  return resolve(dir)
}

/**
 * DSH 0.1.0-rc.8 has no profile context, but it loads each plugin from a config file inside the profile.
 * @param {import('../compat.js').Context} ctx
 */
function profileAroundConfig({ baseUrl }) {
  return baseUrl?.startsWith('file:') ? enclosingProfile(resolve(fileURLToPath(baseUrl))) : undefined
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
