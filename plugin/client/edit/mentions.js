// Carries a message's mentions of other sessions through an edit. The text shows each as `@label`, just as it shows the name of a file.

/**
 * @import { Mention, Wording } from '../../recall/mentions.js'
 * @import { Draft } from './drafts.js'
 */

/** @param {string} text */
const atSigns = (text) => [...text.matchAll(/@/g)].map(({ index }) => index)

/**
 * The mentions that a draft will send, each where it now stands, in the order of the text. Each `@label` of the draft is taken for the
 * one in the original whose surroundings are most like its own. That tells apart two sessions with one title, and a file of that name.
 * @type {(draft: Pick<Draft, 'text' | 'removedMentions'>, original: Wording) => Mention[]}
 */
export function keptMentions({ text, removedMentions }, original) {
  const pairs = atSigns(original.text).flatMap((was) => {
    const mention = original.mentions.find(({ at }) => at === was)
    const lookalike = original.mentions.find(({ label }) => original.text.startsWith(`@${label}`, was))
    if (!lookalike) return []
    // What only looks like a mention, as "@notes.txt" does like "@notes", is known by the character that follows the label.
    const shown = mention ? `@${mention.label}` : original.text.slice(was, was + lookalike.label.length + 2).trimEnd()
    const hasBecomeAddress = (/** @type {number} */ at) => /\w/.test(text.charAt(at - 1)) && !/\w/.test(original.text.charAt(was - 1))
    return atSigns(text).filter((at) => text.startsWith(shown, at) && !hasBecomeAddress(at)).map((at) => (
      { was, at, mention, end: at + shown.length, likeness: shared(original.text, was, text, at, 1) + shared(original.text, was, text, at, -1) }))
  })

  /** @type {typeof pairs} */
  const taken = []
  for (const pair of pairs.sort((a, b) => b.likeness - a.likeness)) {
    if (taken.every(({ was, at, end }) => was !== pair.was && (pair.end <= at || pair.at >= end))) taken.push(pair)
  }
  return taken
    .flatMap(({ mention, at }) => (mention && !removedMentions.includes(mention.written) ? { ...mention, at } : []))
    .sort((a, b) => a.at - b.at)
}

/**
 * How many characters two texts share, going forwards or backwards from a place in each.
 * @type {(a: string, inA: number, b: string, inB: number, step: 1 | -1) => number}
 */
function shared(a, inA, b, inB, step) {
  let count = 0
  while (a[inA + count * step] !== undefined && a[inA + count * step] === b[inB + count * step]) count++
  return count
}

/**
 * The draft's text with its mentions written in full, as the composer sends them.
 * @type {(draft: Pick<Draft, 'text' | 'removedMentions'>, original: Wording) => string}
 */
export const withMentions = (draft, original) => keptMentions(draft, original)
  .reduceRight((text, { written, label, at }) => text.slice(0, at) + written + text.slice(at + label.length + 1), draft.text)
