// Keeps the code that DSH is running in line with the sidecar's reports, and knows how that code stands.
import { allLoadedBlocks, areSameModules, hasRightBlock, newestInstances } from './modules.js'

/** @import { LoadedBlock } from '../../../patch/js/loaded.js' */
/** @import { Report } from '../sidecar.js' */
/** @import { Identify } from './activate.js' */
/** @import { Module } from './modules.js' */

const { statSync } = process.getBuiltinModule('node:fs')
const { join } = process.getBuiltinModule('node:path')

/**
 * What is known of the code that DSH is running.
 * @typedef {object} Running
 * @property {Module[]} modules
 * @property {Report} [proof] The report that was made on the very source of these modules, and whose patch blocks they have.
 * @property {{cause: import('../state.js').RestartCause, detail?: string}} [restart] Why they do not follow the last report.
 * @property {string} [asked] What the last report asked of them, so that the same is not tried twice.
 */

/**
 * The patch blocks that were in force when the guard was turned off. They go back when it is turned on, because the
 * files may by then hold another release than the one that DSH is running.
 * @type {LoadedBlock[]}
 */
const setAside = []

export const hasBlocksAside = () => setAside.length > 0

/**
 * Does whatever `report` asks of the loaded modules, and says how they stand afterwards.
 * @param {Report} report
 * @param {Module[]} modules
 * @param {Running} before
 * @param {Identify} identify
 * @returns {Promise<Running>}
 */
export async function followReport(report, modules, before, identify) {
  const known = areSameModules(modules, before.modules) ? before : { modules }
  if (report.state === 'held') return turnOff(known)
  for (const loaded of setAside.splice(0)) loaded.putBack?.()
  if (report.state === 'ok' || report.state === 'applied') return turnOn(report, known, identify)

  // The files give nothing to load, so the modules keep what they have.
  const isRunningUnsupported = report.state === 'unsupported' && areKnownToFollow(report, modules)
  return { modules, proof: isRunningUnsupported ? report : known.proof }
}

/** @type {(known: Running) => Running} */
function turnOff(known) {
  const inForce = allLoadedBlocks()
  for (const loaded of inForce) loaded.remove()
  setAside.push(...inForce)
  return inForce.every(({ putBack }) => putBack) ? known : { modules: known.modules }
}

/** @type {(report: Report, known: Running, identify: Identify) => Promise<Running>} */
async function turnOn(report, known, identify) {
  const { modules, proof } = known
  if (modules.length === 0) return { modules }

  const asked = JSON.stringify([report.sources, report.blocks?.map(({ id }) => id)])
  if (asked === known.asked) return { ...known, proof: known.restart ? proof : report }
  // This is the warm boot, which needs no inspector.
  const isOtherThanProven = proof && JSON.stringify(proof.sources) !== JSON.stringify(report.sources)
  if (!isOtherThanProven && areKnownToFollow(report, modules)) return { modules, proof: report, asked }

  try {
    const { activate } = await import('./activate.js')
    const outcome = await activate(modules, report, identify)
    return outcome === 'active' ? { modules, proof: report, asked } : { modules, proof, restart: { cause: outcome }, asked }
  } catch (error) {
    return { modules, proof, restart: refusal(error) }
  }
}

/** @type {(error: unknown) => NonNullable<Running['restart']>} */
export const refusal = (error) => ({ cause: 'refused', detail: error instanceof Error ? error.message : String(error) })

/**
 * Whether the modules have the report's patch blocks, and its files have been on disk as they are since before this process
 * started, so that they are what it loaded. This only saves asking the inspector: a time that is ahead of the clock means asking it.
 * @param {Report} report
 * @param {Module[]} modules
 */
function areKnownToFollow({ root = '', blocks = [], fixes = [] }, modules) {
  if (!newestInstances(modules).every((module) => hasRightBlock(module, blocks))) return false
  // Moving a folder into place changes only the folder's own time.
  const paths = new Set(['.', 'package.json', ...fixes.map(({ file }) => file)])
  try {
    // Unlike the time of modification, the time of change is not carried over from pnpm's store.
    return [...paths].every((path) => (statSync(join(root, path), { throwIfNoEntry: false })?.ctimeMs ?? 0) < performance.timeOrigin)
  } catch {
    return false
  }
}
