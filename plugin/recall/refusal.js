/**
 * @typedef {'busy' | 'queued' | 'changed' | 'recalled' | 'compacted' | 'first' | 'format' | 'unsupported' | 'archived' | 'empty' | 'notSaved'
 *   | 'command' | 'badReference' | 'tooManyMentions' | 'noModel' | 'noVision' | 'tooManyImages' | 'imagesTooLarge' | 'notStored' | 'imageTooLarge' | 'imageTooWide'
 *   | 'imageTooManyPixels' | 'imageMismatch' | 'badImage'} RefusalCode
 */

/**
 * A refusal as the web client gets it. docs/plugin.md lists the values that come with each code.
 * @typedef {{code: RefusalCode, [value: string]: any}} Refused
 */

/** A sound request that cannot be met. It is thrown before anything is written, and the web client words it by its code. */
export class Refusal extends Error {
  /** @param {Refused} refused */
  constructor(refused) {
    super(refused.code)
    this.refused = refused
  }
}
