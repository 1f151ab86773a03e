// A stand-in for the services of DSH 0.2.2 and later, which cannot be installed beside the tests. It has nothing that only earlier
// hosts have, nor what DSH has deprecated. Its log refuses what DSH refuses on write or on the next load (session format 4).
import assert from 'node:assert/strict'
import { setImmediate as later } from 'node:timers/promises'

const SURFACE_TYPES = ['system/message', 'developer/message', 'user/message', 'assistant/message', 'tool/result']
const keys = (object) => Object.keys(object).sort().join()
const isFromUser = ({ source }) => source.kind === 'user'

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
  inheritedEventCount = 0
  /** Stands in for the `session/event` feed. */
  publish = () => {}

  constructor(id, version) {
    this.id = id
    this.header = { id, version, cwd: '/home/me/project' }
  }

  get seq() {
    return this.log.length
  }

  #last = (...types) => this.log.findLast(({ type }) => types.includes(type))

  append(type, data, { surfaceOp, sourceEventSeqs } = {}) {
    const event = { type, seq: this.log.length, time: Date.now(), data, surfaceOp, sourceEventSeqs }
    const { nodes } = this.surface
    assert.equal(SURFACE_TYPES.includes(type), surfaceOp !== undefined)
    if (type === 'user/message') checkUserMessage(data)
    if (type === 'todo/write') assert.equal(this.#last('turn/start', 'turn/end').type, 'turn/start', 'a to-do list is written inside a turn')
    if (type === 'session/title') {
      assert.equal(data.messageSeqs.length === 0, data.source.kind === 'user', 'exactly the automatic titles cite prompts')
      assert(data.messageSeqs.every((seq) => isFromUser(this.log[seq].data)))
    }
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
    this.publish(event)
    return event
  }

  startTurn() {
    const turn = (this.#last('turn/start')?.data.turn ?? 0) + 1
    this.append('turn/start', { turn })
    return turn
  }

  /** Appends a message from the user or, given a `kind`, from someone else. */
  say(content, kind = 'user') {
    const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content
    const source = kind === 'user' ? { kind, rpcId: 'first', clientTimeZone: 'Asia/Shanghai' } : { kind }
    return this.append('user/message', { id: crypto.randomUUID(), role: 'user', content: blocks, source }, { surfaceOp: 'append' }).seq
  }

  /** Appends a whole turn and returns the `seq` of its prompt. `lead` is injected ahead of the prompt, and `during` runs after it. */
  turn(content, { lead, during, answered = true } = {}) {
    const turn = this.startTurn()
    if (turn === 1) this.append('system/message', { turn, message: {} }, { surfaceOp: 'append' })
    if (lead) this.say(lead, 'time-context')
    const seq = this.say(content)
    during?.()
    if (answered) this.append('assistant/message', { turn, message: {} }, { surfaceOp: 'append' })
    this.append('turn/end', { turn, reason: answered ? { kind: 'completed' } : { kind: 'error', error: { code: 'TRANSPORT' } } })
    return seq
  }

  /** Sums up everything between the system prompt and the node `seq`. */
  compactBefore(seq) {
    const nodes = this.surface.nodes.slice(1, this.surface.nodes.indexOf(seq))
    const summary = { id: 'summary', role: 'user', content: [{ type: 'text', text: 'summary' }], source: { kind: 'compact-checkpoint' } }
    this.append('user/message', summary, { surfaceOp: { op: 'replace', startSeq: nodes[0], endSeq: nodes.at(-1) }, sourceEventSeqs: nodes })
  }

  /** Whether DSH offers Continue: the last turn failed, and none has started since. What is shadowed plays no part. */
  get canContinue() {
    return this.#last('turn/start', 'turn/end')?.data.reason?.kind === 'error'
  }
}

/** An agent whose model never answers, and that counts how often it would have been called. */
class Agent {
  status = 'idle'
  modelCalls = 0
  stop = new AbortController()
  picked = { provider: 'p', model: 'vision' }
  model = { current: () => this.picked }
  inbox = {
    nextTurn: [],
    nextStep: [],
    remove(id) {
      for (const list of ['nextTurn', 'nextStep']) this[list] = this[list].filter((message) => message.id !== id)
    },
  }

  #activity
  #wakeRequested = false

  constructor(ctx, session) {
    Object.assign(this, { ctx, session, id: session.id })
  }

  followup = (message) => this.#send(message, 'nextTurn', true)
  steer = (message) => this.#send(message, 'nextStep', true)
  inject = (message) => this.#send(message, 'nextStep', false)

  #send(message, list, wakes) {
    checkUserMessage(message)
    this.session.append('agent/inbox/spliced', { inserted: [message] })
    this.inbox[list].push(message)
    // A running agent only looks at its inbox again after a turn that had a step.
    if (wakes && this.status === 'idle') this.#wakeRequested = true
    this.#wake()
  }

  #wake() {
    if (this.#activity || !this.#wakeRequested) return
    this.#wakeRequested = false
    this.status = 'running'
    this.#occupy(this.#runTurn().finally(() => (this.status = 'idle')))
  }

  #occupy(work) {
    const done = work.finally(() => {
      this.#activity = undefined
      this.#wake()
    })
    this.#activity = done.catch(() => {})
    return done
  }

  async #runTurn() {
    const { session, inbox } = this
    const turn = session.startTurn()
    const claimed = [...inbox.nextStep.splice(0), ...inbox.nextTurn.splice(0, 1)]
    await later()
    const { messages } = await this.ctx.waterfall('agent/pre-step', { agent: this, messages: claimed }, () => ({ kind: 'enter', messages: claimed }))
    if (messages.length > 0) {
      session.append('step/start', { turn })
      await this.ctx.serial('agent/request', { agent: this })
      for (const message of messages) session.append('user/message', message, { surfaceOp: 'append' })
      this.modelCalls++
      session.append('step/end', { turn })
    }
    session.append('turn/end', { turn, reason: { kind: 'completed' } })
  }

  runMaintenance(job) {
    if (this.#activity) throw new Error('already has active work')
    return this.#occupy(Promise.resolve().then(() => job(this.stop.signal)))
  }

  async whenIdle() {
    while (this.#activity) await this.#activity
  }
}

function createContext(services) {
  const listeners = {}
  const ctx = {
    logger: { warn() {} },
    get: (name) => services[name],
    effect() {},
    inject(names, callback) {
      if (names.every((name) => services[name])) callback({ ...ctx, ...Object.fromEntries(names.map((name) => [name, services[name]])) })
    },
    on(name, listener, { prepend } = {}) {
      listeners[name] = (listeners[name] ?? []).toSpliced(prepend ? 0 : Infinity, 0, listener)
      return () => (listeners[name] = listeners[name].filter((other) => other !== listener))
    },
    emit: (name, ...args) => listeners[name]?.forEach((listener) => listener(...args)),
    async serial(name, payload) {
      for (const listener of listeners[name] ?? []) await listener(payload)
    },
    waterfall: (name, payload, last) => (listeners[name] ?? []).reduceRight((next, listener) => () => listener(payload, next), last)(),
  }
  return ctx
}

export function currentHost({ version = 4 } = {}) {
  const services = {}
  const ctx = createContext(services)
  const agents = new Map()
  const host = { ctx, services, agents, routes: new Map(), flushedTo: 0, openObservations: 0 }

  function addAgent(session) {
    session.publish = (event) => ctx.emit('session/event', session, event)
    agents.set(session.id, new Agent(ctx, session))
    return agents.get(session.id)
  }
  host.session = new Session('s', version)
  host.agent = addAgent(host.session)

  /** Makes a session from the first `count` events of another, and resolves to its agent. */
  host.fork = async (parent, count, origin) => {
    const session = new Session(`fork-${agents.size}`, version)
    Object.assign(session.header, { parentSession: parent.id, isSeeded: true, origin })
    for (const event of parent.log.slice(0, count)) session.append(event.type, event.data, event)
    session.inheritedEventCount = count
    session.append('session/end-seed', { inherited: true })
    const agent = addAgent(session)
    const wasRead = ({ id }) => session.log.some(({ type, data }) => type === 'user/message' && data.id === id)
    agent.inbox.nextTurn = session.log.flatMap(({ data }) => data.inserted ?? []).filter((message) => !wasRead(message))
    // The agent is busy until every listener has finished.
    await agent.runMaintenance(() => ctx.serial('agent/created', { agent, source: 'startup' }))
    return agent
  }

  const titleOf = (session) => session.log.findLast(({ type }) => type === 'session/title')?.data
  Object.assign(services, {
    connection: {
      fetch: {
        register(route) {
          assert.match(route.path, /^\/api(\/[\w$.-]+)+$/)
          assert.deepEqual([route.methods, route.requestBody], [['POST'], 'buffered'], 'only a buffered body is bounded')
          host.routes.set(route.path, route)
        },
      },
    },
    agents: { get: (id) => agents.get(id), list: () => [...agents.values()] },
    sessionController: {
      resolveAgent: async (id) => (agents.has(id) ? { agent: agents.get(id) } : { error: new Error(`session "${id}" not found`) }),
      fork: async ({ sessionId, atSeq }) => ({ sessionId: (await host.fork(agents.get(sessionId).session, atSeq + 1)).id }),
    },
    sessionQuery: {
      async observeSession(id) {
        host.openObservations++
        return { events: Object.freeze([...agents.get(id).session.log]), [Symbol.dispose]: () => host.openObservations-- }
      },
      listSessions: async () => [...agents.values()].map(({ session }) => ({ header: session.header })),
      readTitleSnapshots: async (ids) => ids.map((id) => ({ status: 'fulfilled', value: { title: titleOf(agents.get(id).session) } })),
    },
    sessionTitle: {
      registration: undefined,
      get: titleOf,
      rename: (session, title) => session.append('session/title', { title, messageSeqs: [], source: { kind: 'user' } }).data,
      async refresh(session) {
        const prompts = session.log.filter(({ type, data }) => type === 'user/message' && isFromUser(data))
        const messages = prompts.map(({ seq, data }) => ({ seq, text: data.content[0].text }))
        const result = await this.registration.provider.generate({ session, messages, currentTitle: titleOf(session) })
        session.append('session/title', { ...result, source: { kind: 'provider' } })
      },
    },
    sessions: {
      async flush(session) {
        host.flushedTo = session.log.length
        return true
      },
    },
    commands: { list: () => [] },
    workspaceRegistry: { archivedSessionIds: [] },
    llm: {
      async resolveModelInfo(provider, model) {
        if (provider !== 'p') throw new Error(`no adapter for ${provider}`)
        return { vision: { inputModalities: ['text', 'image'] }, text: { inputModalities: ['text'] }, unlisted: {} }[model]
      },
    },
    attachments: {
      imageLimits: { mediaTypes: ['image/png'], maxImageBytes: 2 ** 20, maxImagesPerMessage: 3, maxMessageImageBytes: 2 ** 20 },
      validateImage: async () => {},
      saveImages: async (images) => images.map(({ data, ...rest }) => ({ attachmentId: String(data), bytes: data.length, ...rest })),
    },
  })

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
