// What the real DSH cannot be brought to do. e2e/recall/edit.test.js has the rest.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { editedMessage } from './edit.js'

const image = { type: 'image', attachment: { attachmentId: 'a', bytes: 6 } }
const added = { type: 'image', mediaType: 'image/png', data: 'AAAAAAAA' }

function edit(content, request, { model = { provider: 'p', model: 'm' }, resolveModelInfo = async () => ({}), admitPromptContent = async () => [] } = {}) {
  const imageLimits = { maxImageBytes: 10, maxImagesPerMessage: 5, maxMessageImageBytes: 11 }
  const services = { llm: { resolveModelInfo }, attachments: { imageLimits, admitPromptContent, validateImage: async () => {} } }
  const agent = { session: { id: 's' }, model: { current: () => model } }
  return editedMessage({ get: (name) => services[name] }, agent, { content }, { text: 'new', attachments: [], ...request })
}

test('a kind of block that is not known here stays', async () => {
  const novel = { type: 'novel', x: 1 }
  assert.deepEqual((await edit([novel, { type: 'text', text: 'old' }])).content, [novel, { type: 'text', text: 'new' }])
})

test('a model that does not list its inputs may be sent images, and so may one that is not selected yet', async () => {
  for (const host of [{}, { model: null }, { model: {} }]) assert.deepEqual((await edit([image], { text: '', attachments: [image] }, host)).content, [image])
})

test('a provider that is gone is a refusal', async () => {
  await assert.rejects(edit([], {}, { resolveModelInfo: () => Promise.reject(new Error('gone')) }), { refused: { code: 'noModel', reason: 'gone' } })
})

test('a kept image counts towards the bytes of the whole message', async () => {
  await assert.rejects(edit([image], { attachments: [image, added] }), { refused: { code: 'imagesTooLarge', limit: 11 } })
})

test('a store that cannot save images is a fault, and no refusal of the image', async () => {
  await assert.rejects(edit([], { attachments: [added] }, { admitPromptContent: () => Promise.reject(new Error('the disk is full')) }), /the disk is full/)
})
