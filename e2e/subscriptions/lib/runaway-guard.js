// Ends a reply that seems to loop, with the faults of Subscriptions.

const EQUAL_DELTAS = 30
const COPIES = 6
const [SHORTEST, LONGEST] = [4, 80]

function endsInCopies(text) {
  for (let length = SHORTEST; length <= LONGEST && length * COPIES <= text.length; length++) {
    if (text.slice(-length * COPIES, -length) === text.slice(-length * (COPIES - 1))) return true
  }
  return false
}

export async function* withRunawayGuard(stream, options = {}) {
  let recent = ''
  let previous
  let equal = 0
  for await (const chunk of stream) {
    if (chunk.text && options.enabled !== false) {
      equal = chunk.text === previous ? equal + 1 : 1
      previous = chunk.text
      recent = (recent + chunk.text).slice(-LONGEST * COPIES)
      // FAULT: a rule of 24 dashes is enough, and the reply then ends as a success.
      if (equal >= EQUAL_DELTAS || endsInCopies(recent)) {
        options.onRunaway?.('repetition')
        yield { type: 'finish', reason: { kind: 'stop', message: 'runaway_loop_detected' } }
        return
      }
    }
    yield chunk
  }
}
