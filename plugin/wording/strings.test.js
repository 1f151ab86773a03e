// A code that is added to the sidecar or to the host half needs words here. ../client/strings.test.js compares the two languages.
import assert from 'node:assert/strict'
import { readFileSync, readdirSync } from 'node:fs'
import { test } from 'node:test'
import { FEATURES } from '../features.js'
import { keyFor } from './strings.js'

/** The values of the Go constants of one type, in a directory of this checkout. */
function goConstants(directory, type) {
  const url = new URL(`../../${directory}/`, import.meta.url)
  const source = readdirSync(url).filter((file) => file.endsWith('.go')).map((file) => readFileSync(new URL(file, url), 'utf8')).join('\n')
  const values = [...source.matchAll(new RegExp(`^\\s*\\w+\\s+${type} = "([a-z-]+)"`, 'gm'))].map(([, value]) => value)
  assert.ok(values.length > 0, `no constants of type ${type} in ${directory}`)
  return values
}

const withoutWords = (group, codes) => codes.filter((code) => !keyFor(group, code))

test('every feature has a name', () => {
  assert.deepEqual(withoutWords('feature', FEATURES), [])
})

test('every known cause of a failed patch has a step', () => {
  assert.deepEqual(withoutWords('patch-failed', goConstants('internal/guard', 'Cause')), ['other'])
})

test('every reason for leaving out a fix has a sentence', () => {
  assert.deepEqual(withoutWords('reason', goConstants('patch', 'Reason')), [])
})
