// Builds the sidecar from the Go source in this package, when there is no prebuilt binary of that source.
import { rm } from 'node:fs/promises'
import { WatcherFailure } from './binary.js'
import { startChild } from './child.js'
import { packageDir } from './paths.js'
import { hashSource } from './source.js'

/**
 * @param {import('./binary.js').Candidates['build']} build
 * @param {import('./binary.js').Caller} caller
 * @param {import('./obtain.js').Lack} lack
 * @returns {Promise<boolean>} False if there is no Go to build with.
 */
export async function buildFromSource({ path, source }, caller, lack) {
  // The source on disk may have been upgraded or edited since this JavaScript was loaded.
  const changed = new WatcherFailure('wrong-version', "Channel Guard's files have changed since it was started. Restart DSH, or run the command again.")
  if (hashSource() !== source) throw changed

  const { child, ended } = startChild('go', ['run', '-trimpath', './dev/selfbuild', path], {
    cwd: packageDir,
    // The user's settings for their own Go work must not make a program that cannot run here.
    env: { ...process.env, GOOS: '', GOARCH: '', GOWORK: 'off', GOFLAGS: '-mod=readonly', CGO_ENABLED: '0' },
  })
  child.once('spawn', () => caller.building(`Building the background program with Go, which can take a few minutes the first time. ${lack.reason}`, ended))
  const { failure, code } = await ended
  if (code === 'ENOENT') return false
  if (failure) {
    const otherWay = lack.code === 'no-binary' ? ` There is also a way without Go. ${lack.remedy}` : ''
    throw new WatcherFailure('build-failed', `${lack.reason} Building one failed: go ${failure}. Fix that and try again.${otherWay}`)
  }

  if (hashSource() !== source) {
    await rm(path, { force: true })
    throw changed
  }
  return true
}
