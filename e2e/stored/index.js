// A home and a browser as release 0029b94 left them on DSH 0.1.0-rc.8. Users have ones like them, so never record them anew.
// Only the workspace's path and DSH's own prompts and tool list were taken out. DSH migrates each log when it is first opened.
//
// | Session            | What was done in it |
// | ------------------ | --- |
// | damaged            | The DAMAGED_TURNS of ../harness/damaged-session.js, before the guard was installed |
// | recalls            | one; two and three, recalled together; four, which writes the to-do "kept task"; five and six, each recalled |
// | copy               | A copy of `recalls` from before six was recalled |
// | branchAtEnd        | A branch from the end of `recalls`; then "in the branch" |
// | secret             | one; SECRET, recalled |
// | branchBeforeSecret | A branch of `secret` at the first reply, made after the recall. It inherited SECRET in its queue. |
// | branchAtSecret     | A branch of `secret` at the recalled turn |
// | edited             | one; "tow" with red.png and blue.png, edited to "two" with red.png and green.png |
// | drafts             | one; two, with red.png and blue.png; "three @Fruit", which mentions `edited`; four, recalled |
// | unsent             | one; two, edited to "FAIL at the gate", which a plugin blocked |
//
// The browser has a draft of each message in `drafts`. That of two has blue.png and added.png, and a save of that of three never
// reached DSH. It also has "draft at the marker" in `unsent`.
import { createHash } from 'node:crypto'
import { mkdir, readFile, readdir, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { constants, zstdCompressSync } from 'node:zlib'

const recorded = join(import.meta.dirname, '0029b94')

export const frame = (lines) => zstdCompressSync(`${lines.join('\n')}\n`, { params: { [constants.ZSTD_c_checksumFlag]: 1 } })

/** Puts the sessions in a home whose DSH has not been booted yet, and returns their ids by the names above. */
export async function storeSessions(home) {
  const read = async (...path) => (await readFile(join(recorded, ...path), 'utf8')).replace('"{workspace}"', () => JSON.stringify(home.workspace))
  async function write(path, data) {
    const file = join(home.env.DSH_HOME, path)
    await mkdir(dirname(file), { recursive: true })
    await writeFile(file, data)
  }

  const ids = {}
  // DSH keeps a folder for each workspace, named after its path, and a log's header in a frame of its own.
  const folder = `sessions/--${home.workspace.split(/[/\\:]+/).filter(Boolean).join('-')}--`
  for (const file of await readdir(join(recorded, 'sessions'))) {
    const [header, ...events] = (await read('sessions', file)).trim().split(/\r?\n/)
    const { id } = JSON.parse(header)
    ids[basename(file, '.jsonl')] = id
    await write(`${folder}/${id}/session.jsonl.zstd`, Buffer.concat([frame([header]), frame(events)]))
  }
  for (const file of await readdir(join(recorded, 'images'))) {
    const image = await readFile(join(recorded, 'images', file))
    const hash = createHash('sha256').update(image).digest('hex')
    await write(`attachments/v1/objects/${hash.slice(0, 2)}/${hash}`, image)
  }
  await write('storages/workspace.json', await read('workspace.json'))
  return ids
}

/** Puts the drafts and their files in a Playwright context, as stored for the address of `dsh`. */
export async function storeDrafts(context, dsh) {
  const page = await context.newPage()
  // An empty page of the same origin, so that no part of the plugin runs meanwhile.
  await page.route('**', (route) => route.fulfill({ contentType: 'text/html', body: '' }))
  await page.goto(dsh.url)
  await page.evaluate(async ({ localStorage: items, files }) => {
    for (const [key, value] of Object.entries(items)) localStorage.setItem(key, value)
    const opening = indexedDB.open('dsh-channel-guard.draft-files', 1)
    opening.onupgradeneeded = () => {
      const store = opening.result.createObjectStore('files')
      for (const [key, { name, type, base64 }] of Object.entries(files)) {
        store.put(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name, { type }), key)
      }
    }
    await new Promise((resolve, reject) => Object.assign(opening, { onsuccess: resolve, onerror: reject }))
  }, JSON.parse(await readFile(join(recorded, 'browser.json'), 'utf8')))
  await page.close()
}
