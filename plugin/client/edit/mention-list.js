// Shows which of a message's mentions an edit will send, and lets the user take one off or put it back.
import { Checkbox, ReferenceChip } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h } from 'react'
import { keptMentions } from './mentions.js'

/**
 * @import { Mention, Wording } from '../../recall/mentions.js'
 * @import { Draft } from './drafts.js'
 */

/** @param {{t: import('../recall/strings.js').Translate, draft: Draft, original: Wording, onChange: (changes: Partial<Draft>) => void}} props */
export function MentionList({ t, draft, original, onChange }) {
  /** @type {(draft: Draft, mention: Mention) => boolean} */
  const sends = (it, { written }) => keptMentions(it, original).some((kept) => kept.written === written)

  /** @param {Mention} mention */
  function toggle(mention) {
    if (sends(draft, mention)) return onChange({ removedMentions: [...draft.removedMentions, mention.written] })
    const removedMentions = draft.removedMentions.filter((written) => written !== mention.written)
    const isInText = sends({ ...draft, removedMentions }, mention)
    onChange({ removedMentions, text: isInText ? draft.text : `${draft.text.trimEnd()} @${mention.label}` })
  }

  const distinct = [...new Map(original.mentions.map((mention) => [mention.written, mention])).values()]
  return distinct.length > 0 && h('div', { className: 'dcg-mentions', role: 'group', 'aria-label': t('mentions') },
    h('span', { className: 'dcg-note' }, t('mentions')),
    distinct.map((mention) => h(Checkbox, {
      key: mention.written,
      checked: sends(draft, mention),
      onChange: () => toggle(mention),
      label: h(ReferenceChip, { appearance: 'session', label: mention.label }),
    })))
}
