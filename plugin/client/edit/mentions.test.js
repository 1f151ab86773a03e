import assert from 'node:assert/strict'
import { Buffer } from 'node:buffer'
import { test } from 'node:test'
import { sentWording } from '../../recall/mentions.js'
import { withMentions } from './mentions.js'

/** Here `{label}` stands for a mention in full, and `{label:2}` for one of another session with that title. */
const inFull = (text) => text.replace(/\{(.+?)(:2)?\}/g, (both, label) =>
  `@[${label.replaceAll(']', '\\]')}](dsh-session:${Buffer.from(JSON.stringify(both)).toString('base64url')})`)
const wordingOf = (sent) => sentWording([], { id: '', content: [{ type: 'text', text: inFull(sent) }] })

for (const [sent, text, expected] of [
  ['参考 {缓存设计} 写测试', '参考 @缓存设计API部分写测试', '参考 {缓存设计}API部分写测试'],
  ['看 {App}', '看看@App的内容', '看看{App}的内容'],
  ['read @notes.txt and {notes}', 'read @notes.txt', 'read @notes.txt'],
  ['read @notes.txt and {notes}', 'read @notes', 'read {notes}'],
  ['read @notes.txt and {notes}', '@notes first, then @notes.txt', '{notes} first, then @notes.txt'],
  ['Read @AppBar.js and {App}', 'Read @AppBar.js and mail me@App', 'Read @AppBar.js and mail me@App'],
  ['see{App}', 'now see@App', 'now see{App}'],
  ['Compare {A (b) ]} wiht {A (b) ]:2} please', 'Compare @A (b) ] with @A (b) ] please', 'Compare {A (b) ]} with {A (b) ]:2} please'],
  ['Compare {A} with {A:2} please', 'Start with @A please', 'Start with {A:2} please'],
  ['{A} and {A B}', '@A B and @A', '{A B} and {A}'],
  ['{A} B and {A B}', '@A B and @A B!', '{A} B and {A B}!'],
  ['{me@A} or {A}', '@me@A', '{me@A}'],
  ['see {A}', 'see @A and @A', 'see {A} and @A'],
  ['see {$& costs}', 'See @$& costs', 'See {$& costs}'],
  ['see {A}', 'never mind', 'never mind'],
]) {
  test(`"${sent}" edited to "${text}" is sent as "${expected}"`, () => {
    assert.equal(withMentions({ text, removedMentions: [] }, wordingOf(sent)), inFull(expected))
  })
}

test('a mention that the user has taken off is sent as plain text, and lends its place to no other', () => {
  const draft = { text: 'see @A or @A', removedMentions: [inFull('{A}')] }
  assert.equal(withMentions(draft, wordingOf('see {A} or {A:2}')), inFull('see @A or {A:2}'))
})
