// Lets the proof's Node find DSH's own packages, which Subscriptions imports but which are not on disk beside it.
// DSH's single-file build has them inside its executable, so there a copy is made once a proof has wanted them.
import { stateDir } from './paths.js'

const { existsSync, readdirSync, readFileSync, statSync } = process.getBuiltinModule('node:fs')
const { dirname, join, parse, relative } = process.getBuiltinModule('node:path')
const { fileURLToPath } = process.getBuiltinModule('node:url')

/** This is what Subscriptions' requests take from DSH. It depends on the rest of what plugins commonly use. */
const PACKAGE = '@deepseek-ai/dsh-llm'
const isSingleFile = 'pkg' in process

const entry = () => fileURLToPath(import.meta.resolve(PACKAGE))
const withoutRoot = (/** @type {string} */ path) => relative(parse(path).root, path)

/** Each build of DSH has its own copy. */
function copyDir() {
  const { size, mtimeMs } = statSync(process.execPath)
  return join(stateDir(), 'dsh-packages', `${size}-${Math.trunc(mtimeMs)}`)
}

/** The variable that tells the sidecar where to look. */
export function ownDsh() {
  try {
    return { DSH_CHANNEL_GUARD_DSH: isSingleFile ? join(copyDir(), withoutRoot(entry())) : entry() }
  } catch {
    return {}
  }
}

/**
 * Finds a package's folder as Node does.
 * @param {string} name
 * @param {string} from
 * @returns {string | undefined}
 */
function findPackage(name, from) {
  const dir = join(from, 'node_modules', name)
  if (existsSync(join(dir, 'package.json'))) return dir
  return dirname(from) === from ? undefined : findPackage(name, dirname(from))
}

/** @returns {Generator<string>} The code of {@link PACKAGE} and of all that it depends on. */
function* filesToCopy() {
  const packages = new Set([findPackage(PACKAGE, entry())])
  for (const dir of packages) {
    if (!dir) continue
    const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'))
    for (const name of Object.keys({ ...dependencies, ...peerDependencies })) packages.add(findPackage(name, dir))
    yield* codeIn(dir)
  }
}

/**
 * @param {string} dir
 * @returns {Generator<string>}
 */
function* codeIn(dir) {
  for (const name of readdirSync(dir)) {
    const path = join(dir, name)
    const isFolder = statSync(path).isDirectory()
    if (isFolder && name !== 'node_modules') yield* codeIn(path)
    else if (/\.([cm]?js|json)$/.test(name)) yield path
  }
}

/** The copy appears whole or not at all. The watcher tries a proof that lacked a package again by itself. */
async function copyPackages() {
  const { mkdir, rename, rm, writeFile } = process.getBuiltinModule('node:fs/promises')
  const dir = copyDir()
  if (existsSync(dir)) return
  await rm(dirname(dir), { recursive: true, force: true })
  const unfinished = `${dir}.${process.pid}`
  for (const file of filesToCopy()) {
    const copy = join(unfinished, withoutRoot(file))
    await mkdir(dirname(copy), { recursive: true })
    await writeFile(copy, readFileSync(file))
  }
  await rename(unfinished, dir)
}

/** @type {Promise<void> | undefined} */
let copying

/**
 * Makes the copy if a report may be for want of it.
 * @param {import('./sidecar.js').Report} report
 */
export async function supplyPackagesFor({ cause, fixes = [] }) {
  const mayLackThem = cause === 'prover' || fixes.some(({ reason, sandboxOnly }) => reason === 'cannot-run' && !sandboxOnly)
  if (isSingleFile && mayLackThem) await (copying ??= copyPackages().finally(() => (copying = undefined)))
}
