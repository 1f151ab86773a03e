// Checks and stores the images that an edit adds.
import { imageRefusal } from './image-limits.js'
import { Refusal } from './refusal.js'

/**
 * @import { ContentBlock, Upload } from './protocol.js'
 * @typedef {{data: Buffer, mediaType: string, name?: string}} Image
 */

/**
 * DSH's codes for what is wrong with an image that it has tried to decode, with our code and the limit that was passed.
 * @type {Record<string, {code: import('./refusal.js').RefusalCode, limit?: string} | undefined>}
 */
const DECODING_REFUSALS = {
  IMAGE_DIMENSION_TOO_LARGE: { code: 'imageTooWide', limit: 'maxImageDimension' },
  IMAGE_TOO_MANY_PIXELS: { code: 'imageTooManyPixels', limit: 'maxImagePixels' },
  IMAGE_TOO_LARGE: { code: 'imageTooLarge', limit: 'maxImageBytes' },
  IMAGE_TYPE_MISMATCH: { code: 'imageMismatch' },
  INVALID_IMAGE: { code: 'badImage' },
}

/**
 * Stores the uploads, and returns a content block for each.
 * @param {any} attachments DSH's service.
 * @param {Upload[]} uploads
 * @param {ContentBlock[]} kept The message's other images. DSH sees only the new ones, but its limits are for the whole message.
 * @returns {Promise<ContentBlock[]>}
 */
export async function saveImages(attachments, uploads, kept) {
  const images = withinLimits(attachments, uploads, kept)
  try {
    const saved = await attachments.saveImages(images)
    return saved.map((/** @type {object} */ attachment) => ({ type: 'image', attachment }))
  } catch (error) {
    // DSH does not say which image it refused. If each is fine alone, the fault is its storage's.
    await decodeEach(attachments, images)
    throw error
  }
}

/**
 * Refuses what `saveImages` would refuse, and stores nothing.
 * @type {(attachments: any, uploads: Upload[]) => Promise<void>}
 */
export const checkUploads = (attachments, uploads) => decodeEach(attachments, withinLimits(attachments, uploads, []))

/** @type {(attachments: any, uploads: Upload[], kept: ContentBlock[]) => Image[]} */
function withinLimits({ imageLimits }, uploads, kept) {
  const images = uploads.map(({ data, mediaType, name }) => ({ data: Buffer.from(data, 'base64'), mediaType, ...(name && { name }) }))
  const refused = imageRefusal([
    ...kept.map(({ attachment }) => ({ bytes: attachment.bytes })),
    ...images.map(({ data, mediaType, name }) => ({ bytes: data.length, mediaType, name })),
  ], imageLimits)
  if (refused) throw new Refusal(refused)
  return images
}

/** @type {(attachments: any, images: Image[]) => Promise<void>} */
async function decodeEach(attachments, images) {
  for (const [index, image] of images.entries()) {
    try {
      await attachments.validateImage(image)
    } catch (/** @type {any} */ error) {
      const refusal = DECODING_REFUSALS[error.code]
      if (!refusal) throw new Error(`${image.name ?? 'An image'}: ${error.message}`, { cause: error })
      throw new Refusal({ code: refusal.code, index, name: image.name ?? '', ...(refusal.limit && { limit: attachments.imageLimits[refusal.limit] }) })
    }
  }
}
