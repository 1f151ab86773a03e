// What the tests of editing share, with and without a browser.
import { globSync } from 'node:fs'
import { readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { crc32, zstdDecompressSync } from 'node:zlib'
import { ask, editFrom } from '../harness/recall.js'
import { frame } from '../stored/index.js'
import { png } from '../web/page.js'
import { turnEnded } from './helpers.js'

/** Uploads a file as the composer does, and returns it as a part of a prompt. */
export async function filePart(dsh, sessionId, name, body) {
  const url = new URL(`/api/session/uploadFileBinary?${new URLSearchParams({ sessionId, name })}`, dsh.url)
  const response = await fetch(url, { method: 'POST', headers: { 'content-type': 'application/octet-stream', cookie: dsh.cookie }, body })
  return { type: 'file', receiptId: (await response.json()).value.receiptId }
}

/** A PNG whose header claims this width. DSH refuses it by that, before it looks at the pixels. */
export function widePng(width) {
  const bytes = png(() => [0, 0, 0])
  bytes.writeUInt32BE(width, 16)
  bytes.writeUInt32BE(crc32(bytes.subarray(12, 29)), 29)
  return bytes
}

/** The text of the edit that the page would offer back. */
export const unsentText = async (dsh, sessionId) => (await ask(dsh, { action: 'draftFacts', sessionId, messageIds: [] })).unsent?.content.at(-1).text

/** Leaves the log as a crash does that comes just after an edit is queued, and resolves to the next DSH. */
export async function crashWithEditQueued(home, dsh, sessionId, seq, text) {
  await editFrom(dsh, sessionId, seq, text)
  await turnEnded(dsh, sessionId)
  await dsh.stop()

  const [log] = globSync(`sessions/*/${sessionId}/*.jsonl.zstd`, { cwd: home.env.DSH_HOME }).map((path) => join(home.env.DSH_HOME, path))
  let lines = ''
  for (let rest = await readFile(log); rest.length > 0;) {
    const { buffer, engine } = zstdDecompressSync(rest, { info: true })
    lines += buffer
    rest = rest.subarray(engine.bytesWritten)
  }
  const [header, ...events] = lines.split('\n')
  await writeFile(log, Buffer.concat([frame([header]), frame(events.slice(0, events.findIndex((line) => line.includes(text)) + 1))]))
  // What DSH has cached of the session would be ahead of the log.
  for (const cache of globSync('storages/session_projcache*', { cwd: home.env.DSH_HOME })) await rm(join(home.env.DSH_HOME, cache), { recursive: true })
  return home.restart(dsh)
}

/** How many added files a page's browser keeps for drafts. */
export const storedFiles = (page) => page.evaluate(async () => {
  const name = 'dsh-channel-guard.draft-files'
  // Opening it first would create it, without the page's store.
  if (!(await indexedDB.databases()).some((database) => database.name === name)) return 0
  const resultOf = (request) => new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }))
  return resultOf((await resultOf(indexedDB.open(name))).transaction('files').objectStore('files').count())
})
