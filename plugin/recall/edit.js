// Builds the message that an edit sends. DSH's own `prompt` cannot put a recall and a message on disk together, or take an attachment
// that is already stored. `agent.followup()` can, but checks nothing, so the checks of `prompt` are made here.
import { nextModel } from './compat.js'
import { checkUploads, saveImages } from './images.js'
import { checkMentions } from './mentions.js'
import { Refusal } from './refusal.js'
import { asCommand, wouldRun } from './text.js'

/**
 * @import { Agent, Context } from '../compat.js'
 * @import { ContentBlock, Part, Request } from './protocol.js'
 */

/**
 * Returns the edited message without its id, once its new images are stored.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {{content: ContentBlock[]}} original
 * @param {Request} request
 */
export async function editedMessage(ctx, agent, original, { requestId, text, attachments, timeZone }) {
  // DSH would take the message and then drop it.
  if (ctx.get('workspaceRegistry')?.archivedSessionIds?.includes(agent.session.id)) throw new Refusal({ code: 'archived' })

  const trimmed = text.trim()
  checkNotCommand(ctx, agent, trimmed)
  // The dialog cannot show a kind of block that a later DSH adds, so it stays as it is.
  const unknownBlocks = original.content.filter(({ type, attachment }) => type !== 'text' && !attachment)
  if (!trimmed && attachments.length + unknownBlocks.length === 0) throw new Refusal({ code: 'empty' })

  const parts = attachments.map((part, index) => resolvePart(ctx, agent, original, part, index))
  await checkMentions(ctx, agent, trimmed)
  await checkModel(ctx, agent, parts)
  return {
    role: 'user',
    // The composer's order.
    content: [...await saveImages(ctx.get('attachments'), parts), ...unknownBlocks, ...trimmed ? [{ type: 'text', text: trimmed }] : []],
    source: { kind: 'user', rpcId: requestId, ...(timeZone && { clientTimeZone: canonicalZone(timeZone) }) },
  }
}

/**
 * The page checks this too, and knows more names, but only through parts of DSH that may change.
 * @type {(ctx: Context, agent: Agent, text: string) => void}
 */
function checkNotCommand(ctx, agent, text) {
  const { name, hasWords } = asCommand(text)
  const command = name && ctx.get('commands')?.list(agent).find((/** @type {{name: string}} */ it) => it.name === name)
  if (wouldRun(command, hasWords)) throw new Refusal({ code: 'command', name })
}

/**
 * DSH fails a turn whose zone is not spelled as its own runtime spells it, and browsers differ from that.
 * @param {string} timeZone
 */
function canonicalZone(timeZone) {
  try {
    const canonical = new Intl.DateTimeFormat('en-US', { timeZone }).resolvedOptions().timeZone
    if (canonical === 'UTC' || canonical.includes('/')) return canonical
  } catch {
    // It is worded below.
  }
  throw new Error(`\`timeZone\` must be UTC or a name such as Asia/Shanghai, and not ${timeZone}`)
}

/**
 * Lets the dialog refuse an image when it is added.
 * @type {(ctx: Context, agent: Agent, request: Request) => Promise<object>}
 */
export async function checkImages(ctx, agent, { attachments }) {
  await checkUploads(ctx.get('attachments'), attachments)
  await checkModel(ctx, agent, attachments)
  return {}
}

/**
 * Gives DSH's own record of a part that is stored, either with the original or by an upload. A new image is returned as it is.
 * @type {(ctx: Context, agent: Agent, original: {content: ContentBlock[]}, part: Part, index: number) => Part}
 */
function resolvePart(ctx, agent, { content }, part, index) {
  if (part.data !== undefined) return part
  // DSH stores equal bytes once, so one id can stand under two names.
  const isKept = (/** @type {ContentBlock} */ { attachment }) =>
    attachment && attachment.attachmentId === part.attachment?.attachmentId && attachment.name === part.attachment.name
  const uploaded = part.receiptId && ctx.get('fileUploads')?.resolve(agent, part.receiptId)
  const block = uploaded ? { type: 'file', attachment: uploaded } : content.find(isKept)
  if (!block) throw new Refusal({ code: 'notStored', index, name: part.attachment?.name ?? part.name ?? '' })
  return block
}

/** @type {(ctx: Context, agent: Agent, parts: Part[]) => Promise<void>} */
async function checkModel(ctx, agent, parts) {
  const selection = await nextModel(ctx, agent)
  // DSH takes a prompt for which no model is selected yet, since a plugin may pick one for each turn.
  if (!selection?.model) return
  const { provider, model } = selection
  const { inputModalities } = await ctx.get('llm').resolveModelInfo(provider, model).catch((/** @type {Error} */ error) => {
    throw new Refusal({ code: 'noModel', reason: error.message })
  })
  // A model that does not list its inputs may be sent anything.
  const lacksVision = inputModalities?.includes('image') === false
  if (lacksVision && parts.some(({ type }) => type === 'image')) throw new Refusal({ code: 'noVision', model })
}
