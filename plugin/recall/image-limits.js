// The checks of a message's images that need no decoding. The web client shares them, to refuse an image as soon as it is added.

/**
 * @import { Refused } from './refusal.js'
 * @typedef {{maxImageBytes: number, maxImagesPerMessage: number, maxMessageImageBytes: number}} ImageLimits DSH's, under its own names.
 */

/** @type {(bytes: number, limits: ImageLimits) => Refused | undefined} */
export const sizeRefusal = (bytes, { maxImageBytes }) => (bytes > maxImageBytes ? { code: 'imageTooLarge', limit: maxImageBytes } : undefined)

/**
 * @param {number[]} sizes The bytes of each image of the message.
 * @param {ImageLimits} limits
 * @returns {Refused | undefined}
 */
export function totalRefusal(sizes, { maxImagesPerMessage, maxMessageImageBytes }) {
  if (sizes.length > maxImagesPerMessage) return { code: 'tooManyImages', limit: maxImagesPerMessage }
  if (sizes.reduce((sum, bytes) => sum + bytes, 0) > maxMessageImageBytes) return { code: 'imagesTooLarge', limit: maxMessageImageBytes }
}
