// One running DSH process, and the web API of one that serves.
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { until } from './until.js'

const pinnedDsh = fileURLToPath(new URL('../host/node_modules/@deepseek-ai/dsh/lib/bin.js', import.meta.url))

export class Dsh {
  stdout = ''
  stderr = ''
  running = true

  constructor(args, { cwd, env }) {
    this.cwd = cwd
    // The canary names the script of another DSH in E2E_DSH.
    this.child = spawn(process.execPath, [env.E2E_DSH ?? pinnedDsh, ...args], { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] })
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

  /** POSTs an RPC envelope to `${channel}/${method}` and returns its value, or throws its error. */
  async api(method, payload = {}, channel = '/api') {
    const response = await fetch(new URL(`${channel}/${method}`, this.url), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
    if (!response.ok) throw new Error(`${method}: HTTP ${response.status} ${await response.text()}`)
    const { result } = await response.json()
    if (!result.ok) throw Object.assign(new Error(`${method}: ${result.error.message}`), { code: result.error.code })
    return result.value
  }

  /** Returns the id of a new session in the test's workspace. */
  async newSession() {
    const { workspace } = await this.api('workspace.create', { path: this.cwd })
    return (await this.api('session.create', { workspaceId: workspace.workspaceId })).sessionId
  }

  async events(sessionId) {
    const { events } = await this.api('session.history', { sessionId, maxMessages: 100_000 })
    return events.map((entry) => entry.event)
  }

  /** Queues a prompt, given as text or as content parts, without waiting for the reply. */
  send(sessionId, content) {
    return this.api('session.prompt', { sessionId, mode: 'queue', content: typeof content === 'string' ? [{ type: 'text', text: content }] : content })
  }

  /** Sends a prompt, waits for its turn to end and returns the events that it added. */
  async prompt(sessionId, content) {
    const before = (await this.events(sessionId)).at(-1)?.seq ?? -1
    await this.send(sessionId, content)
    return until(async () => {
      const added = (await this.events(sessionId)).filter((event) => event.seq > before)
      return added.some((event) => event.type === 'turn/end') && added
    }, 'the turn to end')
  }

  /** Runs a slash command and returns its `{kind, text}`. */
  async command(sessionId, line) {
    return (await this.api('commands/execute', { args: { agentId: sessionId, line, images: [] } }))?.result
  }
}
