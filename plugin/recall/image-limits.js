// The checks of a message's images that need no decoding. The web client shares them, to refuse a file as soon as it is added.

/**
 * DSH's limits, under its own names.
 * @typedef {object} ImageLimits
 * @property {readonly string[]} mediaTypes
 * @property {number} maxImageBytes
 * @property {number} maxImagesPerMessage
 * @property {number} maxMessageImageBytes
 * @property {number} [maxImageDimension] Pixels on the longer side.
 * @property {number} [maxImagePixels]
 */

/**
 * @param {{name?: string, bytes: number, mediaType?: string}[]} images All the images of the message. One that is already stored has
 *   no `mediaType` here, and counts only towards the limits of the whole message.
 * @param {ImageLimits} limits
 * @returns {import('./refusal.js').Refused | undefined} Its `index` counts the new images only.
 */
export function imageRefusal(images, { mediaTypes, maxImageBytes, maxImagesPerMessage, maxMessageImageBytes }) {
  const added = images.filter(({ mediaType }) => mediaType !== undefined)
  for (const [index, { name = '', bytes, mediaType = '' }] of added.entries()) {
    if (!mediaTypes.includes(mediaType)) return { code: 'imageType', index, name, mediaTypes }
    if (bytes > maxImageBytes) return { code: 'imageTooLarge', index, name, limit: maxImageBytes }
  }
  if (images.length > maxImagesPerMessage) return { code: 'tooManyImages', limit: maxImagesPerMessage }
  const totalBytes = images.reduce((sum, { bytes }) => sum + bytes, 0)
  if (totalBytes > maxMessageImageBytes) return { code: 'imagesTooLarge', limit: maxMessageImageBytes }
}
