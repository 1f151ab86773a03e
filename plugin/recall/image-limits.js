// The limits on all images of a message together. The web client shares them, to refuse an image as soon as it is added.

/** @typedef {{maxImageBytes: number, maxImagesPerMessage: number, maxMessageImageBytes: number}} ImageLimits DSH's, under its own names. */

/**
 * @param {number[]} sizes The bytes of each image of the message.
 * @param {ImageLimits} limits
 * @returns {import('./refusal.js').Refused | undefined}
 */
export function totalRefusal(sizes, { maxImagesPerMessage, maxMessageImageBytes }) {
  if (sizes.length > maxImagesPerMessage) return { code: 'tooManyImages', limit: maxImagesPerMessage }
  if (sizes.reduce((sum, bytes) => sum + bytes, 0) > maxMessageImageBytes) return { code: 'imagesTooLarge', limit: maxMessageImageBytes }
}
