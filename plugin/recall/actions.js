// The recall endpoint's table of actions.
import { openAgent } from '../compat.js'
import { missingFeatures } from '../features.js'
import { branchBefore, openCopy } from './copy.js'
import { draftFacts, findDrafted } from './drafts.js'
import { checkImages } from './edit.js'
import { edit, outcome, recall } from './perform.js'
import { SESSION_FORMAT } from './placeholder.js'
import { preview } from './plan.js'
import { checkFields } from './protocol.js'
import { Refusal } from './refusal.js'

/**
 * @import { Agent, Context } from '../compat.js'
 * @import { Request } from './protocol.js'
 */

/**
 * @typedef {object} Action
 * @property {(keyof Request)[]} takes
 * @property {string[]} needs Features of ../features.js.
 * @property {(ctx: Context, agent: Agent, request: Request) => Promise<object>} [run] It is given the agent of the request's session.
 */

/** @type {Record<string, Action>} */
const ACTIONS = {
  // The web client shows its buttons only while this row answers.
  ping: { takes: [], needs: ['recall'] },
  preview: { takes: ['sessionId', 'seq'], needs: ['recall'], run: preview },
  checkImages: { takes: ['sessionId', 'attachments'], needs: ['recall', 'recall-edit'], run: checkImages },
  recall: { takes: ['sessionId', 'seq', 'revision', 'requestId', 'keepRunning'], needs: ['recall'], run: recall },
  edit: { takes: ['sessionId', 'seq', 'revision', 'requestId', 'keepRunning', 'text', 'attachments', 'timeZone'], needs: ['recall', 'recall-edit'], run: edit },
  outcome: { takes: ['sessionId', 'requestId', 'withdraw'], needs: ['recall'], run: outcome },
  draftFacts: { takes: ['sessionId', 'messageIds'], needs: ['recall'], run: draftFacts },
  findDrafted: { takes: ['sessionId', 'seqs'], needs: ['recall'], run: findDrafted },
  openCopy: { takes: ['sessionId', 'seq', 'requestId', 'title'], needs: ['recall-open-copy'], run: openCopy },
  branchBefore: { takes: ['sessionId', 'seq', 'requestId', 'title'], needs: ['recall-open-copy'], run: branchBefore },
}

/**
 * Gives the action's result or `{refused}`, and throws for a malformed request.
 * @param {Context} ctx
 * @param {any} request
 */
export async function answer(ctx, request) {
  const names = Object.keys(ACTIONS)
  if (!names.includes(request?.action)) throw new Error(`\`action\` must be one of ${names.join(', ')}`)
  const { takes, needs, run } = ACTIONS[request.action]
  checkFields(request, takes)

  const missing = missingFeatures(ctx).filter(({ feature, half }) => half === 'host' && needs.includes(feature))
  if (missing.length > 0) return { refused: { code: 'unsupported', missing: missing.map(({ need }) => need) } }
  if (!run) return {}

  const agent = await openAgent(ctx, request.sessionId)
  const { version } = agent.session.header
  if (version !== SESSION_FORMAT) return { refused: { code: 'format', version } }
  try {
    return await run(ctx, agent, request)
  } catch (error) {
    if (error instanceof Refusal) return { refused: error.refused }
    throw error
  }
}
