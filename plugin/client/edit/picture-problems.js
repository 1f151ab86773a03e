// Finds what DSH would refuse among a draft's images as soon as they are added. A problem goes with its image.
import { useEffect, useRef, useState } from 'react'
import { imageRefusal } from '../../recall/image-limits.js'
import { uploadOf } from './saving.js'

/**
 * @import { Preview } from '../../recall/protocol.js'
 * @import { Picture } from './drafts.js'
 * @import { Problem } from '../recall/problems.js'
 */

/** @param {Picture} picture */
const measure = ({ name, file, attachment }) => (file ? { name, bytes: file.size, mediaType: file.type } : { name, bytes: attachment?.bytes ?? 0 })

/**
 * A hook.
 * @param {import('../recall/service.js').Recall} recall
 * @param {string} sessionId
 * @param {Picture[]} pictures
 * @param {Preview | undefined} preview
 */
export function usePictureProblems({ ask }, sessionId, pictures, preview) {
  const [refusals, setRefusals] = useState(/** @type {Record<string, Problem | undefined>} */ ({}))
  const limits = preview?.imageLimits

  /** @type {(picture: Picture) => Problem | undefined} */
  function problemOf(picture) {
    const { key, name, file } = picture
    if (file === null) return { code: 'imageNotKept', name }
    if (!file) return undefined
    return refusals[key] ?? (limits && imageRefusal([measure(picture)], limits))
  }

  /** @type {(picture: Picture, refusal: Problem) => void} */
  const noteRefusal = ({ key }, refusal) => setRefusals((known) => ({ ...known, [key]: refusal }))

  const ofTheWhole = limits && imageRefusal(pictures.map(measure), limits)

  // Only DSH can tell whether a file really is an image, and whether the model takes it.
  // One file is sent at a time, to leave the browser its connections.
  const checked = useRef(new Set())
  const queue = useRef(Promise.resolve())
  useEffect(() => {
    if (!limits || ofTheWhole) return
    for (const picture of pictures) {
      const { key, file } = picture
      if (!file || checked.current.has(key)) continue
      checked.current.add(key)
      queue.current = queue.current.then(async () => {
        const upload = await uploadOf(file).catch(() => undefined)
        if (!upload) return noteRefusal(picture, { code: 'unreadableImage', name: file.name })
        // If the check itself fails, the save makes it again.
        const { problem } = await ask({ action: 'checkImages', sessionId, uploads: [upload] })
        if (problem && (problem.index !== undefined || problem.code === 'noVision')) noteRefusal(picture, problem)
      })
    }
  }, [pictures, limits])

  return {
    /** @type {Problem | undefined} */
    first: pictures.map(problemOf).find(Boolean) ?? ofTheWhole,
    /** @param {Picture} picture */
    has: (picture) => problemOf(picture) !== undefined,
    /** Notes the host's refusal of a picture. */
    noteRefusal,
  }
}
