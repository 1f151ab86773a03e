// Gives the loaded modules the patch blocks that their files have on disk, all of them or none.
import { LOADED_BLOCKS } from '../../../patch/js/loaded.js'
import { withInspector } from './inspector.js'
import { allLoadedBlocks, blocksIn, hasRightBlock, newestInstances } from './modules.js'

/** @import { PatchBlock, Report } from '../sidecar.js' */
/** @import { Inspector } from './inspector.js' */
/** @import { Module } from './modules.js' */

/** @typedef {(texts: string[]) => Promise<string[]>} Identify Asks the sidecar for the hash of each text without its patch blocks. */
/** @typedef {'active' | 'other-source' | 'needs-fresh-load'} Outcome */

/** @type {WeakMap<Module['namespace'], string | undefined>} The hash of each instance's source, as in a report's `sources`. */
const sourceOf = new WeakMap()

/**
 * Rejects if the inspector is refused or a step fails.
 * @param {Module[]} modules
 * @param {Report} report
 * @param {Identify} identify
 * @returns {Promise<Outcome>}
 */
export async function activate(modules, report, identify) {
  const proven = modules.filter(({ file }) => Object.hasOwn(report.sources ?? {}, file))
  /** @type {Map<Module, string>} */
  let patchedTexts = new Map()
  // Connecting is most of the cost, so it is done only once unless the sidecar must be asked.
  const outcome = withInspector((inspector) => {
    patchedTexts = readSources(inspector, proven)
    return patchedTexts.size === 0 && loadBlocks(inspector, proven, report)
  })
  if (outcome) return outcome

  const hashes = await identify([...patchedTexts.values()])
  for (const [at, { namespace }] of [...patchedTexts.keys()].entries()) sourceOf.set(namespace, hashes[at])
  return withInspector((inspector) => loadBlocks(inspector, proven, report))
}

/**
 * Notes the source of each instance that was loaded with no patch block, and returns the texts of the others.
 * A block of release 0.1.0 keeps no record and cannot be taken out, so it counts as part of the source.
 * @type {(inspector: Inspector, modules: Module[]) => Map<Module, string>}
 */
function readSources(inspector, modules) {
  const patchedTexts = new Map()
  for (const module of modules.filter(({ namespace }) => !sourceOf.has(namespace))) {
    const script = inspector.scriptOf(module)
    const text = script && inspector.sourceOf(script)
    if (text?.includes(String(LOADED_BLOCKS.description))) patchedTexts.set(module, text)
    else sourceOf.set(module.namespace, script?.hash)
  }
  return patchedTexts
}

/**
 * Nothing else runs meanwhile, so no request sees half a patch.
 * @type {(inspector: Inspector, modules: Module[], report: Report) => Outcome}
 */
function loadBlocks(inspector, modules, { blocks = [], sources = {}, loadsLive }) {
  const isOtherSource = (/** @type {Module} */ { file, namespace }) => sourceOf.get(namespace) !== sources[file]
  const newest = newestInstances(modules)
  if (newest.some(isOtherSource)) return 'other-source'

  // An instance that was loaded before one that differs belongs to an earlier release, and keeps what it has.
  const lastOfOtherSource = modules.findLastIndex(isOtherSource)
  const toChange = modules.filter((module, at) => (newest.includes(module) || at > lastOfOtherSource) && !hasRightBlock(module, blocks))
  const toLoad = toChange.flatMap((module) => blocks.filter(({ file }) => file === module.file).map((block) => ({ module, block })))
  // A newer guard's patch block comes without its code.
  if (toLoad.some(({ block }) => !loadsLive || !block.code)) return 'needs-fresh-load'

  const earlierBlocks = toChange.flatMap(blocksIn)
  const before = allLoadedBlocks()
  try {
    for (const { module, block } of toLoad) loadBlock(inspector, module, block)
  } catch (error) {
    // That uncovers the earlier blocks, which for this reason are removed last.
    for (const loaded of allLoadedBlocks().filter((it) => !before.includes(it))) loaded.remove()
    throw error
  }
  for (const loaded of earlierBlocks) loaded.remove()
  return 'active'
}

/** @type {(inspector: Inspector, module: Module, block: PatchBlock) => void} */
function loadBlock(inspector, module, { id, code, wraps }) {
  // Only the module's own functions are called. A wrapper that was loaded live does not lead into the module's scope.
  const originals = blocksIn(module).flatMap((loaded) => loaded.originals)
  const entrances = originals.length > 0 ? originals : wraps.map((wrap) => module.namespace[wrap.export])
  inspector.evaluateBeside(entrances, code)(module.url, id)
  if (!blocksIn(module).some((loaded) => loaded.id === id)) throw new Error(`the patch block of ${module.file} did not reach its exports`)
}
