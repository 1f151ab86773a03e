// One running DSH process, and the web API of one that serves.
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { globSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { until } from './until.js'

export const hostDir = fileURLToPath(new URL('../host', import.meta.url))

/** The executable that e2e/host/requirements.txt pins. */
function pinnedDsh() {
  const pattern = `installed/deepseek_harness_runtime/runtime/deepseek-harness-sdk-runtime-*-${process.arch}{,.exe}`
  const [executable] = globSync(pattern, { cwd: hostDir })
  if (!executable) throw new Error(`DSH is not installed in ${hostDir}. Use the npm scripts, which install it.`)
  return join(hostDir, executable)
}

export class Dsh {
  stdout = ''
  stderr = ''
  running = true

  constructor(args, { cwd, env }) {
    this.cwd = cwd
    // E2E_DSH names the script of a DSH from npm, as the canary does.
    const [program, ...script] = env.E2E_DSH ? [process.execPath, env.E2E_DSH] : [pinnedDsh()]
    this.child = spawn(program, [...script, ...args], { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] })
    for (const name of ['stdout', 'stderr']) this.child[name].setEncoding('utf8').on('data', (text) => (this[name] += text))
    /** Resolves to the exit code once all output is in. */
    this.exited = once(this.child, 'close').then(([code]) => {
      this.running = false
      return code
    })
  }

  /** Waits until `pattern` has appeared `times` times on a stream, and returns the last of those matches. */
  printed(pattern, { on = 'stderr', times = 1 } = {}) {
    const what = () => `${pattern} on ${on}. DSH printed:\n${this.stdout}${this.stderr}`
    return until(() => {
      const match = [...this[on].matchAll(new RegExp(pattern, 'g'))][times - 1]
      if (!match && !this.running) throw new Error(`DSH exited without ${what()}`)
      return match
    }, what)
  }

  stop(signal = 'SIGTERM') {
    this.child.kill(signal)
    return this.exited
  }

  /** Waits until DSH serves, and logs in. `loginUrl` is what a browser opens, and `url` is the bare origin. */
  async logIn() {
    this.loginUrl = (await this.printed(/(http:\/\/127\.0\.0\.1:\d+\S*)\s/, { on: 'stdout' }))[1]
    this.url = new URL(this.loginUrl).origin
    const { headers } = await fetch(this.loginUrl, { redirect: 'manual' })
    this.cookie = headers.getSetCookie().map((cookie) => cookie.split(';')[0]).join('; ')
  }

  /** POSTs an RPC envelope to `/api/${method}` and returns its value, or throws its error. */
  async api(method, payload = {}) {
    const response = await fetch(new URL(`/api/${method}`, this.url), {
      method: 'POST',
      // On a busy machine, DSH may close an idle connection just as it is used again.
      headers: { 'content-type': 'application/json', cookie: this.cookie, connection: 'close' },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
    if (!response.ok) throw new Error(`${method}: HTTP ${response.status} ${await response.text()}`)
    const { result } = await response.json()
    if (!result.ok) throw Object.assign(new Error(`${method}: ${result.error.message}`), { code: result.error.code })
    return result.value
  }

  /** Calls one of DSH's methods that take a single request, such as `session/cancel`. */
  call(method, request) {
    return this.api(method, { args: { request } })
  }

  /** Returns the id of a new session in the test's workspace. */
  async newSession() {
    const { workspace } = await this.call('workspace/create', { path: this.cwd })
    return (await this.call('session/create', { workspaceId: workspace.workspaceId })).sessionId
  }

  async events(sessionId) {
    const { kind, asOfSeq } = await this.call('session/projections', { sessionId })
    // An old log has no numbers until DSH has migrated it, which it does when it opens the session's agent.
    if (kind === 'migration-required') return this.api('commands/list', { args: { agentId: sessionId } }).then(() => this.events(sessionId))
    const { records } = await this.call('session/page', { address: { kind: 'session', sessionId }, throughSeq: asOfSeq, maxMessages: 100_000 })
    return records.map((record) => record.event)
  }

  /** Queues a prompt, given as text or as content parts, without waiting for the reply. `more` is merged into the request. */
  send(sessionId, content, more) {
    const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : content
    return this.call('session/prompt', { sessionId, requestId: randomUUID(), mode: 'queue', content: parts, ...more })
  }

  /** Sends a prompt, waits for its turn to end and returns the events that it added. */
  async prompt(sessionId, content, more) {
    const before = (await this.events(sessionId)).at(-1)?.seq ?? -1
    await this.send(sessionId, content, more)
    return until(async () => {
      const added = (await this.events(sessionId)).filter((event) => event.seq > before)
      return added.some((event) => event.type === 'turn/end') && added
    }, 'the turn to end')
  }

  /** Runs a slash command and returns its `{kind, text}`. */
  async command(sessionId, line) {
    return (await this.api('commands/execute', { args: { agentId: sessionId, line, submittedAttachments: [] } }))?.result
  }
}
