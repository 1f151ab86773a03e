// An edit reaches the model as the composer would have sent it, or is refused, or can be had back.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { test } from 'node:test'
import { ask, confirmation, editFrom, recallFrom } from '../harness/recall.js'
import { heard, imagePart, png, promptSeq } from '../web/page.js'
import { crashWithEditQueued, filePart, unsentText, widePng } from './edit-helpers.js'
import { GAP, gatedHome, mention, preview, sessionWith, turnEnded } from './helpers.js'

const red = png(() => [255, 0, 0])
const text = (text) => ({ type: 'text', text })
const names = ({ content }) => content.map((block) => block.text ?? block.attachment.name)

test('edit', async (t) => {
  const home = await gatedHome(t)
  let dsh = await home.boot()

  const editRequest = async (id, seq, text) => ({ action: 'edit', ...await confirmation(dsh, id, seq), text, attachments: [] })

  async function refusalOf(id, seq, text, more) {
    const before = (await dsh.events(id)).filter(({ type }) => !type.startsWith('session/'))
    const { refused } = await editFrom(dsh, id, seq, text, more)
    assert.deepEqual((await dsh.events(id)).filter(({ type }) => !type.startsWith('session/')), before, 'a refusal writes nothing')
    return refused
  }

  /** Resolves to the edited message once it has been answered. */
  async function edited(id, seq, text, more) {
    const { messageSeq } = await editFrom(dsh, id, seq, text, more)
    await turnEnded(dsh, id)
    return { seq: messageSeq, ...(await dsh.events(id))[messageSeq].data }
  }
  const lastRequest = () => JSON.stringify(home.kimi.requests.at(-1).messages)

  await t.test('is stored and heard just as the same prompt from the composer', async () => {
    const [apples] = await sessionWith(dsh, 'about apples')
    const words = `Compare these with ${mention('Fruit', apples)}`
    const parts = async (id) => [await filePart(dsh, id, 'notes.txt', 'some notes'), imagePart('red.png', red)]
    const seenBy = ({ content, source }) => ({ content, source: { ...source, rpcId: typeof source.rpcId }, heard: heard(home).slice(-2) })

    const [direct] = await sessionWith(dsh, 'one')
    const events = await dsh.prompt(direct, [...await parts(direct), text(words)], { clientTimeZone: 'Asia/Tokyo' })
    const expected = seenBy(events.find(({ seq }) => seq === promptSeq(events)).data)
    assert.match(expected.heard.join(), /notes\.txt.*apples/s)

    const [id, , seq] = await sessionWith(dsh, 'one', 'two')
    assert.deepEqual(seenBy(await edited(id, seq, `\n ${words} \n`, { attachments: await parts(id), timeZone: 'Asia/Tokyo' })), expected)
  })

  await t.test('keeps, removes and adds images and files in the order that it is given', async () => {
    const id = await dsh.newSession()
    const images = [imagePart('a1.png', red), imagePart('b.png', png(() => [0, 0, 255])), imagePart('a2.png', red)]
    const seq = promptSeq(await dsh.prompt(id, [await filePart(dsh, id, 'wrong.pdf', 'x'), ...images, await filePart(dsh, id, 'kept.txt', 'y'), text('old')]))
    const [, , b, a2, kept] = (await dsh.events(id))[seq].data.content
    const attachments = [b, await filePart(dsh, id, 'right.pdf', 'z'), a2, kept, imagePart('new.png', png(() => [0, 9, 0]))]
    assert.deepEqual(names(await edited(id, seq, 'new', { attachments })), ['b.png', 'right.pdf', 'a2.png', 'kept.txt', 'new.png', 'new'])
    assert.doesNotMatch(lastRequest(), /wrong\.pdf/)
  })

  await t.test('takes no attachment but those of the message, and those uploaded for its session', async () => {
    const [other, otherSeq] = await sessionWith(dsh, [imagePart('private.png', red)])
    const [id, seq] = await sessionWith(dsh, 'one')
    for (const part of [(await dsh.events(other))[otherSeq].data.content[0], await filePart(dsh, other, 'private.txt', 'x')]) {
      assert.partialDeepStrictEqual(await refusalOf(id, seq, 'new', { attachments: [part] }), { code: 'notStored', index: 0 })
    }
  })

  await t.test('tells the model the date, in the zone where the user is now', async () => {
    const id = await dsh.newSession()
    const seq = promptSeq(await dsh.prompt(id, 'one', { clientTimeZone: 'Europe/Paris' }))
    await assert.rejects(editFrom(dsh, id, seq, 'new', { timeZone: 'Nowhere/Town' }), /`timeZone` must be/)
    await edited(id, seq, 'new', { timeZone: 'Asia/Tokyo' })
    assert.deepEqual(lastRequest().match(/Time sampled[^[]*\[[\w/]+/g)?.map((line) => line.split('[')[1]), ['Asia/Tokyo'])
  })

  await t.test('gives the page the mentions that the message was sent with', async () => {
    const [apples] = await sessionWith(dsh, 'about apples')
    const written = mention('A \\]', apples)
    const [id, seq] = await sessionWith(dsh, `see ${written} now`)
    assert.deepEqual((await preview(dsh, id, seq)).wording, { text: 'see @A ] now', mentions: [{ written, label: 'A ]', sessionId: apples, at: 4 }] })
  })

  await t.test('refuses a mention that would make the turn fail', async () => {
    const [id, seq] = await sessionWith(dsh, 'one')
    for (const [text, reference] of [
      ['see dsh-session:abc', 'dsh-session:abc'],
      ['see @[x](dsh-session:)', 'x'],
      [`see ${mention('gone', 'session-none')}`, 'gone'],
      [`see ${mention('myself', id)}`, 'myself'],
    ]) assert.partialDeepStrictEqual(await refusalOf(id, seq, text), { code: 'badReference', reference })

    const many = await Promise.all([1, 2, 3, 4].map(async () => mention('other', (await sessionWith(dsh, 'other'))[0])))
    assert.equal((await refusalOf(id, seq, many.join(' '))).code, 'tooManyMentions')
  })

  await t.test('refuses to send nothing, too many images, or to a session that is archived', async () => {
    const [id, seq] = await sessionWith(dsh, [imagePart('kept.png', red)])
    assert.deepEqual(await refusalOf(id, seq, ' \n'), { code: 'empty' })
    const attachments = [...(await dsh.events(id))[seq].data.content, ...Array(20).fill(imagePart('new.png', red))]
    assert.deepEqual(await refusalOf(id, seq, '', { attachments }), { code: 'tooManyImages', limit: 20 })
    await dsh.call('workspace/archiveSession', { sessionId: id })
    assert.deepEqual(await refusalOf(id, seq, 'new'), { code: 'archived' })
  })

  await t.test('refuses a command that the page has let through, and sends what the composer would take for text', async () => {
    const [id, seq] = await sessionWith(dsh, 'one')
    assert.deepEqual(await refusalOf(id, seq, ' /plan\ndesign the cache'), { code: 'command', name: 'plan' })
    assert.deepEqual(await refusalOf(id, seq, '/compact'), { code: 'command', name: 'compact' })
    assert.deepEqual((await edited(id, seq, '/compact is slow')).content, [text('/compact is slow')])
  })

  await t.test('names the image and the limit, when it is added and when it is sent', async () => {
    const [id, seq] = await sessionWith(dsh, 'one')
    const { imageLimits } = await preview(dsh, id, seq)
    const fine = imagePart('fine.png', red)
    assert.deepEqual(await ask(dsh, { action: 'checkImages', sessionId: id, attachments: [fine] }), {})
    for (const [bad, expected] of [
      [imagePart('big.png', Buffer.alloc(imageLimits.maxImageBytes + 1)), { code: 'imageTooLarge', limit: 20 * 2 ** 20 }],
      [imagePart('wide.png', widePng(8193)), { code: 'imageTooWide', limit: 8192 }],
      [{ ...imagePart('red.jpg', red), mediaType: 'image/jpeg' }, { code: 'imageMismatch' }],
      [imagePart('cut.png', red.subarray(0, 50)), { code: 'badImage' }],
      [imagePart('empty.png', Buffer.alloc(0)), { code: 'badImage' }],
    ]) {
      const attachments = [fine, bad]
      const refused = { ...expected, index: 1, name: bad.name }
      assert.deepEqual(await ask(dsh, { action: 'checkImages', sessionId: id, attachments }), { refused })
      assert.deepEqual(await refusalOf(id, seq, 'new', { attachments }), refused)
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
    const attachments = (await dsh.events(id))[seq].data.content.slice(0, 1)
    const blocked = await editFrom(dsh, id, seq, 'FAIL', { attachments })
    assert.equal(blocked.state, 'unsent')
    assert.equal(await unsentText(dsh, id), 'FAIL')

    assert.equal((await preview(dsh, id, blocked.seq)).turns, 0)
    const again = { ...await editRequest(id, blocked.seq, 'pass'), attachments }
    assert.partialDeepStrictEqual(await ask(dsh, again), { state: 'sent', seq: blocked.seq })
    assert.equal((await ask(dsh, again)).repeated, true)
    await turnEnded(dsh, id)
    assert.deepEqual(heard(home).slice(0, -1), ['user: one', 'assistant: OK', GAP])
    assert.match(heard(home).at(-1), /^user: pass attachment:/)
    assert.equal(await unsentText(dsh, id), undefined)
    assert.equal((await ask(dsh, { ...again, requestId: randomUUID() })).refused.code, 'recalled')
  })

  await t.test('that DSH is stopped in the middle of can be had back after the restart', async () => {
    const [id, , seq] = await sessionWith(dsh, 'one', 'two')
    const request = await editRequest(id, seq, 'STALL here')
    const answer = ask(dsh, request).catch(() => ({ state: 'lost' }))
    await dsh.printed(/turn-gate: stalled/)
    assert.equal(await unsentText(dsh, id), undefined, 'it is still on its way')
    dsh = await home.restart(dsh)
    assert.match((await answer).state, /^(lost|unsent)$/)
    assert.equal(await unsentText(dsh, id), 'STALL here')
    assert.equal((await ask(dsh, request)).state, 'unsent')
  })

  await t.test('that a crash left in the queue is offered back, and is not sent ahead of the next message', async () => {
    const [id, , seq] = await sessionWith(dsh, 'one', 'two')
    dsh = await crashWithEditQueued(home, dsh, id, seq, 'left in the queue')
    assert.equal(await unsentText(dsh, id), 'left in the queue')
    await dsh.prompt(id, 'next')
    assert.deepEqual(heard(home), ['user: one', 'assistant: OK', GAP, 'user: next'])
  })

  await t.test('that was withdrawn before it arrived does nothing', async () => {
    const [id, seq] = await sessionWith(dsh, 'one')
    const request = await editRequest(id, seq, 'late')
    assert.deepEqual(await ask(dsh, { ...request, action: 'outcome', withdraw: true }), { state: 'none' })
    assert.deepEqual(await refusalOf(id, seq, 'late', request), { code: 'notSaved' })
  })

  // Last, because picking a model also makes it the default.
  await t.test('gets a note on a changed model exactly when the turns that are left came from another', async () => {
    const notes = () => lastRequest().match(/generated by [^\]]*/g) ?? []
    const toText = ['generated by kimi-vision; the session continues with kimi-text']
    const [id, first] = await sessionWith(dsh, 'one')
    const pick = (model) => dsh.call('session/selectModel', { sessionId: id, provider: 'kimi', model })

    await pick('kimi-text')
    let seq = promptSeq(await dsh.prompt(id, 'two'))
    assert.deepEqual(notes(), toText, "DSH's own note")
    assert.deepEqual(await refusalOf(id, seq, 'new', { attachments: [imagePart('red.png', red)] }), { code: 'noVision', model: 'kimi-text' })
    seq = (await edited(id, seq, 'edited')).seq
    assert.deepEqual(notes(), toText)

    await recallFrom(dsh, id, seq)
    dsh = await home.restart(dsh)
    seq = promptSeq(await dsh.prompt(id, 'after a recall'))
    await dsh.prompt(id, 'and once is enough')
    assert.deepEqual(notes(), toText)

    await pick('kimi-vision')
    await edited(id, seq, 'back to the first model')
    assert.deepEqual(notes(), [])
    await pick('kimi-text')
    await edited(id, first, 'with no turn above')
    assert.deepEqual(notes(), [])
  })
})
