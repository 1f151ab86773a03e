// What it means to be worse than no guard, and the few ways in which the guard is meant to be.
import { FAULTS } from './vendor.js'

const wordsIn = (texts) => new Set(texts.join(' ').match(/word-t\d+s\d+-\d+/g))
const timesRun = ({ ran }, call) => ran.filter((each) => each === call).length
const stepNamedIn = (name) => Number(name.match(/t\d+s(\d+)/)[1])
const lastRequest = ({ requests }) => requests.at(-1) ?? {}
/** The requests for one step that the vendor did not refuse. */
const served = ({ requests }, step) => requests.filter((request) => request.step === step && !request.refusal)

/** Each rule lists its breaches in one turn, as `{step, detail}`. `bare` is that turn with no guard. */
const RULES = {
  /** With no guard a word may be inside a thought, where the user can unfold it. With ours it must be in the answer. */
  'less of an answer'(bare, ours) {
    const shown = wordsIn(ours.replies.filter((block) => block.startsWith('text: ')))
    return [...wordsIn(bare.replies).difference(shown)].map((word) => ({ step: stepNamedIn(word), detail: word }))
  },

  /** A call that is lost with no guard may run once, unless its reply failed there and never came whole here. */
  'a call runs more often'(bare, ours) {
    const failedBare = (step) => bare.ending.kind !== 'completed' && lastRequest(bare).step === step && lastRequest(bare).fault
    const mayRunOnce = (step) => !failedBare(step) || served(ours, step).some(({ fault }) => !fault)
    return [...new Set(ours.ran)]
      .map((call) => ({ step: stepNamedIn(call), detail: call }))
      .filter(({ step, detail: call }) => timesRun(ours, call) > Math.max(timesRun(bare, call), mayRunOnce(step) ? 1 : 0))
  },

  /** A refusal that the patch answers at once with another form of the request never reaches the user. */
  'a refusal'(bare, ours) {
    const { refusal, step } = lastRequest(ours)
    return refusal && !lastRequest(bare).refusal ? [{ step, detail: refusal }] : []
  },

  'a longer rest'(bare, ours) {
    const isLonger = ours.restMinutes.some((minutes, at) => minutes > bare.restMinutes[at])
    return isLonger ? [{ detail: `${ours.restMinutes} minutes against ${bare.restMinutes}` }] : []
  },
}

/** Whether the turn's last reply met a scripted fault, and the guard ended it for one of these causes of patch/js/causes.js. */
const failedFor = (ours, ...causes) => lastRequest(ours).fault && causes.includes(ours.cause)

/** Whether the unpatched parser loses this step's only call by putting it inside the thought. */
const isCallSwallowed = ({ vendor }, { thoughts, words, calls }) => ['kimi', 'glm'].includes(vendor) && thoughts > 0 && words === 0 && calls === 1

/**
 * The intended exceptions. `applies` is given a breach, its `turn` as scripted, that turn as played (`bare` and `ours`), the
 * same for each `earlier` turn, and the guard's `state`. One with no `rule` is for all of them. After one that `endsSession`,
 * the two sessions have nothing left to compare.
 */
