import assert from 'node:assert/strict'
import { test } from 'node:test'
import { en, zh } from './strings.js'

test('both languages have the same strings, with the same blanks to fill', () => {
  const blanks = (strings) => Object.entries(strings).map(([key, text]) => [key, text.match(/\{\w+\}/g)])
  assert.deepEqual(blanks(zh), blanks(en))
})
