import assert from 'node:assert/strict'
import { test } from 'node:test'
import { loopDetector, stopOnlyLoops } from '../loops.js'

/** A passage of this length that is no repetition of a shorter one. */
const passageOf = (length) => `#${Array.from({ length }, (_, at) => at).join()}`.slice(0, length)

/** How many characters of `text` go by, in deltas of `size`, before a loop is noticed. */
function noticedAt(text, size) {
  const detect = loopDetector()
  for (let at = 0; at < text.length; at += size) {
    if (detect(text.slice(at, at + size)) !== undefined) return at + size
  }
}

test('a loop is noticed soon after 3,000 characters and six copies, and no sooner', () => {
  const opening = passageOf(20_000).replace('#', '')
  for (const length of [1, 4, 80, 499, 777, 1500]) {
    const needed = Math.max(3000, 6 * length)
    const loop = passageOf(length).repeat(30_000 / length)
    const noticed = noticedAt(opening + loop, 7) - opening.length
    assert.ok(noticed >= needed - 7 && noticed < needed + 260, `a passage of ${length} was noticed after ${noticed}`)
    assert.equal(noticedAt(`${opening}!${loop.slice(0, needed - 1)}!${opening}`, 7), undefined)
  }
})

test('a longer passage is noticed when each copy is one delta', () => {
  assert.equal(noticedAt(passageOf(2000).repeat(40), 2000), 30 * 2000)
})

test('a loop is reported to Subscriptions and closes the stream, and a guard that is turned off stays off', async () => {
  const seen = []
  async function* looping() {
    try {
      for (;;) yield { type: 'text-delta', index: 0, text: 'again ' }
    } finally {
      seen.push('closed')
    }
  }
  const guard = stopOnlyLoops(() => 'upstream')
  const chunks = await Array.fromAsync(guard(looping(), { onRunaway: () => seen.push('reported') }))
  assert.deepEqual([chunks.at(-1).reason.kind, seen], ['max-tokens', ['reported', 'closed']])
  assert.equal(guard(looping(), { enabled: false }), 'upstream')
})
