// Keeps the code that DSH is running in line with the sidecar's reports, and knows how that code stands.
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { allLoadedBlocks, areSameModules, hasRightBlock, newestInstances } from './modules.js'

/** @import { Report } from '../sidecar.js' */
/** @import { Module } from './modules.js' */

/**
 * What is known of the code that DSH is running.
 * @typedef {object} Running
 * @property {Module[]} modules
 * @property {Report} [proof] The report that was made on the very source of these modules.
 * @property {{cause: import('../state.js').RestartCause, detail?: string}} [restart] Why they do not follow the last report.
 * @property {string} [asked] What the last report asked of them, so that the same is not tried twice.
 */

/**
 * Does whatever `report` asks of the loaded modules, and says how they stand afterwards.
 * @param {Report} report
 * @param {Module[]} modules
 * @param {Running} before
 * @returns {Promise<Running>}
 */
export async function followReport(report, modules, before) {
  const known = areSameModules(modules, before.modules) ? before : { modules }
  switch (report.state) {
    case 'applied':
    case 'ok':
      return turnOn(report, known)
    case 'held':
      return turnOff(known)
    default:
      // The files give nothing to load, so the modules keep what they have.
      return { modules, proof: known.proof ?? asProofOfUnsupported(report, modules) }
  }
}

/**
 * The report on an unsupported release, if that release is the one that these modules were loaded from.
 * @type {(report: Report, modules: Module[]) => Report | undefined}
 */
function asProofOfUnsupported(report, modules) {
  return report.state === 'unsupported' && isUnchangedSinceStart(report, modules) ? report : undefined
}

/** @type {(report: Report, known: Running) => Promise<Running>} */
async function turnOn(report, known) {
  const { modules, proof } = known
  const { blocks = [], sources, fixes = [] } = report
  if (modules.length === 0) return { modules }

  const asked = JSON.stringify([sources, blocks.map(({ id }) => id)])
  if (asked === known.asked) return { ...known, proof: known.restart ? proof : report }

  // This is the warm boot, which needs no inspector.
  const hasEveryBlock = newestInstances(modules).every((module) => hasRightBlock(module, blocks))
  if (hasEveryBlock && isUnchangedSinceStart(report, fixes)) return { modules, proof: report, asked }

  try {
    const { activate } = await import('./activate.js')
    const outcome = activate(modules, report)
    if (outcome === 'active') return { modules, proof: report, asked }
    return { modules, proof: outcome === 'other-source' ? proof : report, restart: { cause: outcome }, asked }
  } catch (error) {
    return { modules, proof, restart: refusal(error), asked }
  }
}

/** @type {(known: Running) => Promise<Running>} */
async function turnOff(known) {
  const { modules, proof } = known
  const asked = 'off'
  if (asked === known.asked) return known

  for (const loaded of allLoadedBlocks()) loaded.remove()
  try {
    // The wrappers of release 0.1.0 keep no record. Unlike the functions that they wrap, they have no name.
    const mayHaveUnrecordedBlocks = modules.some(({ namespace }) => Object.values(namespace).some((value) => typeof value === 'function' && !value.name))
    if (mayHaveUnrecordedBlocks) (await import('./activate.js')).removeUnrecordedBlocks(modules)
    return { modules, proof, asked }
  } catch (error) {
    return { modules, proof, restart: refusal(error), asked }
  }
}

/** @type {(error: unknown) => NonNullable<Running['restart']>} */
export const refusal = (error) => ({ cause: 'refused', detail: error instanceof Error ? error.message : String(error) })

/**
 * Whether these files, and the package around them, have been on disk as they are since before this process started.
 * If so, they are what it loaded. This only saves asking the inspector: a time that is ahead of the clock means asking it.
 * @param {Report} report
 * @param {{file: string}[]} files
 */
function isUnchangedSinceStart({ root = '' }, files) {
  const paths = new Set(['package.json', ...files.map(({ file }) => file)])
  try {
    // Unlike the time of modification, the time of change is not carried over from pnpm's store.
    return [...paths].every((path) => (statSync(join(root, path), { throwIfNoEntry: false })?.ctimeMs ?? 0) < performance.timeOrigin)
  } catch {
    return false
  }
}
