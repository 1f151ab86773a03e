// Tells the page what has become of the messages that its drafts belong to. It has loaded only the end of the session.
import { readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { zstdDecompress } from 'node:zlib'
import { readEvents } from '../compat.js'
import { unsentEdit } from './delivery.js'
import { readableContent } from './mentions.js'
import { isPlaceholder } from './placeholder.js'
import { isPrompt, recalledNodes } from './range.js'

/**
 * @import { Agent, Context, Session, SessionEvent } from '../compat.js'
 * @import { ContentBlock, Request } from './protocol.js'
 *
 * @typedef {object} DraftFacts
 * @property {string[]} gone Those of the messages that are recalled, or that the session does not have.
 * @property {{seq: number, messageId: string, content: ContentBlock[]}} [unsent] An edit that never became a message, and its marker.
 */

/** @type {(ctx: Context, agent: Agent, request: Request) => Promise<DraftFacts>} */
export async function draftFacts(ctx, agent, { messageIds }) {
  const events = await readEvents(ctx, agent.session)
  const marker = events.findLast(isPlaceholder)
  const edit = marker && unsentEdit(agent, events, marker)
  const unsent = edit && { seq: marker.seq, messageId: marker.data.id, content: readableContent(edit.content) }

  const recalled = recalledNodes(events)
  const present = new Set(events.filter((event) => isPrompt(event) && !recalled.has(event.seq)).map(({ data }) => data.id))
  return { gone: messageIds.filter((id) => !present.has(id) && id !== unsent?.messageId), unsent }
}

/**
 * Finds the messages of drafts in format 1, which knew only their `seq`. Gives null for one that cannot be found.
 * @type {(ctx: Context, agent: Agent, request: Request) => Promise<{messages: ({id: string, content: ContentBlock[]} | null)[]}>}
 */
export async function findDrafted(ctx, agent, { seqs }) {
  const events = await readEvents(ctx, agent.session)
  const oldLines = await linesBeforeMigration(ctx, agent.session)
  const messages = seqs.map((seq) => {
    // A draft may also have been begun after the migration. The old log comes first, since far fewer of its events are messages.
    const old = oldLines.find((line) => line.startsWith(`{"type":"user/message","seq":${seq},`))
    const id = [old && JSON.parse(old), events[seq]].find(canHaveDraft)?.data.id
    const event = events.find((it) => canHaveDraft(it) && it.data.id === id)
    if (!event) return null
    return { id, content: (isPlaceholder(event) ? unsentEdit(agent, events, event) : event.data)?.content ?? [] }
  })
  return { messages }
}

/** @param {SessionEvent | undefined} event */
const canHaveDraft = (event) => isPrompt(event) || isPlaceholder(event)

/**
 * The log as DSH 0.1.0 wrote it. DSH renumbers the events into a new file, leaves the old one beside it, and has no call that reads it.
 * @type {(ctx: Context, session: Session) => Promise<string[]>}
 */
async function linesBeforeMigration(ctx, { header }) {
  const path = ctx.get('sessionPersistence')?.locate?.(header)?.path
  if (!path) return []
  const isCompressed = path.endsWith('.zstd')
  const bytes = await readFile(join(dirname(path), isCompressed ? 'session.jsonl.zstd' : 'session.jsonl')).catch((error) => {
    if (error.code !== 'ENOENT') throw error
    return Buffer.alloc(0)
  })
  // A line that a crash cut short has no end.
  return String(isCompressed ? await decompressFrames(bytes) : bytes).split('\n').slice(0, -1)
}

/**
 * DSH appends a frame for each write, and Node decodes only one frame in a call.
 * @param {Buffer} bytes
 */
async function decompressFrames(bytes) {
  const frames = []
  for (let at = 0; at < bytes.length;) {
    const frame = /** @type {any} */ (await promisify(zstdDecompress)(bytes.subarray(at), { info: true }).catch(() => undefined))
    // DSH, too, reads a log up to a frame that a crash has torn.
    if (!frame) break
    frames.push(frame.buffer)
    at += frame.engine.bytesWritten
  }
  return Buffer.concat(frames)
}
