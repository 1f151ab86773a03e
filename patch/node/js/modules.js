// Loads the package afresh for each realm, from the texts that Go gives. Its dependencies are Node's to load, once.
import { isAbsolute, join, dirname, relative, sep } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import vm from 'node:vm'
import { receive, send } from './channel.js'

const [root, ...dshFiles] = process.argv.slice(2)

/** @typedef {(message: {damaged: {file: string, problem: string}} | {lacks: string}) => void} Report */

/** @type {(specifier: string, parent: string) => string} */
const resolveFrom = (specifier, parent) => import.meta.resolve(specifier, parent)

/** @type {(specifier: string, parent: string) => string} */
function resolve(specifier, parent) {
  try {
    return resolveFrom(specifier, parent)
  } catch (error) {
    for (const file of dshFiles) {
      try {
        return resolveFrom(specifier, pathToFileURL(file).href)
      } catch {
        // The first error says where the package looked.
      }
    }
    throw error
  }
}

/**
 * Returns the slash-separated path of one of the package's own files.
 * @param {string} url
 */
function ownFile(url) {
  if (!url.startsWith('file:')) return undefined
  const path = relative(root, fileURLToPath(url))
  const parts = path.split(sep)
  return isAbsolute(path) || parts[0] === '..' || parts.includes('node_modules') ? undefined : parts.join('/')
}

const { fetch } = globalThis
/** The globals of Node and of the dependencies. Those that the package makes last only for their realm. */
const lastingGlobals = new Set(Object.keys(globalThis))

function resetGlobals() {
  for (const key of Object.keys(globalThis)) if (!lastingGlobals.has(key)) Reflect.deleteProperty(globalThis, key)
  globalThis.fetch = fetch
}

/** @type {(url: string, attributes: any) => Promise<Record<string, unknown>>} */
async function importDependency(url, attributes) {
  const before = Object.keys(globalThis)
  const namespace = await import(url, { with: { ...attributes } })
  for (const key of Object.keys(globalThis)) if (!before.includes(key)) lastingGlobals.add(key)
  return { ...namespace }
}

/** @param {Record<string, unknown>} exports */
const moduleOf = (exports) => new vm.SyntheticModule(Object.keys(exports), function () {
  for (const [name, value] of Object.entries(exports)) this.setExport(name, value)
})

/**
 * Stands for a dependency that cannot be loaded here, though DSH may have it. That matters only if it is used.
 * @param {string} lacks
 * @param {string[]} names
 * @param {Report} report
 */
function standIn(lacks, names, report) {
  const refuse = () => {
    report({ lacks })
    throw new Error(`it needs ${lacks}`)
  }
  const value = new Proxy(function () {}, { get: refuse, set: refuse, has: refuse, ownKeys: refuse, apply: refuse, construct: refuse })
  return moduleOf(Object.fromEntries(names.map((name) => [name, value])))
}

/**
 * Returns a function that imports a file of the package.
 * @param {Report} report Told of what voids the call, which the package's code may catch.
 */
export function newLoader(report) {
  resetGlobals()
  /** @type {Map<string, vm.Module | undefined>} By URL. It has nothing for a file that Node loads by itself. */
  const modules = new Map()
  /** @type {Map<string, Record<string, string[] | null> | undefined>} For each URL, what it imports from each specifier. */
  const importedNames = new Map()
  /** @type {Promise<unknown>} Two graphs that overlap cannot be linked at once. */
  let linking = Promise.resolve()

  /** @type {(file: string, url: string) => vm.Module | undefined} */
  function read(file, url) {
    send({ read: file })
    const reply = receive()
    importedNames.set(url, reply.importedNames)
    try {
      if (reply.isUnreadable) throw Object.assign(new Error(`Cannot find module '${file}'`), { code: 'ERR_MODULE_NOT_FOUND' })
      if (reply.text === undefined) return undefined
      const filename = fileURLToPath(url)
      return new vm.SourceTextModule(reply.text, {
        identifier: url,
        initializeImportMeta: (meta) => Object.assign(meta, { url, filename, dirname: dirname(filename), resolve: (/** @type {string} */ name) => resolve(name, url) }),
        importModuleDynamically: (specifier, _, attributes) => evaluated(find(specifier, url, attributes)),
      })
    } catch (error) {
      throw Object.assign(/** @type {Error} */ (error), { damagedFile: file })
    }
  }

  /** @type {(specifier: string, parent: string, attributes: any) => Promise<vm.Module>} */
  async function find(specifier, parent, attributes) {
    let file
    try {
      const url = resolve(specifier, parent)
      file = ownFile(url)
      if (file && !modules.has(url)) modules.set(url, read(file, url))
      return modules.get(url) ?? moduleOf(await importDependency(url, attributes))
    } catch (error) {
      const names = importedNames.get(parent)?.[specifier]
      // An import() may fail, and be caught.
      if (file || names === undefined) throw error
      const lacks = `${specifier}, which cannot be loaded here (${/** @type {any} */ (error)?.code ?? error})`
      if (names?.includes('*')) report({ lacks })
      return standIn(lacks, names ?? [], report)
    }
  }

  /** @param {Promise<vm.Module>} found */
  async function evaluated(found) {
    const module = await found
    async function link() {
      if (module.status === 'unlinked') await module.link((specifier, importer, { attributes }) => find(specifier, importer.identifier, attributes))
    }
    await (linking = linking.then(link, link))
    await module.evaluate()
    return module
  }

  return async (/** @type {string} */ file) => {
    const url = pathToFileURL(join(root, file)).href
    try {
      return (await evaluated(find(url, url, {}))).namespace
    } catch (error) {
      const { damagedFile, message } = Object(error)
      if (damagedFile) report({ damaged: { file: damagedFile, problem: `does not parse: ${message}` } })
      throw error
    }
  }
}
