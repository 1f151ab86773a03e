// Builds the sidecar from the Go source in this package, for an unreleased commit or another platform.
import { hash } from 'node:crypto'
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { cached } from './cache.js'
import { startChild } from './child.js'
import { packageDir } from './paths.js'

const SOURCE_FILES = ['go.mod', 'go.sum']
const SOURCE_DIRS = ['backup', 'cmd', 'internal', 'patch']
const TEST = /^testdata$|_test\.go$|\.test\.js$/

const RELEASE = 'install a released version of dsh-channel-guard with its optional dependencies'

/**
 * @param {import('./binary.js').Caller} caller
 * @param {string} lack Why no prebuilt binary will do, as a sentence.
 */
export function buildFromSource(caller, lack) {
  const key = sourceKey()
  return cached(key, caller.user, async (path) => {
    const go = startChild('go', ['run', '-trimpath', './internal/release/selfbuild', path], {
      cwd: packageDir,
      // The user's settings for their own Go work must not make a binary that cannot run here.
      env: { ...process.env, GOOS: '', GOARCH: '', GOWORK: 'off', GOFLAGS: '-mod=readonly', CGO_ENABLED: '0' },
    })
    go.child.once('spawn', () => caller.building(`Building the sidecar with Go, which can take a few minutes the first time. ${lack}`))
    const { failure, code } = await go.ended
    if (code === 'ENOENT') {
      throw new Error(`${lack} Go is not on PATH to build the sidecar from source. Either ${RELEASE}, or install Go from https://go.dev/dl/, and start again.`)
    }
    if (failure) throw new Error(`${lack} Building the sidecar from source failed: go ${failure}. Fix that, or ${RELEASE}, and start again.`)
    if (key !== sourceKey()) {
      rmSync(path, { force: true })
      throw new Error('The guard\'s source changed while the sidecar was being built. Start again.')
    }
  })
}

/**
 * A hash of everything that goes into the binary. Not of times: pnpm gives files the times of its store.
 * Reading synchronously takes a quarter of the event loop's time that promises would.
 */
function sourceKey() {
  const files = [...SOURCE_FILES, ...SOURCE_DIRS.flatMap(filesUnder)].sort()
  // Machines of different kinds can share a home directory.
  const parts = [process.platform, process.arch, ...files.flatMap((file) => [file, readFileSync(packageDir + file, 'utf8')])]
  return hash('sha256', parts.join('\0'))
}

/**
 * @param {string} dir
 * @returns {string[]}
 */
function filesUnder(dir) {
  return readdirSync(packageDir + dir, { withFileTypes: true })
    .filter(({ name }) => !TEST.test(name) && !name.startsWith('.'))
    .flatMap((entry) => (entry.isDirectory() ? filesUnder(`${dir}/${entry.name}`) : `${dir}/${entry.name}`))
}
