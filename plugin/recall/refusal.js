/**
 * @typedef {'busy' | 'queued' | 'recalled' | 'compacted' | 'changed' | 'format' | 'archived' | 'empty' | 'noModel'
 *   | 'noVision' | 'tooManyImages' | 'imagesTooLarge' | 'badImage'} RefusalCode
 */

/** A sound request that cannot be met, raised before anything is written. The web client words it by its code. */
export class Refusal extends Error {
  /**
   * @param {RefusalCode} code
   * @param {string | number} [detail]
   */
  constructor(code, detail = '') {
    super(code)
    this.code = code
    this.detail = String(detail)
  }
}
