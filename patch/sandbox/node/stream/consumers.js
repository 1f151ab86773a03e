// node:stream/consumers.
import { Buffer } from '../buffer.js'
import { Blob } from '../web/blob.js'

/** @typedef {AsyncIterable<unknown>} Source */

/** @param {Source} source */
export async function blob(source) {
  const pieces = []
  for await (const piece of source) pieces.push(piece)
  return new Blob(pieces)
}

export const arrayBuffer = async (/** @type {Source} */ source) => (await blob(source)).arrayBuffer()
export const buffer = async (/** @type {Source} */ source) => Buffer.from(await arrayBuffer(source))
export const text = async (/** @type {Source} */ source) => (await blob(source)).text()
export const json = async (/** @type {Source} */ source) => JSON.parse(await text(source))
