// Reads a reply that opens with `<think>` as reasoning up to `</think>`. Anywhere else, those tags are text.

const OPENING_TAG = '<think>'
const CLOSING_TAG = '</think>'

/** More white space than this opens no thought. It may be a loop, which the runaway guard must get to see. */
const MAX_LEADING_SPACE = 1000

/** @typedef {{reasoning: string, answer: string}} Parted */

/**
 * The length of the longest end of `text` that the closing tag begins with.
 * @param {string} text
 */
function partialClosingTagLength(text) {
  const end = text.slice(1 - CLOSING_TAG.length)
  const start = end.lastIndexOf('<')
  return start >= 0 && CLOSING_TAG.startsWith(end.slice(start)) ? end.length - start : 0
}

/** Parts the content of one reply. It keeps text back only while that text could be the start of a tag. */
export class ThinkTags {
  /** @type {'start' | 'thought' | 'answer'} */
  place = 'start'
  wasOpened = false
  keptBack = ''
  /** All that has come since the opening tag, for as long as that is open. */
  thought = ''

  /**
   * @param {string} content The next piece of the reply.
   * @returns {Parted}
   */
  read(content) {
    let text = this.keptBack + content
    this.keptBack = ''

    if (this.place === 'start') {
      const opening = text.trimStart()
      if (opening.startsWith(OPENING_TAG)) {
        this.place = 'thought'
        this.wasOpened = true
        text = opening.slice(OPENING_TAG.length)
      } else if (OPENING_TAG.startsWith(opening) && text.length <= MAX_LEADING_SPACE) {
        this.keptBack = text
        return { reasoning: '', answer: '' }
      } else {
        this.place = 'answer'
      }
    }
    if (this.place === 'answer') return { reasoning: '', answer: text }

    const closing = text.indexOf(CLOSING_TAG)
    if (closing >= 0) {
      this.place = 'answer'
      return { reasoning: text.slice(0, closing), answer: text.slice(closing + CLOSING_TAG.length) }
    }
    const certain = text.length - partialClosingTagLength(text)
    this.keptBack = text.slice(certain)
    this.thought += text.slice(0, certain)
    return { reasoning: text.slice(0, certain), answer: '' }
  }

  /**
   * Gives up what was kept back, because something other than content has come. A tag can no longer open the reply.
   * @param {boolean} isFinished The reply has ended well, and without a call. If the tag is still open, the model forgot
   *   to close it, and its answer is somewhere in the thought. So all of that is given again as the answer.
   * @returns {Parted}
   */
  flush(isFinished) {
    const text = this.keptBack
    this.keptBack = ''
    const wasThinking = this.place === 'thought'
    if (isFinished || !wasThinking) this.place = 'answer'
    if (!wasThinking) return { reasoning: '', answer: text }
    this.thought += text
    return { reasoning: text, answer: isFinished ? this.thought : '' }
  }
}
