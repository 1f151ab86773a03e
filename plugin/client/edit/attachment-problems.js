// Finds what DSH would refuse among a draft's images and files as soon as they are added. A problem goes with its item.
import { useEffect, useRef, useState } from 'react'
import { totalRefusal } from '../../recall/image-limits.js'
import { readFile } from './draft-files.js'
import { partOf } from './prompt.js'

/**
 * @import { Problem, Recall } from '../recall/service.js'
 * @import { Item } from './drafts.js'
 */

/**
 * A hook.
 * @param {Recall} recall
 * @param {string} sessionId
 * @param {Item[]} items
 * @param {import('../../recall/image-limits.js').ImageLimits | undefined} limits
 */
export function useAttachmentProblems({ ctx, ask }, sessionId, items, limits) {
  const [problems, setProblems] = useState(/** @type {Record<string, Problem | undefined>} */ ({}))

  /** @type {(item: Item, problem: Problem) => void} */
  const note = ({ key, name }, problem) => setProblems((known) => ({ ...known, [key]: { ...problem, name } }))

  /** @param {Item} item */
  async function check(item) {
    if (!await readFile(item.key)) return note(item, { code: 'unreadable' })
    if (item.type !== 'image' || !limits) return
    if (item.bytes > limits.maxImageBytes) return note(item, { code: 'imageTooLarge', limit: limits.maxImageBytes })
    // Only DSH can tell whether a file really is an image, and whether the model takes it. If this check itself fails, the save makes it again.
    const { problem } = await ask({ action: 'checkImages', sessionId, attachments: [await partOf(ctx, sessionId, item)] })
    if (problem && (problem.index !== undefined || problem.code === 'noVision')) note(item, problem)
  }

  // One item is checked at a time, to leave the browser its connections.
  const checked = useRef(new Set())
  const queue = useRef(Promise.resolve())
  useEffect(() => {
    for (const item of items.filter(({ key, attachment }) => !attachment && !checked.current.has(key))) {
      // An image is checked once the limits are known, but read at once: another tab may discard the draft.
      readFile(item.key)
      if (!limits) continue
      checked.current.add(item.key)
      queue.current = queue.current.then(() => check(item))
    }
  }, [items, limits])

  const imageSizes = items.filter(({ type }) => type === 'image').map(({ bytes }) => bytes)
  return {
    /** @type {Problem | undefined} */
    first: items.map(({ key }) => problems[key]).find(Boolean) ?? (limits && totalRefusal(imageSizes, limits)),
    /** @param {Item} item */
    has: ({ key }) => problems[key] !== undefined,
    note,
  }
}
