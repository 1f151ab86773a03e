// The recall row: one endpoint through which the web client recalls, edits and restores turns.
import { serve } from '../compat.js'

/** @param {import('../compat.js').Context} ctx */
export function apply(ctx) {
  // Loaded on first use, to stay out of DSH's boot.
  serve(ctx, 'recall', async (request) => (await import('./actions.js')).answer(ctx, request))
}
