// Checks and stores the images that an edit adds.
import { totalRefusal } from './image-limits.js'
import { Refusal } from './refusal.js'

/** @import { ContentBlock, Part } from './protocol.js' */

/**
 * DSH's codes for what is wrong with an image, with our code and the limit that was passed.
 * @type {Record<string, {code: import('./refusal.js').RefusalCode, limit?: string} | undefined>}
 */
const REFUSALS = {
  IMAGE_TOO_LARGE: { code: 'imageTooLarge', limit: 'maxImageBytes' },
  IMAGE_DIMENSION_TOO_LARGE: { code: 'imageTooWide', limit: 'maxImageDimension' },
  IMAGE_TOO_MANY_PIXELS: { code: 'imageTooManyPixels', limit: 'maxImagePixels' },
  IMAGE_TYPE_MISMATCH: { code: 'imageMismatch' },
  INVALID_IMAGE: { code: 'badImage' },
}

/**
 * Stores the new images among the parts, as DSH does for a prompt, and returns a content block for every part.
 * @param {any} store DSH's service `attachments`.
 * @param {Part[]} parts
 * @returns {Promise<ContentBlock[]>}
 */
export async function saveImages(store, parts) {
  // DSH sees only the new images, but its limits are for the whole message.
  const sizes = parts.filter(({ type }) => type === 'image').map(({ attachment, data = '' }) => attachment?.bytes ?? Buffer.byteLength(data, 'base64'))
  const refused = totalRefusal(sizes, store.imageLimits)
  if (refused) throw new Refusal(refused)

  const added = parts.filter(({ attachment }) => !attachment)
  const saved = await store.admitPromptContent(added).catch(async (/** @type {unknown} */ error) => {
    // DSH does not say which image it refused. If each is fine alone, the fault is its storage's.
    await checkUploads(store, parts)
    throw error
  })
  return parts.map((part) => (part.attachment ? part : saved[added.indexOf(part)]))
}

/**
 * Refuses the first new image among the parts that DSH would not store, and stores nothing.
 * @type {(store: any, parts: Part[]) => Promise<void>}
 */
export async function checkUploads(store, parts) {
  for (const [index, { data, mediaType, name = '' }] of parts.entries()) {
    if (data === undefined) continue
    await store.validateImage({ data: Buffer.from(data, 'base64'), mediaType }).catch((/** @type {any} */ error) => {
      const refusal = REFUSALS[error.code]
      if (!refusal) throw new Error(`${name || 'An image'}: ${error.message}`, { cause: error })
      throw new Refusal({ code: refusal.code, index, name, ...(refusal.limit && { limit: store.imageLimits[refusal.limit] }) })
    })
  }
}
