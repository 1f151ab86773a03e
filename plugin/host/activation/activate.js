// Gives the loaded modules the patch blocks that their files have on disk, all of them or none.
import { hash } from 'node:crypto'
import { withInspector } from './inspector.js'
import { blocksIn, hasRightBlock, newestInstances } from './modules.js'

/** @import { PatchBlock, Report } from '../sidecar.js' */
/** @import { Inspector } from './inspector.js' */
/** @import { Module } from './modules.js' */

/** A patch block in a module's text, with the line break that was put before it. */
const MARKED_BLOCK = /\r?\n[ \t]*\/\/ dsh-channel-guard:begin [^]*?\/\/ dsh-channel-guard:end[ \t]*(?:\r?\n)?/g

/**
 * Throws if the inspector is refused or fails. Nothing else runs meanwhile, so no request sees half a patch.
 * @param {Module[]} modules
 * @param {Report} report
 * @returns {'active' | 'other-source' | 'needs-fresh-load'}
 */
export function activate(modules, { blocks = [], sources = {}, loadsLive }) {
  const proven = modules.filter(({ file }) => Object.hasOwn(sources, file))
  const blockOf = (/** @type {Module} */ module) => blocks.find(({ file }) => file === module.file)

  return withInspector((inspector) => {
    const matches = proven.map((module) => isLoadedFrom(inspector, module, sources[module.file]))
    const newest = newestInstances(proven)
    if (newest.some((module) => !matches[proven.indexOf(module)])) return 'other-source'

    // An instance that was loaded before one that differs belongs to an earlier release, and keeps what it has.
    const inProvenRelease = proven.filter((module, at) => newest.includes(module) || at > matches.lastIndexOf(false))
    const toChange = inProvenRelease.filter((module) => !hasRightBlock(module, blocks) || unrecordedWrappers(inspector, module).length > 0)
    const toLoad = toChange.flatMap((module) => blockOf(module) ?? [])
    // A newer guard's patch block comes without its code.
    if (toLoad.some(({ code }) => !loadsLive || !code)) return 'needs-fresh-load'

    const changes = toChange.map((module) => prepareChange(inspector, module, blockOf(module)))
    try {
      for (const change of changes) change.make()
    } catch (error) {
      for (const change of changes) change.undo()
      throw error
    }
    return 'active'
  })
}

/**
 * Takes out the patch blocks of release 0.1.0, which keep no record. Throws if the inspector is refused or fails.
 * @param {Module[]} modules
 */
export function removeUnrecordedBlocks(modules) {
  withInspector((inspector) => {
    const wrapped = modules.filter((module) => unrecordedWrappers(inspector, module).length > 0)
    for (const change of wrapped.map((module) => prepareChange(inspector, module))) change.make()
  })
}

/**
 * Whether an instance was loaded from the source with this hash, with or without a patch block after it.
 * @type {(inspector: Inspector, module: Module, sha256: string) => boolean}
 */
function isLoadedFrom(inspector, module, sha256) {
  const script = inspector.scriptOf(module)
  if (!script) return false
  return script.hash === sha256 || hash('sha256', inspector.sourceOf(script).replace(MARKED_BLOCK, '')) === sha256
}

/**
 * Does everything that needs the module's scope, which is all that is likely to fail, and changes nothing yet.
 * @param {Inspector} inspector
 * @param {Module} module
 * @param {PatchBlock} [patchBlock] What the instance is to have in place of what it has.
 */
function prepareChange(inspector, module, patchBlock) {
  const earlierBlocks = blocksIn(module)
  const unrecorded = unrecordedWrappers(inspector, module).map(({ name, wrapper, original }) => {
    if (!original) throw new Error(`the earlier patch of ${name} in ${module.file} cannot be taken out`)
    return { name, wrapper, original, assign: inspector.evaluateBeside([original], `(replacement) => { ${name} = replacement }`) }
  })
  // Only the module's own functions are called. A wrapper that was loaded live does not lead into the module's scope.
  const originals = [...earlierBlocks.flatMap((loaded) => loaded.originals), ...unrecorded.map(({ original }) => original)]
  const entrances = originals.length > 0 ? originals : patchBlock?.wraps.map((wrap) => module.namespace[wrap.export]) ?? []
  const load = patchBlock && inspector.evaluateBeside(entrances, patchBlock.code)

  return {
    make() {
      for (const loaded of earlierBlocks) loaded.remove()
      for (const { assign, original } of unrecorded) assign(original)
      if (!load) return
      load(module.url, patchBlock.id)
      if (!hasRightBlock(module, [patchBlock])) throw new Error(`the patch block of ${module.file} did not reach its exports`)
    },
    undo() {
      for (const loaded of blocksIn(module)) {
        if (!earlierBlocks.includes(loaded)) loaded.remove()
      }
      for (const { assign, wrapper } of unrecorded) assign(wrapper)
    },
  }
}

/**
 * The exports that a patch block of release 0.1.0 has wrapped. Such a wrapper is written after the block's first
 * mark, and keeps the original, which has the export's name and is written before that mark.
 * @param {Inspector} inspector
 * @param {Module} module
 * @returns {{name: string, wrapper: Function, original?: Function}[]}
 */
function unrecordedWrappers(inspector, module) {
  const script = inspector.scriptOf(module)
  const source = script ? inspector.sourceOf(script) : ''
  const markAt = source.search(MARKED_BLOCK)
  if (markAt === -1) return []
  const lastLineBeforeMark = source.slice(0, markAt).split('\n').length - 1
  /** @param {Function} fn */
  function whereWritten(fn) {
    const location = inspector.locationOf(fn)
    if (!location || location.scriptId !== script?.scriptId) return 'elsewhere'
    return location.lineNumber > lastLineBeforeMark ? 'in the block' : 'before the block'
  }

  const recorded = blocksIn(module).flatMap(({ wrappers }) => wrappers)
  return Object.entries(module.namespace)
    .filter(([, value]) => typeof value === 'function' && !recorded.includes(value) && whereWritten(value) === 'in the block')
    .map(([name, wrapper]) => ({
      name,
      wrapper,
      original: inspector.functionsKeptBy(wrapper).find((fn) => fn.name === name && whereWritten(fn) === 'before the block'),
    }))
}
