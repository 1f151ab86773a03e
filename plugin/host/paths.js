// Where DSH keeps things, and where the guard keeps its own.
// The sidecar knows these places too, but the plugin needs them before there is a sidecar to ask.

const { homedir } = process.getBuiltinModule('node:os')
const { join, resolve } = process.getBuiltinModule('node:path')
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
  const dir = ctx.get('profileContext')?.dir || process.env.DSH_PROFILE_DIR?.trim()
  if (!dir) throw new Error('DSH did not say which profile it is running. Set DSH_PROFILE_DIR to the profile\'s directory and restart DSH.')
  return resolve(dir)
}

/**
 * The variable by which the sidecar can start this process's Node, for a proof that its sandbox cannot make.
 * DSH's single-file build cannot act as Node.
 */
export const ownNode = () => ('pkg' in process ? {} : { DSH_CHANNEL_GUARD_NODE: process.execPath })
