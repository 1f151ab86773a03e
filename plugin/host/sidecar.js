// Keeps the sidecar's watcher running for one profile, and runs its one-shot commands.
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
  #stopped = false
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #watcher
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
    for (let deaths = 0; !this.#stopped; deaths++) {
      // Found anew each time, which brings back a binary that was deleted.
      const binary = await findBinary({
        user: profile,
        warn: (message) => this.#status.log('warn', message),
        building: (message) => this.#status.waiting('warn', message),
      })
      this.#found = { binary, profile }
      if (this.#stopped) return
      const began = Date.now()
      const { failure = 'exited unasked' } = await this.#watchOnce()
      if (this.#stopped) return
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
    this.#stopped = true
    this.#watcher?.stdin?.end()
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
    this.#watcher = child
    const silence = setTimeout(() => child.kill('SIGKILL'), HELLO_MS).unref()
    /** @type {string | undefined} */
    let mismatch
    /** @type {(event: any) => void} */
    let receive = (hello) => {
      clearTimeout(silence)
      mismatch = checkHello(hello, child.spawnfile)
      if (mismatch) child.kill('SIGKILL')
      receive = (event) => {
        if (event?.type === 'status' && typeof event.message === 'string' && !mismatch && !this.#stopped) this.#status.report(event)
      }
    }
    // Not node:readline, which DSH has not loaded and which would take a tenth of the plugin's time at boot.
    let rest = ''
    child.stdout?.setEncoding('utf8').on('data', (text) => {
      const lines = (rest + text).split('\n')
      rest = lines.pop() ?? ''
      for (const line of lines) receive(parse(line))
    })
    const ending = await ended
    clearTimeout(silence)
    if (mismatch) throw new Error(mismatch)
    return ending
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
 * @returns {string | undefined} What is wrong, if anything.
 */
function checkHello(hello, binary) {
  if (hello?.type === 'hello' && hello.protocol === manifest.protocol) return undefined
  const found = hello?.type === 'hello' ? `is version ${hello.version} and speaks protocol ${hello.protocol}` : 'did not answer as a sidecar'
  return `${binary} ${found}, but this plugin is version ${manifest.version} and needs protocol ${manifest.protocol}. ${remedy('Reinstall dsh-channel-guard')}`
}

/** @param {string} usual */
const remedy = (usual) => `${process.env.DSH_CHANNEL_GUARD_BINARY ? 'Correct or unset DSH_CHANNEL_GUARD_BINARY' : usual} and restart DSH.`
