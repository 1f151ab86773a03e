// The guard is silent about a DSH that lacks nothing. This plugin runs the guard's check too, and says when it is over.
// It prints to stderr, because DSH's web API and its login differ between the releases that the canary must try.
import { checkFeatures, missingFeatures } from '../dsh-channel-guard/plugin/features.js'
import { ownDsh, supplyPackagesFor } from '../dsh-channel-guard/plugin/host/dsh-packages.js'

/** @param {import('../../../plugin/compat.js').Context} ctx */
export function apply(ctx) {
  const print = (/** @type {string} */ moment) => console.error(`canary ${moment} ${JSON.stringify(missingFeatures(ctx))}`)
  Promise.all([checkFeatures(ctx, 'guard'), checkFeatures(ctx, 'recall')]).then(() => print('boot'))
  // The conformance check needs DSH's packages on disk, as a proof in Node does.
  supplyPackagesFor({ cause: 'prover' }).then(() => console.error(`canary packages ${ownDsh().DSH_CHANNEL_GUARD_DSH}`))
  // The check of the first agent is over once the listeners of this event and their promises have run.
  ctx.on('agent/created', () => void setImmediate(print, 'agent'), { global: true })
}