export const EXCEPTIONS = [
  {
    rule: 'less of an answer',
    reason: 'The vendor says each time that its reply failed, which no guard overlooks. When the retries run out, the page shows the best attempt.',
    applies: ({ ours, step, detail: word }) => failedFor(ours, 'connection', 'bad-call', 'server', 'rate-limit') && (step > lastRequest(ours).step || wordsIn(ours.attempts).has(word)),
  },
  {
    rule: 'less of an answer',
    reason: 'The vendor stopped a reply for good, which no guard overlooks. Its calls do not run, so the steps after it never come.',
    applies: ({ ours, step }) => failedFor(ours, 'filter', 'quota', 'context', 'vendor') && step > lastRequest(ours).step,
  },
  {
    rule: 'less of an answer',
    reason: 'A thought that loops is stopped, even in a field that Subscriptions does not read. It spends the quota, and seldom ends by itself.',
    applies({ turn, ours, step }) {
      const { fault, step: stopped } = lastRequest(ours)
      const loopsInsideTag = fault === 'loop in the answer' && turn.steps[stopped].habit === 'opens a think tag'
      return ours.cause === 'loop' && (fault === 'loop in the thought' || loopsInsideTag) && step >= stopped
    },
  },
  {
    rule: 'less of an answer',
    reason: 'Text after an unclosed <think> is the answer only if the reply ends well with no call. Otherwise it is a thought, which the user can unfold.',
    applies({ turn, ours, step, detail: word }) {
      const { habit, calls } = turn.steps[step]
      return habit === 'opens a think tag' && (calls > 0 || served(ours, step).at(-1)?.fault) && wordsIn(ours.replies).has(word)
    },
  },
  {
    rule: 'a longer rest',
    reason: "With no guard the turn broke off earlier. Ours went on, and met a failure for which resting is Subscriptions' own business.",
    applies({ turn, bare, ours, state }) {
      // Without both its parser's wrapper and the rotation's, any Antigravity reply that has no content rests the account.
      const restsWhenEmpty = turn.vendor === 'antigravity' && state.protection !== 'protected' && /no content/.test(ours.ending.error?.message)
      return ours.requests.some(({ step, fault }) => served(bare, step).length === 0 && (FAULTS[fault]?.restsAccount || restsWhenEmpty))
    },
  },
  {
    rule: 'a longer rest',
    reason: "With no guard the vendor never gave this reply whole. Subscriptions' sentinel, which is not patched, takes its thought for a notice.",
    applies({ turn, bare, ours, state }) {
      const { step } = lastRequest(ours)
      return state.protection !== 'protected' && turn.steps[step].habit === 'thinks about an outage' && served(bare, step).every(({ fault }) => fault)
    },
  },
  {
    rule: 'a refusal',
    reason: 'After status 500 the request is tried with no thoughts, in case they were the cause. If that is refused, the user gets the 500, as with no guard.',
    applies: ({ ours }) => ours.requests.at(-2)?.fault === 'HTTP 500' && ours.ending.error?.message.includes('http 500'),
  },
  {
    rule: 'a refusal',
    reason: 'With no guard a failure kept a call from running. Had it run, the part of Subscriptions that is not patched would have drawn the same refusal.',
    applies({ turn, bare, step, state }) {
      const before = turn.steps[step - 1]
      const ranBare = bare.ran.some((call) => stepNamedIn(call) === step - 1)
      return state.protection !== 'protected' && before && !ranBare && !isCallSwallowed(turn, before)
    },
    endsSession: true,
  },
  {
    reason: "With no guard no call of the session had run. After a change of provider, the part of Subscriptions that is not patched draws a refusal for any call.",
    applies({ turn, ours, earlier, state }) {
      const withCalls = earlier.filter((each) => each.ours.ran.length > 0)
      const ranOnlyWithUs = withCalls.length > 0 && earlier.every((each) => each.bare.ran.length === 0)
      const isOtherProvider = withCalls.every((each) => each.turn.provider !== turn.provider)
      return state.protection !== 'protected' && ranOnlyWithUs && isOtherProvider && ours.requests[0]?.refusal
    },
    endsSession: true,
  },
]

/** Lists how one session went worse with the guard. A breach that is intended has the reason as its `exception`. */
export function compare({ seed, turns }, bareSession, ourSession, state) {
  const breaches = ourSession.loadError ? [{ seed, turn: ourSession.turns.length - 1, rule: 'a log that DSH cannot load', detail: ourSession.loadError }] : []
  const earlier = []
  for (const [at, turn] of turns.entries()) {
    const [bare, ours] = [bareSession.turns[at], ourSession.turns[at]]
    if (!bare || !ours) break
    let isOver = false
    for (const [rule, breachesOf] of Object.entries(RULES)) {
      for (const breach of breachesOf(bare, ours)) {
        const exception = EXCEPTIONS.find((each) => (each.rule ?? rule) === rule && each.applies({ ...breach, turn, bare, ours, earlier, state }))
        breaches.push({ seed, turn: at, rule, ...breach, exception: exception?.reason })
        isOver ||= exception?.endsSession
      }
    }
    if (isOver) break
    earlier.push({ turn, bare, ours })
  }
  return breaches
}
