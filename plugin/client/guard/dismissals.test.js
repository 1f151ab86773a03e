import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createDismissals } from './dismissals.js'

const well = { protection: 'protected', kimiCallsWork: true, problems: [], versions: { guard: '1', subscriptions: '1' }, watcher: { state: 'running' }, families: [], missingFeatures: [] }
const unsupported = { ...well, problems: [{ code: 'unsupported', detail: 'at /tmp/one' }] }
const lacking = (...features) => ({ ...well, problems: [{ code: 'missing-features' }], missingFeatures: features.map((feature) => ({ feature })) })

function dismissed(state, stored = null) {
  const storage = { getItem: () => stored, setItem: (_key, value) => (stored = value) }
  const dismissals = createDismissals(() => storage)
  dismissals.dismiss(state)
  return (next) => {
    dismissals.forgetEnded(next)
    return dismissals.firstToShow(next)?.code
  }
}

test('a problem comes back with another release of Subscriptions, but not with other details', () => {
  const shown = dismissed(unsupported, 'something else\n{')
  assert.equal(shown({ ...unsupported, problems: [{ code: 'unsupported', detail: 'at /tmp/two' }] }), undefined)
  assert.equal(shown({ ...unsupported, versions: { guard: '1', subscriptions: '2' } }), 'unsupported')
})

test('a problem that was dismissed while Kimi still worked comes back once it does not, and not the other way round', () => {
  const broken = { ...unsupported, protection: 'unprotected', kimiCallsWork: false }
  assert.equal(dismissed(unsupported)(broken), 'unsupported')
  assert.equal(dismissed(broken)(unsupported), undefined)
})

test('a new problem is shown behind a graver one that was dismissed', () => {
  assert.equal(dismissed(unsupported)({ ...well, problems: [...unsupported.problems, { code: 'rival' }] }), 'rival')
})

test('missing features, which a restarted DSH learns of one by one, come back only if there is a new one', () => {
  const shown = dismissed(lacking('recall', 'recovered'))
  assert.deepEqual([well, lacking('recall'), lacking('recovered', 'recall'), lacking('recall', 'status')].map(shown), [undefined, undefined, undefined, 'missing-features'])
})

test('in a browser that stores nothing, a dismissal lasts while the page is open', () => {
  const dismissals = createDismissals(() => assert.fail('denied'))
  assert.equal(dismissals.firstToShow(unsupported).code, 'unsupported')
  dismissals.dismiss(unsupported)
  assert.equal(dismissals.firstToShow(unsupported), undefined)
})
