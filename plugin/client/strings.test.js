import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { test } from 'node:test'

const fileIn = (folder) => new URL(`${folder}/strings.js`, import.meta.url)
const folders = [...readdirSync(import.meta.dirname), '../wording'].filter((name) => existsSync(fileIn(name)))
const blanks = (strings) => Object.entries(strings).map(([key, text]) => [key, text.match(/\{\w+\}/g)?.sort()])

test('each feature has the same strings in both languages, with the same blanks to fill', async () => {
  assert.ok(folders.includes('recall'))
  for (const folder of folders) {
    const { en, zh } = await import(fileIn(folder))
    assert.deepEqual(blanks(zh), blanks(en), folder)
  }
})

test('no two features use one key, since DSH gets them under one name', async () => {
  // The strings of editing are among those of recall.
  const modules = await Promise.all(folders.filter((folder) => folder !== 'edit').map((folder) => import(fileIn(folder))))
  const keys = modules.flatMap(({ en }) => Object.keys(en))
  assert.deepEqual(keys.filter((key, at) => keys.indexOf(key) !== at), [])
})
