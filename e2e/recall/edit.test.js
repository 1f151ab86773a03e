// An edit reaches the model as the composer would have sent it, or is refused, or can be had back.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { test } from 'node:test'
import { ask, confirmation, editFrom, recallFrom } from '../harness/recall.js'
import { heard, imagePart, png, promptSeq } from '../web/page.js'
import { GAP, gatedHome, mention, overview, preview, sessionWith, turnEnded } from './helpers.js'

const red = png(() => [255, 0, 0])
const upload = (name, bytes, mediaType = 'image/png') => ({ name, mediaType, data: bytes.toString('base64') })
const textOfUnsent = async (dsh, id) => (await overview(dsh, id)).markers.at(-1)?.unsent?.content.at(-1).text

test('edit', async (t) => {
  const home = await gatedHome(t)
  let dsh = await home.boot()

  const editRequest = async (id, seq, text) => ({ action: 'edit', ...await confirmation(dsh, id, seq), text, keep: [], uploads: [] })

  async function refusalOf(id, seq, text, images) {
    const before = (await dsh.events(id)).filter(({ type }) => !type.startsWith('session/'))
    const { refused } = await editFrom(dsh, id, seq, text, images)
    assert.deepEqual((await dsh.events(id)).filter(({ type }) => !type.startsWith('session/')), before, 'a refusal writes nothing')
    return refused
  }

  await t.test('keeps the mentions that are still in the text, and tells apart two with one label', async () => {
    const [[apples], [pears]] = [await sessionWith(dsh, 'about apples'), await sessionWith(dsh, 'about pears')]
    const [id, , seq] = await sessionWith(dsh, 'one', `Compare ${mention('A (b) \\]', apples)} wiht ${mention('A (b) \\]', pears)} please`)

    async function edited(from, text) {
      const { messageSeq } = await editFrom(dsh, id, from, text)
      await turnEnded(dsh, id)
      assert(heard(home).includes(`user: ${text}`))
      return { messageSeq, fruit: heard(home).join().match(/apples|pears/g) }
    }
    const both = await edited(seq, 'Compare @A (b) ] with @A (b) ] please')
    assert.deepEqual(both.fruit, ['apples', 'pears'])
    const second = await edited(both.messageSeq, 'Start with @A (b) ] please')
    assert.deepEqual(second.fruit, ['pears'])
    assert.equal((await edited(second.messageSeq, 'Never mind')).fruit, null)
  })

  await t.test('does not take a file or an address that begins like a removed mention for it', async () => {
    const [apples] = await sessionWith(dsh, 'about apples')
    for (const [text, isMentioned] of [['Read @AppBar.js and mail me@App', false], ['看看@App的内容', true]]) {
      const [id, seq] = await sessionWith(dsh, `Read @AppBar.js and ${mention('App', apples)}`)
      await editFrom(dsh, id, seq, text)
      await turnEnded(dsh, id)
      assert.equal(heard(home).join().includes('apples'), isMentioned, text)
    }
  })

  await t.test('refuses a mention that would make the turn fail', async () => {
    const [id, seq] = await sessionWith(dsh, 'one')
    for (const [text, reference] of [
      ['see dsh-session:abc', 'dsh-session:abc'],
      ['see @[x](dsh-session:)', 'x'],
      [`see ${mention('gone', 'session-none')}`, 'gone'],
      [`see ${mention('myself', id)}`, 'myself'],
    ]) assert.partialDeepStrictEqual(await refusalOf(id, seq, text), { code: 'badReference', reference })
  })

  await t.test('refuses what the composer would run as a command, and trims the rest', async () => {
    const [id, seq] = await sessionWith(dsh, 'one')
    assert.deepEqual(await refusalOf(id, seq, ' /plan design the cache'), { code: 'command', name: 'plan' })
    assert.deepEqual(await refusalOf(id, seq, '/compact\n'), { code: 'command', name: 'compact' })
    let from = seq
    for (const text of ['/usr/bin is full', '/compact is slow', '/planning']) {
      from = (await editFrom(dsh, id, from, `\n ${text} \n`)).messageSeq
      await turnEnded(dsh, id)
      assert.deepEqual(heard(home), [GAP, `user: ${text}`])
    }
  })

  await t.test('names the image and the limit, when it is added and when it is sent', async () => {
    const [id, seq] = await sessionWith(dsh, 'one')
    const { imageLimits } = await preview(dsh, id, seq)
    const fine = upload('fine.png', red)
    assert.deepEqual(await ask(dsh, { action: 'checkImages', sessionId: id, uploads: [fine] }), {})
    for (const [bad, expected] of [
      [upload('a.svg', red, 'image/svg+xml'), { code: 'imageType', mediaTypes: imageLimits.mediaTypes }],
      [upload('big.png', Buffer.alloc(imageLimits.maxImageBytes + 1)), { code: 'imageTooLarge', limit: 3.5 * 2 ** 20 }],
      [upload('wide.png', png(() => [0, 0, 0], 2001)), { code: 'imageTooWide', limit: 2000 }],
      [upload('red.jpg', red, 'image/jpeg'), { code: 'imageMismatch' }],
      [upload('cut.png', red.subarray(0, 50)), { code: 'badImage' }],
      [upload('empty.png', Buffer.alloc(0)), { code: 'badImage' }],
    ]) {
      const uploads = [fine, bad]
      const refused = { ...expected, index: 1, name: bad.name }
      assert.deepEqual(await ask(dsh, { action: 'checkImages', sessionId: id, uploads }), { refused })
      assert.deepEqual(await refusalOf(id, seq, 'new', { uploads }), refused)
    }
  })

  await t.test('asks again when another tab has swapped one turn for another', async () => {
    const [id, first, second] = await sessionWith(dsh, 'one', 'two')
    const confirmed = await confirmation(dsh, id, first)
    await recallFrom(dsh, id, second)
    await dsh.prompt(id, 'new')
    const { refused } = await ask(dsh, { action: 'recall', ...confirmed })
    assert.deepEqual([refused.code, refused.preview.turns], ['changed', 2])
    assert.equal((await ask(dsh, { action: 'recall', ...confirmed, revision: refused.preview.revision })).state, 'recalled')
  })

  await t.test('acts once however often it is asked, and says so after a crash', async () => {
    const [id, , seq] = await sessionWith(dsh, 'one', 'two')
    const request = await editRequest(id, seq, 'edited')
    assert.deepEqual(await ask(dsh, { ...request, action: 'outcome' }), { state: 'none' })
    const outcomes = await Promise.all([1, 2, 3].map(() => ask(dsh, request)))
    assert.deepEqual(outcomes.map(({ state }) => state), ['sent', 'sent', 'sent'])
    assert.equal(outcomes.filter(({ repeated }) => !repeated).length, 1)

    await dsh.stop('SIGKILL')
    dsh = await home.restart(dsh)
    assert.deepEqual(await ask(dsh, request), { ...outcomes[0], repeated: true })
    const prompts = (await dsh.events(id)).filter(({ type, data }) => type === 'user/message' && data.source.kind === 'user')
    assert.deepEqual(prompts.map(({ data }) => data.content[0].text), ['one', 'two', 'edited'])
  })

  await t.test('that a plugin blocks is not called sent, and can be sent again with its images', async () => {
    const [id, , seq] = await sessionWith(dsh, 'one', [imagePart('red.png', red), { type: 'text', text: 'two' }])
    const { attachmentId } = (await dsh.events(id))[seq].data.content[0].attachment
    const blocked = await editFrom(dsh, id, seq, 'FAIL', { keep: [attachmentId] })
    assert.equal(blocked.state, 'unsent')
    assert.equal(await textOfUnsent(dsh, id), 'FAIL')

    assert.equal((await preview(dsh, id, blocked.seq)).turns, 0)
    const again = { ...await editRequest(id, blocked.seq, 'pass'), keep: [attachmentId] }
    assert.partialDeepStrictEqual(await ask(dsh, again), { state: 'sent', seq: blocked.seq })
    assert.equal((await ask(dsh, again)).repeated, true)
    await turnEnded(dsh, id)
    assert.deepEqual(heard(home).slice(0, -1), ['user: one', 'assistant: OK', GAP])
    assert.match(heard(home).at(-1), /^user: pass attachment:/)
    assert.equal(await textOfUnsent(dsh, id), undefined)
    assert.equal((await ask(dsh, { ...again, requestId: randomUUID() })).refused.code, 'recalled')
  })

  await t.test('that DSH is stopped in the middle of can be had back after the restart', async () => {
    const [id, , seq] = await sessionWith(dsh, 'one', 'two')
    const request = await editRequest(id, seq, 'STALL here')
    const answer = ask(dsh, request).catch(() => ({ state: 'lost' }))
    await dsh.printed(/turn-gate: stalled/)
    assert.equal(await textOfUnsent(dsh, id), undefined, 'it is still on its way')
    dsh = await home.restart(dsh)
    assert.match((await answer).state, /^(lost|unsent)$/)
    assert.equal(await textOfUnsent(dsh, id), 'STALL here')
    assert.equal((await ask(dsh, request)).state, 'unsent')
  })

  await t.test('leaves markers with their counts, and copies with titles of their own', async () => {
    const [id, , second, third] = await sessionWith(dsh, 'one', 'two', 'three', 'four')
    const [first, last] = [await recallFrom(dsh, id, third), await recallFrom(dsh, id, second)]
    const { markers } = await overview(dsh, id)
    assert.deepEqual(markers, [{ seq: first.seq, turns: 2 }, { seq: last.seq, turns: 3 }])

    const titles = []
    for (const title of ['Copy', 'Copy', ' Copy\n', '副'.repeat(40), '副'.repeat(40)]) {
      titles.push((await ask(dsh, { action: 'openCopy', sessionId: id, seq: last.seq, title })).title)
    }
    assert.deepEqual(titles, ['Copy', 'Copy (2)', 'Copy (3)', '副'.repeat(26), `${'副'.repeat(24)} (2)`])
  })

  await t.test('is not offered for the messages inside a summary', async () => {
    const long = ' and so on'.repeat(400)
    const [id, ...seqs] = await sessionWith(dsh, `one${long}`, `two${long}`, 'three')
    await dsh.command(id, '/compact')
    seqs.push(promptSeq(await dsh.prompt(id, 'four')))
    const { summarized } = await overview(dsh, id)
    assert(summarized.includes(seqs[0]) && !summarized.includes(seqs[3]))
    for (const seq of seqs) assert.equal((await preview(dsh, id, seq)).refused?.code, summarized.includes(seq) ? 'compacted' : undefined)
  })
})
