// Builds the message that an edit sends. `agent.followup()` checks nothing, so the host's checks on a prompt are made here.
import { nextModel } from '../compat.js'
import { Refusal } from './refusal.js'
import { textOf } from './text.js'

/**
 * @import { Context, Session } from '../compat.js'
 * @typedef {{type: string, text?: string, attachment?: any}} Block
 * @typedef {{data: string, mediaType: string, name?: string}} Upload
 * @typedef {{text: string, keep: string[], uploads: Upload[]}} Draft
 */

/**
 * @param {Context} ctx
 * @param {Session} session
 * @param {{content: Block[], source: {clientTimeZone?: string}}} original
 * @param {Draft} draft
 */
export async function editedMessage(ctx, session, original, { text, keep, uploads }) {
  // DSH would take the message and then drop it.
  if (ctx.get('workspaceRegistry').archivedSessionIds?.includes(session.id)) throw new Refusal('archived')

  const blocks = withText(keepImages(original.content, keep), text)
  if (blocks.length + uploads.length === 0) throw new Refusal('empty')

  await checkModel(ctx, session, keep.length + uploads.length > 0)
  const added = await saveImages(ctx.get('attachments'), blocks.filter((block) => block.type === 'image'), uploads)

  const { clientTimeZone } = original.source
  return {
    id: crypto.randomUUID(),
    role: 'user',
    content: blocks.toSpliced(blocks.findLastIndex((block) => block.type === 'image') + 1, 0, ...added),
    source: { kind: 'user', rpcId: crypto.randomUUID(), ...(clientTimeZone && { clientTimeZone }) },
  }
}

/**
 * Text that was left alone keeps its blocks, so that captions stay by their images. Other text stands where the first was.
 * @type {(blocks: Block[], text: string) => Block[]}
 */
function withText(blocks, text) {
  const others = blocks.filter((block) => block.type !== 'text')
  if (!text.trim()) return others
  if (text === textOf(blocks)) return blocks
  const at = blocks.findIndex((block) => block.type === 'text')
  return others.toSpliced(at < 0 ? others.length : at, 0, { type: 'text', text })
}

/**
 * Drops the images that `keep` does not name. An image that was attached twice must be named twice to stay twice.
 * @param {Block[]} content
 * @param {string[]} keep
 */
function keepImages(content, keep) {
  const wanted = [...keep]
  const blocks = content.filter((block) => {
    if (block.type !== 'image') return true
    const at = wanted.indexOf(block.attachment.attachmentId)
    return at >= 0 && wanted.splice(at, 1)
  })
  if (wanted.length) throw new Error('`keep` names an image that the message does not hold')
  return blocks
}

/** @type {(ctx: Context, session: Session, hasImages: boolean) => Promise<void>} */
async function checkModel(ctx, session, hasImages) {
  const { provider, model } = await nextModel(ctx, session)
  const { inputModalities } = await ctx.get('llm').resolveModelInfo(provider, model).catch((/** @type {Error} */ error) => {
    throw new Refusal('noModel', error.message)
  })
  if (hasImages && inputModalities?.includes('image') === false) throw new Refusal('noVision', model)
}

/** @type {(attachments: any, kept: Block[], uploads: Upload[]) => Promise<Block[]>} */
async function saveImages(attachments, kept, uploads) {
  const images = uploads.map(({ data, mediaType, name }) => ({ data: Buffer.from(data, 'base64'), mediaType, ...(name && { name }) }))
  // The service sees only the new images, but its limits are for the whole message.
  const sizes = [...kept.map((block) => block.attachment.bytes), ...images.map((image) => image.data.length)]
  const { maxImagesPerMessage, maxMessageImageBytes } = attachments.imageLimits
  if (sizes.length > maxImagesPerMessage) throw new Refusal('tooManyImages', maxImagesPerMessage)
  if (sizes.reduce((sum, size) => sum + size, 0) > maxMessageImageBytes) {
    throw new Refusal('imagesTooLarge', Number((maxMessageImageBytes / 2 ** 20).toFixed(1)))
  }
  const saved = await attachments.saveImages(images).catch((/** @type {Error} */ error) => {
    throw new Refusal('badImage', error.message)
  })
  return saved.map((/** @type {object} */ attachment) => ({ type: 'image', attachment }))
}
