// Turns a draft into what the composer would send for it.
import { asCommand, wouldRun } from '../../recall/text.js'
import { readFile } from './draft-files.js'
import { withMentions } from './mentions.js'

/**
 * @import { Context } from '../../compat.js'
 * @import { Part } from '../../recall/protocol.js'
 * @import { Problem } from '../recall/service.js'
 * @import { Draft, Item } from './drafts.js'
 *
 * @typedef {object} Sending
 * @property {import('../../recall/mentions.js').Wording} original
 * @property {AbortSignal} signal
 * @property {import('../recall/task.js').Task['showUpload']} onUpload
 */

/**
 * The fields of an edit's request, once its new files are uploaded, or why there can be none.
 * @param {Context} ctx
 * @param {string} sessionId
 * @param {Draft} draft
 * @param {Sending} sending
 * @returns {Promise<{fields?: object, problem?: Problem}>}
 */
export async function promptOf(ctx, sessionId, draft, { original, signal, onUpload }) {
  try {
    const command = await commandIn(ctx, sessionId, draft.text, signal)
    // A command is not a message, and may fail or do anything at all, so it cannot take the place of recalled turns.
    if (command) return { problem: { code: 'command', name: command } }

    const attachments = []
    for (const [index, item] of draft.items.entries()) {
      const part = await partOf(ctx, sessionId, item, signal, onUpload)
      if (!part) return { problem: { code: 'unreadable', index, name: item.name } }
      attachments.push(part)
    }
    return { fields: { text: withMentions(draft, original), attachments, timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone } }
  } catch (error) {
    return { problem: { code: 'saveFailed', reason: /** @type {Error} */ (error).message } }
  }
}

/**
 * The command that the composer would run for `text`, as it is typed. Only the page knows some, and the Chinese names of all.
 * @type {(ctx: Context, sessionId: string, text: string, signal: AbortSignal) => Promise<string | undefined>}
 */
async function commandIn(ctx, sessionId, text, signal) {
  const { name, hasWords } = asCommand(text)
  const commands = ctx.get('commandUi')
  if (!name || !commands) return undefined
  if (commands.live.contributions.get(name)?.available({ sessionId })) return hasWords ? undefined : name
  // A tab that has missed updates would go by the list that it has.
  await commands.directory.refresh(sessionId)
  await commands.directory.ensureReady(sessionId, signal)
  return wouldRun(commands.directory.resolve(sessionId, name), hasWords) ? name : undefined
}

/**
 * Gives nothing for a file that the page no longer has.
 * @type {(ctx: Context, sessionId: string, item: Item, signal?: AbortSignal, onUpload?: Sending['onUpload']) => Promise<Part | undefined>}
 */
export async function partOf(ctx, sessionId, { key, type, name, attachment }, signal, onUpload) {
  if (attachment) return { type, attachment }
  const file = await readFile(key)
  if (!file) return undefined
  if (type === 'image') {
    const data = await base64Of(file)
    return data === undefined ? undefined : { type, mediaType: file.type, data, name: name || undefined }
  }
  const onProgress = (/** @type {{loaded: number}} */ { loaded }) => onUpload?.({ name, percent: Math.floor(100 * loaded / (file.size || 1)) })
  const upload = await ctx.get('fileUpload').upload(sessionId, file, name || undefined, signal, onProgress)
  onUpload?.(undefined)
  if (!upload.ok) throw new Error(`${name}: ${upload.error.message}`)
  return { type, name, receiptId: upload.value.receiptId }
}

/** @type {(file: File) => Promise<string | undefined>} */
const base64Of = (file) => new Promise((resolve) => {
  const reader = new FileReader()
  reader.onloadend = () => resolve(reader.error ? undefined : String(reader.result).replace(/^[^,]*,?/, ''))
  reader.readAsDataURL(file)
})
