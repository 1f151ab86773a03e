// Keeps the sidecar's watcher running for one profile, and runs its one-shot commands.
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import manifest from '../../manifest.json' with { type: 'json' }
import { findBinary } from './binary.js'
import { startChild } from './child.js'
import { dshHome, stateDir } from './paths.js'

const BACKOFF_MS = [100, 500, 2000, 5000]
/** A watcher that lived this long was healthy, and its death starts a new count. */
const HEALTHY_MS = 60_000
const HELLO_MS = 30_000

export class Sidecar {
  #stopping = new AbortController()
  /** @type {{binary: string, profile: string} | undefined} */
  #found
  #status

  /** @param {import('./status.js').Status} status */
  constructor(status) {
    this.#status = status
  }

  /**
   * Runs the watcher until `stop`, restarting it when it dies. Rejects with the cause and the remedy on giving up.
   * @param {string} profile
   */
  async watch(profile) {
    const { signal } = this.#stopping
    for (let deaths = 0; !signal.aborted; deaths++) {
      // Found anew each time, which brings back a binary that was deleted.
      const binary = await findBinary({
        user: profile,
        warn: (message) => this.#status.log('warn', message),
        building: (message) => this.#status.waiting('warn', message),
      })
      this.#found = { binary, profile }
      if (signal.aborted) return
      const began = Date.now()
      const { failure = 'exited unasked' } = await this.#watchOnce()
      if (signal.aborted) return
      if (Date.now() - began > HEALTHY_MS) deaths = 0
      if (deaths === BACKOFF_MS.length) {
        throw new Error(`Gave up on the sidecar after ${deaths + 1} tries: ${binary} ${failure}. ${remedy(`See guard.log in ${stateDir()}, delete the bin directory there`)}`)
      }
      // The first death is printed, since a headless DSH may be gone before the last.
      this.#status.waiting(deaths === 0 ? 'warn' : 'info', `The sidecar ${binary} ${failure}. Starting it again.`)
      await sleep(BACKOFF_MS[deaths], undefined, { ref: false })
    }
  }

  /** The watcher finishes a pass under way, then exits. */
  stop() {
    this.#stopping.abort()
  }

  /**
   * @param {'apply' | 'restore'} command
   * @returns {Promise<{restartRequired?: boolean}>} Rejects with the sidecar's reason.
   */
  async run(command) {
    const { child, ended } = this.#start(command)
    let stdout = ''
    child.stdout?.setEncoding('utf8').on('data', (text) => (stdout += text))
    const { failure, said } = await ended
    if (failure) throw new Error(said || `The sidecar ${failure}.`)
    return JSON.parse(stdout)
  }

  /** @param {string} command */
  #start(command) {
    if (!this.#found) throw new Error(this.#status.describe())
    const { binary, profile } = this.#found
    const env = { ...process.env, DSH_HOME: dshHome(), DSH_PROFILE_DIR: undefined }
    try {
      return startChild(binary, [command, '--json', '--profile-dir', profile], { env })
    } catch (cause) {
      // Node throws, instead of emitting, when the system refuses the file as a program.
      const { code } = /** @type {NodeJS.ErrnoException} */ (cause)
      throw new Error(`${binary} could not be started (${code}). ${remedy('Check that no antivirus blocks it, delete it')}`, { cause })
    }
  }

  async #watchOnce() {
    const { child, ended } = this.#start('watch')
    if (!child.pid) return ended
    const hangUp = () => child.stdin.end()
    this.#stopping.signal.addEventListener('abort', hangUp)
    const silence = setTimeout(() => child.kill('SIGKILL'), HELLO_MS).unref()
    try {
      let greeted = false
      for await (const line of createInterface({ input: child.stdout })) {
        const event = parse(line)
        if (!greeted) {
          checkHello(event, child.spawnfile)
          clearTimeout(silence)
          greeted = true
        } else if (event?.type === 'status' && !this.#stopping.signal.aborted) this.#status.report(event)
      }
      return await ended
    } finally {
      clearTimeout(silence)
      this.#stopping.signal.removeEventListener('abort', hangUp)
      child.kill()
    }
  }
}

/** @param {string} line */
function parse(line) {
  try {
    return JSON.parse(line)
  } catch {
    return undefined
  }
}

/**
 * @param {{type?: unknown, protocol?: unknown, version?: unknown} | undefined} hello
 * @param {string} binary
 */
function checkHello(hello, binary) {
  if (hello?.type === 'hello' && hello.protocol === manifest.protocol) return
  const found = hello?.type === 'hello' ? `is version ${hello.version} and speaks protocol ${hello.protocol}` : 'did not answer as a sidecar'
  throw new Error(`${binary} ${found}, but this plugin is version ${manifest.version} and needs protocol ${manifest.protocol}. ${remedy('Reinstall dsh-channel-guard')}`)
}

/** @param {string} usual */
const remedy = (usual) => `${process.env.DSH_CHANNEL_GUARD_BINARY ? 'Correct or unset DSH_CHANNEL_GUARD_BINARY' : usual} and restart DSH.`
