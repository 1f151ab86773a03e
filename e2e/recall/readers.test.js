// The parts of DSH that hand a raw log to a model or a vendor, with DSH's optional bundles switched on.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { test } from 'node:test'
import { gunzipSync } from 'node:zlib'
import { RECALLS } from '../../plugin/recall/placeholder.js'
import { editJson, until } from '../harness/index.js'
import { recallFrom } from '../harness/recall.js'
import { storeSessions } from '../stored/index.js'
import { promptSeq } from '../web/page.js'
import { EVENTS, PROJECTIONS } from './fates.js'
import { calling, preview, sessionWith, shown } from './helpers.js'
import { inHost, probedHome } from './probed.js'

const SECRET = 'password hunter2'

/** Stands in for the collector to which DSH uploads a session that was rated. */
async function startCollector(t) {
  const collector = { received: '' }
  const server = createServer(async (request, response) => {
    const body = gunzipSync(await buffer(request))
    collector.received += body
    response.end('{}')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.after(() => server.close().closeAllConnections())
  return Object.assign(collector, { url: `http://127.0.0.1:${server.address().port}/v1/logs` })
}

test('readers of the raw log', async (t) => {
  const collector = await startCollector(t)
  const home = await probedHome(t, { env: { DEEPSEEK_API_KEY: 'test', DSH_TELEMETRY_DISABLED: undefined, DSH_TELEMETRY_OTLP_URL: collector.url } })
  await editJson(join(home.profileDir, 'package.json'), (manifest) => {
    manifest.dsh.profile.bundles.push('@deepseek-ai/dsh-experimental-session-search', '@deepseek-ai/dsh-experimental-agent-team-profile')
    return manifest
  })
  const stored = await storeSessions(home)
  let dsh = await home.boot()
  const { kimi } = home

  async function recalledSession() {
    const [id, kept, secret] = await sessionWith(dsh, 'a kept password', `${SECRET} password password`)
    await recallFrom(dsh, id, secret)
    return { id, kept, secret }
  }

  /** What a tool returns to the model of a session. */
  async function resultOf(sessionId, tool, args) {
    kimi.reply(calling(tool, args))
    await dsh.prompt(sessionId, 'look')
    return kimi.requests.at(-1).messages.findLast(({ role }) => role === 'tool').content
  }

  await t.test('each type of event and each projection of DSH has a fate', async () => {
    await sessionWith(dsh, 'one')
    const { types, keys } = await inHost(dsh, async ({ ctx }) => ({
      types: [...(await ctx.get('loader').import('@deepseek-ai/dsh-session')).KNOWN_SESSION_EVENT_TYPES],
      keys: [...ctx.get('sessionProjections').registrations.keys()],
    }))
    assert(types.includes('turn/start') && keys.includes('agentTeam'))
    assert.deepEqual(types.filter((type) => !EVENTS[type]), [])
    assert.deepEqual(keys.filter((key) => !PROJECTIONS[key]), [RECALLS])
  })

  await t.test('a search finds what was kept, and no recalled turn', async () => {
    const { id, kept, secret } = await recalledSession()
    const [other] = await sessionWith(dsh)
    assert.match(await resultOf(other, 'session_search', { query: 'hunter2' }), /^No prior session matches/)
    assert.match(await resultOf(other, 'session_search', { query: 'password' }), /Snippet: a kept password/)
    assert.match(await resultOf(other, 'session_search', { query: 'SECRET' }), /^No prior session matches/, 'in logs that are not migrated yet')
    const inOwn = await resultOf(id, 'session_event_search', { query: 'password' })
    assert(inOwn.includes(`seq ${kept} `) && !inOwn.includes('hunter2'), inOwn)

    const quoting = (await dsh.events(id)).filter((event) => JSON.stringify(event).includes('hunter2'))
    assert(quoting.some(({ seq }) => seq < secret), 'the inbox had it before its turn began')
    for (const { seq } of quoting) assert.match(await resultOf(other, 'session_event_read', { session_id: id, seq }), /"withheld"/)
    const around = await resultOf(other, 'session_event_read', { session_id: id, seq: kept, after: 40 })
    assert(around.includes('a kept password') && !around.includes('hunter2'), around)
  })

  await t.test('a branch of DSH 0.1.0 that nobody has opened does not give away the recalled prompt in its queue', async () => {
    const [other] = await sessionWith(dsh)
    const events = await inHost(dsh, async ({ ctx }, id) => (await ctx.get('sessionQuery').readSession(id)).events, stored.branchBeforeSecret)
    const read = (text) => resultOf(other, 'session_event_read', { session_id: stored.branchBeforeSecret, seq: events.find((event) => JSON.stringify(event).includes(text)).seq })
    assert.doesNotMatch(await read('SECRET'), /SECRET/)
    assert.match(await read('"one"'), /"one"/)
  })

  await t.test('a log that cannot be read fails no search, and shows only what the model is still sent', async (t) => {
    await recalledSession()
    const [other] = await sessionWith(dsh)
    t.after(() => inHost(dsh, ({ undo }) => undo()))
    await inHost(dsh, ({ service, replace }, other) => {
      const { observeSession } = service('sessionQuery')
      replace(service('sessionQuery'), 'observeSession', function failOurs(id, options) {
        return id !== other && /dsh-channel-guard/.test(new Error().stack) ? Promise.reject(new Error('unreadable')) : observeSession.call(this, id, options)
      })
    }, other)
    const found = await resultOf(other, 'session_search', { query: 'password' })
    assert(found.includes('Snippet: a kept password') && !found.includes('hunter2'), found)
    await dsh.printed(/is kept from a search: Error: unreadable/)
  })

  await t.test("a team's task is named, and so is a change of model", async () => {
    const [id] = await sessionWith(dsh, 'one')
    kimi.reply(calling('team_task_create', { subject: 'Rotate the key', description: SECRET }))
    const seq = promptSeq(await dsh.prompt(id, 'two'))
    await dsh.call('session/selectModel', { sessionId: id, provider: (await shown(dsh, id)).modelSelection.lastUsed.provider, model: 'kimi-text' })
    assert.deepEqual((await preview(dsh, id, seq)).outlasts, [{ kind: 'teamTask', label: 'Rotate the key' }, { kind: 'model', label: 'kimi-text' }])
  })

  await t.test('a teammate that a recalled turn wrote to is named', async () => {
    const [id] = await sessionWith(dsh)
    kimi.reply(calling('spawn_teammate', { name: 'scout', description: 'Scout', prompt: 'look' }))
    await dsh.prompt(id, 'one')
    const isQuiet = () => inHost(dsh, ({ ctx }) => ctx.get('agents').list().every(({ status, session }) => status === 'idle' && session.header.origin !== 'subagent'))
    await until(isQuiet, 'the teammate to finish')
    kimi.reply(calling('send_message', { target: 'scout', message: 'look again' }))
    const seq = promptSeq(await dsh.prompt(id, 'two'))
    await until(isQuiet, 'the teammate to finish')
    assert.deepEqual((await preview(dsh, id, seq)).outlasts, [{ kind: 'subagentSession', label: 'Scout' }])
  })

  await t.test('a rating uploads the kept turns only, whether or not the session is open', async () => {
    const sessions = [await recalledSession(), await recalledSession()]
    const replies = await Promise.all(sessions.map(async ({ id }) => (await dsh.events(id)).find(({ type }) => type === 'assistant/message')))
    const rate = (at) => dsh.call('messageFeedback/put', { sessionId: sessions[at].id, messageId: replies[at].data.message.id, rating: 'positive', ifVersion: null })
    await rate(0)
    dsh = await home.restart(dsh)
    await rate(1)
    dsh = await home.restart(dsh)
    await until(() => sessions.every(({ id }) => collector.received.includes(id)), 'both uploads')
    assert.match(collector.received, /a kept password/)
    assert.doesNotMatch(collector.received, /hunter2/)
  })

  await t.test('DeepSeek gets the log of every session but those that hold a recalled prompt', async () => {
    const [sound] = await sessionWith(dsh, 'one')
    const { id: recalled } = await recalledSession()
    // This branch ends while the secret waits in the queue, so it has no placeholder.
    const [parent] = await sessionWith(dsh, 'one')
    const turn = await dsh.prompt(parent, SECRET)
    await recallFrom(dsh, parent, promptSeq(turn))
    const { sessionId: branch } = await dsh.call('session/fork', { sessionId: parent, atSeq: turn.find(({ type }) => type === 'turn/start').seq - 1 })

    async function sentToDeepSeek(sessionId) {
      await dsh.call('session/selectModel', { sessionId, provider: 'deepseek-official', model: 'deepseek-flash' })
      const events = await dsh.prompt(sessionId, 'next')
      assert.equal(events.at(-1).data.reason?.kind ?? 'completed', 'completed')
      return kimi.requests.findLast((request) => request.vendor === 'deepseek' && request.tools)
    }
    assert((await sentToDeepSeek(sound)).dsh_session_log.events.length > 0)
    for (const id of [recalled, branch, stored.branchBeforeSecret]) {
      const request = await sentToDeepSeek(id)
      assert.deepEqual([request.dsh_session_log, request.dsh_plugin_packages.version], [undefined, 1])
    }
    assert.doesNotMatch(JSON.stringify(kimi.requests.filter(({ vendor }) => vendor === 'deepseek')), /hunter2|SECRET/)
    assert.doesNotMatch(dsh.stderr, /channel-guard/)
  })

  await t.test('a rating says so on a DSH whose open sessions cannot be read at once', async () => {
    const { id } = await recalledSession()
    await inHost(dsh, async ({ ctx, agent, replace, undo }, sessionId) => {
      replace((await agent(sessionId)).session, 'snapshotEvents', undefined)
      ctx.waterfall('session-telemetry/record', { sourceEvent: { sessionId, envelope: { seq: 0 } }, attributes: {} }, () => ({}))
      undo()
    }, id)
    await dsh.printed(/uploads and searches, because it lacks session.snapshotEvents/)
  })
})
