// A stand-in for the services of DSH 0.1.7 and 0.2.x, which cannot be installed beside the tests. It has nothing that
// only early hosts have, and its log refuses what theirs refuses on write or on the next load (session format 4).
import assert from 'node:assert/strict'

const SURFACE_TYPES = ['system/message', 'developer/message', 'user/message', 'assistant/message', 'tool/result']
const keys = (object) => Object.keys(object).sort().join()

function checkUserMessage(message) {
  assert.deepEqual(JSON.parse(JSON.stringify(message)), message, 'a message survives JSON unchanged')
  assert.equal(keys(message), 'content,id,role,source')
  assert(typeof message.id === 'string' && message.id, 'a message without an id cannot be loaded')
  assert.equal(message.role, 'user')
  assert(message.source.kind && message.source.kind !== 'plugin', 'the bare kind `plugin` is retired')
  assert(message.content.length > 0)
}

export class Session {
  log = []
  surface = { nodes: [] }
  #turn = 0

  constructor(id, version) {
    this.id = id
    this.header = { id, version }
  }

  requestHeader = () => ({ config: { provider: 'p', model: 'vision' } })

  append(type, data, { surfaceOp, sourceEventSeqs } = {}) {
    const event = { type, seq: this.log.length, data, surfaceOp, sourceEventSeqs }
    const { nodes } = this.surface
    assert.equal(SURFACE_TYPES.includes(type), surfaceOp !== undefined)
    if (type === 'user/message') checkUserMessage(data)
    if (surfaceOp === 'append') nodes.push(event.seq)
    else if (surfaceOp) {
      assert.equal(keys(surfaceOp), 'endSeq,op,startSeq')
      assert.equal(surfaceOp.op, 'replace')
      const [first, last] = [nodes.indexOf(surfaceOp.startSeq), nodes.indexOf(surfaceOp.endSeq)]
      assert(first >= 0 && last >= first, 'both ends are on the surface, in order')
      assert(first > 0 || this.log[nodes[0]].type !== 'system/message', 'the system prompt is never shadowed')
      assert.equal(new Set(sourceEventSeqs).size, sourceEventSeqs.length)
      assert(sourceEventSeqs.every((seq) => seq < event.seq))
      assert(nodes.slice(first, last + 1).every((seq) => sourceEventSeqs.includes(seq)), 'every shadowed node is cited')
      nodes.splice(first, last - first + 1, event.seq)
    }
    this.log.push(event)
    return event
  }

  /** Appends a message from the user or, given a `kind`, from someone else. */
  say(content, kind = 'user') {
    const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content
    const source = kind === 'user' ? { kind, rpcId: 'first', clientTimeZone: 'Asia/Shanghai' } : { kind }
    return this.append('user/message', { id: crypto.randomUUID(), role: 'user', content: blocks, source }, { surfaceOp: 'append' }).seq
  }

  /** Appends a whole turn and returns the `seq` of its prompt. `lead` is injected ahead of the prompt. */
  turn(content, { lead, answered = true } = {}) {
    const turn = ++this.#turn
    this.append('turn/start', { turn })
    if (turn === 1) this.append('system/message', { turn, message: {} }, { surfaceOp: 'append' })
    if (lead) this.say(lead, 'time-context')
    const seq = this.say(content)
    if (answered) this.append('assistant/message', { turn, message: {} }, { surfaceOp: 'append' })
    this.append('turn/end', { turn })
    return seq
  }

  /** Sums up everything between the system prompt and the node `seq`. */
  compactBefore(seq) {
    const nodes = this.surface.nodes.slice(1, this.surface.nodes.indexOf(seq))
    const summary = { id: 'summary', role: 'user', content: [{ type: 'text', text: 'summary' }], source: { kind: 'compact-checkpoint' } }
    this.append('user/message', summary, { surfaceOp: { op: 'replace', startSeq: nodes[0], endSeq: nodes.at(-1) }, sourceEventSeqs: nodes })
  }
}

export function currentHost({ version = 4 } = {}) {
  const session = new Session('s', version)
  const host = { session, routes: new Map(), forks: [], picked: null, flushedTo: 0, stop: new AbortController() }
  let idle = true
  host.agent = {
    session,
    inbox: { nextTurn: [], nextStep: [] },
    followup(message) {
      checkUserMessage(message)
      this.inbox.nextTurn.push(message)
    },
    runMaintenance(job) {
      if (!idle) throw new Error('already has active work')
      idle = false
      return job(host.stop.signal).finally(() => (idle = true))
    },
  }
  host.services = {
    connection: {
      fetch: {
        register(route) {
          assert.match(route.path, /^\/api(\/[\w$.-]+)+$/)
          assert.deepEqual([route.methods, route.requestBody], [['POST'], 'buffered'], 'only a buffered body is bounded')
          host.routes.set(route.path, route)
        },
      },
    },
    sessionController: {
      resolveAgent: async (id) => (id === session.id ? { agent: host.agent } : { error: new Error(`session "${id}" not found`) }),
      inspect: async () => ({ events: Object.freeze([...session.log]) }),
      fork: async (request) => ({ sessionId: `fork-${host.forks.push(request)}` }),
    },
    sessionProjections: { stateOf: (_session, key) => ({ modelSelection: { pending: host.picked } })[key] },
    sessions: { flush: async () => (host.flushedTo = session.log.length) },
    workspaceRegistry: { archivedSessionIds: [] },
    llm: {
      async resolveModelInfo(provider, model) {
        if (provider !== 'p') throw new Error(`no adapter for ${provider}`)
        return { vision: { inputModalities: ['text', 'image'] }, text: { inputModalities: ['text'] }, unlisted: {} }[model]
      },
    },
    attachments: {
      imageLimits: { maxImagesPerMessage: 3, maxMessageImageBytes: 2 ** 20 },
      saveImages: async (images) => images.map(({ data, ...rest }) => ({ attachmentId: String(data), bytes: data.length, ...rest })),
    },
  }
  host.ctx = {
    get: (name) => host.services[name],
    inject(names, callback) {
      if (names.every((name) => host.services[name])) callback({ ...host.ctx, ...Object.fromEntries(names.map((name) => [name, host.services[name]])) })
    },
  }

  /** The page's context: its RPC caller posts the host's envelope and insists on getting one back. */
  host.page = {
    connection: {
      rpc: {
        async call(channel, method, payload) {
          const rpcId = crypto.randomUUID()
          const body = JSON.stringify({ type: 'client-request', rpcId, method, payload })
          const response = await host.routes.get(`${channel}/${method}`).fetch(new Request('http://dsh.invalid', { method: 'POST', body }))
          const { result, ...envelope } = await response.json()
          assert.deepEqual(envelope, { type: 'server-response', rpcId })
          if (!result.ok) assert.equal(keys(result.error), 'code,details,message')
          return result
        },
      },
    },
  }
  return host
}
