// Builds the message that an edit sends. `agent.followup()` checks nothing, so the composer's and DSH's checks on a prompt are made here.
import { nextModel } from './compat.js'
import { checkUploads, saveImages } from './images.js'
import { checkMentions, withMentions } from './mentions.js'
import { Refusal } from './refusal.js'
import { textOf } from './text.js'

/**
 * @import { Agent, Context } from '../compat.js'
 * @import { ContentBlock, Request } from './protocol.js'
 */

/**
 * The message that is edited, as the chat shows it.
 * @typedef {{content: ContentBlock[], source: {clientTimeZone?: string}, mentions: import('./mentions.js').Mention[]}} Original
 */

/** @param {ContentBlock} block */
const isImage = ({ type }) => type === 'image'

/** @param {ContentBlock} block */
const isText = ({ type }) => type === 'text'

/**
 * Returns the edited message without its id, once its new images are stored.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {Original} original
 * @param {Request} request
 */
export async function editedMessage(ctx, agent, original, { text, keep, uploads }) {
  // DSH would take the message and then drop it.
  if (ctx.get('workspaceRegistry')?.archivedSessionIds?.includes(agent.session.id)) throw new Refusal({ code: 'archived' })

  const trimmed = text.trim()
  checkNotCommand(ctx, agent, trimmed)
  const content = withMentions(withText(keepImages(original.content, keep), trimmed), original.mentions)
  if (content.length + uploads.length === 0) throw new Refusal({ code: 'empty' })
  await checkMentions(ctx, agent, content)

  await checkModel(ctx, agent, keep.length + uploads.length > 0)
  const added = await saveImages(ctx.get('attachments'), uploads, content.filter(isImage))

  const { clientTimeZone } = original.source
  return {
    role: 'user',
    content: content.toSpliced(content.findLastIndex(isImage) + 1, 0, ...added),
    source: { kind: 'user', rpcId: crypto.randomUUID(), ...(clientTimeZone && { clientTimeZone }) },
  }
}

/**
 * Lets the dialog refuse a file when it is added.
 * @type {(ctx: Context, agent: Agent, request: Request) => Promise<object>}
 */
export async function checkImages(ctx, agent, { uploads }) {
  await checkUploads(ctx.get('attachments'), uploads)
  await checkModel(ctx, agent, uploads.length > 0)
  return {}
}

/**
 * A command is not a message, and may fail or do anything at all, so it cannot take the place of recalled turns.
 * @type {(ctx: Context, agent: Agent, text: string) => void}
 */
function checkNotCommand(ctx, agent, text) {
  if (!text.startsWith('/')) return
  const [name, ...words] = text.slice(1).split(/\s/)
  /** @type {{name: string, input?: object}[]} */
  const commands = ctx.get('commands')?.list(agent) ?? []
  const command = commands.find((candidate) => candidate.name === name)
  // The composer sends the line as text if words follow a command that takes none.
  const wouldRun = command && (words.length === 0 || command.input !== undefined)
  if (wouldRun) throw new Refusal({ code: 'command', name })
}

/**
 * Several text blocks that were left alone stay as they are, so that captions stay by their images. Other text stands where the first was.
 * @type {(content: ContentBlock[], text: string) => ContentBlock[]}
 */
function withText(content, text) {
  const others = content.filter((block) => !isText(block))
  if (!text) return others
  const hasCaptions = content.length - others.length > 1
  if (hasCaptions && text === textOf(content).trim()) return content
  const first = content.findIndex(isText)
  return others.toSpliced(first < 0 ? others.length : first, 0, { type: 'text', text })
}

/**
 * Drops the images that `keep` does not name. An image that was attached twice must be named twice to stay twice.
 * @type {(content: ContentBlock[], keep: string[]) => ContentBlock[]}
 */
function keepImages(content, keep) {
  const wanted = [...keep]
  const kept = content.filter((block) => {
    if (!isImage(block)) return true
    const at = wanted.indexOf(block.attachment.attachmentId)
    if (at >= 0) wanted.splice(at, 1)
    return at >= 0
  })
  if (wanted.length > 0) throw new Error('`keep` names an image that the message does not have')
  return kept
}

/** @type {(ctx: Context, agent: Agent, hasImages: boolean) => Promise<void>} */
async function checkModel(ctx, agent, hasImages) {
  const selection = await nextModel(ctx, agent)
  // DSH takes a prompt for which no model is selected yet, since a plugin may pick one for each turn.
  if (!selection?.model) return
  const { provider, model } = selection
  const { inputModalities } = await ctx.get('llm').resolveModelInfo(provider, model).catch((/** @type {Error} */ error) => {
    throw new Refusal({ code: 'noModel', reason: error.message })
  })
  // A model that does not list its inputs may be sent anything.
  const lacksVision = inputModalities?.includes('image') === false
  if (hasImages && lacksVision) throw new Refusal({ code: 'noVision', model })
}
