// Which modules of Subscriptions DSH has loaded, and which patch blocks are in force in them. Asking loads nothing.
import { LOADED_BLOCKS } from '../../../patch/js/loaded.js'

/** @import { LoadedBlock } from '../../../patch/js/loaded.js' */

const { pathToFileURL } = process.getBuiltinModule('node:url')

/**
 * One instance of a module of Subscriptions. A file has several if it was imported under several URLs.
 * @typedef {object} Module
 * @property {string} url
 * @property {string} file Its slash-separated path inside the package.
 * @property {Record<string, any>} namespace Its exports.
 */

export const SUBSCRIPTIONS = '@goodandready/dsh-subscriptions'

/** How the package's files are known before the sidecar has said where it is, and after an upgrade has moved it. */
const PACKAGE_FOLDER = `/node_modules/${SUBSCRIPTIONS}/`

export class LoadedModules {
  /** @type {string[]} The URL of each folder outside node_modules in which the sidecar has found the package. */
  #roots = []
  /** @type {Map<string, Module['namespace']> | undefined} Stands in for the cache on a host that does not show it. */
  #discovered
  #ctx

  /** @param {import('../../compat.js').Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
  }

  /** @param {string} root The real path of a folder in which the sidecar found the package. */
  addRoot(root) {
    const url = `${pathToFileURL(root).href}/`
    if (!url.endsWith(PACKAGE_FOLDER) && !this.#roots.includes(url)) this.#roots.push(url)
  }

  /**
   * The instances that an import would get, the oldest first. One that DSH has dropped for a newer is not among them.
   * @returns {Module[] | undefined} Nothing if this host does not show its modules and `discover` has not run.
   */
  list() {
    const cache = this.#cache()
    const known = cache ?? this.#discovered
    if (!known) return undefined
    const modules = []
    // This runs at each request, on thousands of URLs. Node's cache has a slow iterator of its own.
    for (const url of [...Map.prototype.keys.call(known)]) {
      const file = this.#fileOf(url)
      const namespace = file && (cache ? namespaceOf(cache.get(url)) : this.#discovered?.get(url))
      if (namespace) modules.push({ url, file, namespace })
    }
    return modules
  }

  /**
   * Finds the modules through the inspector, for a host that does not show Node's cache. Such a host cannot drop a
   * module either, so importing one that was loaded gives that instance and runs nothing.
   */
  async discover() {
    if (this.#cache() || this.#discovered?.size) return
    const everyUrl = await import('./inspector.js').then(({ withInspector }) => withInspector((inspector) => inspector.moduleUrls())).catch((error) => {
      // With no inspector either, the modules that were loaded with a patch block are still known.
      if (allLoadedBlocks().length === 0) throw error
      return allLoadedBlocks().map(({ url }) => url)
    })
    const urls = everyUrl.filter((url) => this.#fileOf(url))
    this.#discovered = new Map(await Promise.all(urls.map(async (url) => /** @type {const} */ ([url, await import(url)]))))
  }

  /** @returns {Map<string, any> | undefined} Node's cache of modules, which DSH's loader shows for its own reloading. */
  #cache() {
    return this.#ctx.get('loader')?.internal?.loadCache
  }

  /** @param {string} url */
  #fileOf(url) {
    if (url.includes(PACKAGE_FOLDER)) return relativePath(url.slice(url.lastIndexOf(PACKAGE_FOLDER) + PACKAGE_FOLDER.length))
    const root = this.#roots.find((it) => url.startsWith(it))
    return root && relativePath(url.slice(root.length))
  }
}

/** @param {string} relativeUrl */
const relativePath = (relativeUrl) => decodeURIComponent(relativeUrl.replace(/[?#].*/, ''))

/** @param {any} job An entry of Node's cache. */
function namespaceOf(job) {
  try {
    const namespace = job.module.getNamespace()
    // Listing the exports throws for a module that was linked but has not run.
    Object.keys(namespace)
    return namespace
  } catch {
    // The module is still loading, or has failed to.
    return undefined
  }
}

/**
 * Whether one of these modules exports the class of an adapter, or a class that it extends.
 * @type {(modules: Module[], adapter: object) => boolean}
 */
export function exportClassOf(modules, { constructor }) {
  /** @type {unknown[]} */
  const classes = [constructor]
  // The class that extends nothing is left out. That is DSH's LlmAdapter, which all plugins share and a module may export again.
  for (let base = baseOf(constructor); base && baseOf(base); base = baseOf(base)) classes.push(base)
  return modules.some(({ namespace }) => Object.values(namespace).some((value) => classes.includes(value)))
}

/** @type {(derived: Function) => Function | undefined} The class that it extends, if any. */
function baseOf(derived) {
  const base = Object.getPrototypeOf(derived)
  return base === Function.prototype ? undefined : base
}

/** @type {(some: Module[], others: Module[]) => boolean} */
export const areSameModules = (some, others) => some.length === others.length && some.every((module, at) => module.namespace === others[at].namespace)

/**
 * The instance of each file that was loaded last, which is the one that DSH uses.
 * @param {Module[]} modules
 */
export const newestInstances = (modules) => [...new Map(modules.map((module) => [module.file, module])).values()]

/**
 * Every patch block that is in force in this process.
 * @returns {LoadedBlock[]}
 */
export const allLoadedBlocks = () => [...Reflect.get(globalThis, LOADED_BLOCKS) ?? []]

/**
 * The patch blocks that are in force in one instance. A dropped instance has the same URL, but other functions.
 * @param {Module} module
 */
export function blocksIn({ url, namespace }) {
  return allLoadedBlocks().filter((loaded) => loaded.url === url && Object.values(namespace).some((value) => loaded.wrappers.includes(value)))
}

/**
 * Whether an instance has the patch block that its file has on disk, and no other.
 * @param {Module} module
 * @param {import('../sidecar.js').PatchBlock[]} patchBlocks
 */
export function hasRightBlock(module, patchBlocks) {
  const wanted = patchBlocks.find(({ file }) => file === module.file)
  const loaded = blocksIn(module)
  return wanted ? loaded.length === 1 && loaded[0].id === wanted.id : loaded.length === 0
}
