// Identifies the sidecar's source in this package, wrappers included. The release tool pins the same hash in manifest.json.
import { cacheDir, shortId } from './cache.js'
import { packageDir } from './paths.js'

const fs = process.getBuiltinModule('node:fs')
const { join, sep } = process.getBuiltinModule('node:path')

const SOURCE_FILES = ['go.mod', 'go.sum']
const SOURCE_DIRS = ['backup', 'cmd', 'internal', 'patch']
/** Tests, and what editors and file managers leave behind. None of it is in the npm package. */
const NOT_SOURCE = /^testdata$|_test\.go$|\.test\.js$|^\.|\.orig$/

/** @type {string | undefined} */
let hashAtFirstUse

/**
 * The hash of the source that this JavaScript came with. It stays the same if the package is upgraded under a running DSH.
 * @returns {string}
 */
export function sourceHash() {
  return (hashAtFirstUse ??= rememberedHash())
}

/** The SHA-256 of the names and contents of the source files as they are on disk, whatever their line endings. */
export function hashSource() {
  const parts = sourceFiles().flatMap((file) => [file, fs.readFileSync(packageDir + file, 'utf8').replaceAll('\r\n', '\n')])
  return process.getBuiltinModule('node:crypto').hash('sha256', parts.join('\0'))
}

/** The files that go into the binary, relative to the package. */
export function sourceFiles() {
  return [...SOURCE_FILES, ...SOURCE_DIRS.flatMap(filesUnder)].sort()
}

/**
 * @param {string} dir
 * @returns {string[]}
 */
function filesUnder(dir) {
  return fs.readdirSync(packageDir + dir, { withFileTypes: true })
    .filter(({ name }) => !NOT_SOURCE.test(name))
    .flatMap((entry) => (entry.isDirectory() ? filesUnder(`${dir}/${entry.name}`) : `${dir}/${entry.name}`))
}

/** Reading all the source would slow every start, so its hash is kept in a note, with the stamp that the files had. */
function rememberedHash() {
  const notePath = join(cacheDir(), `source-${shortId(packageDir)}.json`)
  const stamp = stampOfSource()
  try {
    const note = JSON.parse(fs.readFileSync(notePath, 'utf8'))
    if (note.stamp === stamp && typeof note.hash === 'string') return note.hash
  } catch {
    // There is no note yet, or another process is writing it.
  }
  const hash = hashSource()
  try {
    fs.mkdirSync(cacheDir(), { recursive: true, mode: 0o700 })
    fs.writeFileSync(notePath, JSON.stringify({ stamp, hash }))
  } catch {
    // Without the note, the next start only takes longer.
  }
  return hash
}

/**
 * A text that changes whenever the source may have. A package manager replaces an installed package as a whole, so there
 * its directory and package.json tell enough. In a checkout, any file can be edited.
 * It uses the time of the last change of status, because pnpm gives files the modification times of its store.
 */
function stampOfSource() {
  const isInstalled = packageDir.includes(`${sep}node_modules${sep}`) && !fs.existsSync(`${packageDir}.git`)
  const witnesses = isInstalled ? ['.', 'package.json'] : sourceFiles()
  return witnesses.map((file) => {
    const { ino, size, ctimeMs } = fs.statSync(packageDir + file)
    return `${ino} ${size} ${ctimeMs}`
  }).join()
}
