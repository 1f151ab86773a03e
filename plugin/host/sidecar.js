// Keeps the sidecar's watcher running and answering for one profile, and runs its one-shot commands.
import manifest from '../../manifest.json' with { type: 'json' }
import { findBinary, WatcherFailure } from './binary.js'
import { startChild } from './child.js'
import { ownDsh, supplyPackagesFor } from './dsh-packages.js'
import { note, safely, warn } from './log.js'
import { dshHome, ownNode, profileDir, stateDir } from './paths.js'

/**
 * A status line of the watcher. internal/watch/protocol.go describes each key.
 * @typedef {object} Report
 * @property {'applied' | 'ok' | 'held' | 'unsupported' | 'missing' | 'failed' | 'unknown'} state The last is the plugin's own.
 * @property {'info' | 'warn'} level
 * @property {string} summary The state in words, with nothing about restarting.
 * @property {string} [root]
 * @property {string} [version]
 * @property {string} [receipt]
 * @property {string} [profile]
 * @property {boolean} [rival]
 * @property {string} [cause]
 * @property {string} [problem] Why Kimi is not protected. Other fixes may have been written all the same.
 * @property {'unsupported' | 'kimi-left-out' | 'left-out' | 'patch-failed'} [trouble]
 * @property {import('./state.js').Cover} [protection] How a DSH stands that runs this package with `blocks` loaded.
 * @property {import('./state.js').FamilyState[]} [families]
 * @property {string} [lastPatchedVersion]
 * @property {string} [goBack] A command that installs `lastPatchedVersion`.
 * @property {Finding[]} [fixes]
 * @property {PatchBlock[]} [blocks]
 * @property {Record<string, string>} [sources] The SHA-256 of each file that was proven, with no patch block.
 * @property {boolean} [kimiGetsReasoning]
 * @property {boolean} [loadsLive]
 * @property {boolean} [scanned] It answers a `scan`.
 *
 * @typedef {{id: string, fix: string, file: string, state: string, patched?: boolean, reason?: string, detail?: string, sandboxOnly?: boolean}} Finding
 * @typedef {{file: string, id: string, code: string, wraps: {export: string}[]}} PatchBlock
 */

/**
 * @typedef {object} Listener
 * @property {(report: Report) => void} report
 * @property {(health: import('./state.js').WatcherHealth) => void} health
 */

/** The pauses before each new start of a watcher that keeps stopping. After the last, it is given up. */
const BACKOFF_MS = [100, 500, 2000, 5000]
/** A watcher that lived this long was healthy, and its death starts a new count. */
const HEALTHY_MS = 60_000
/** The watcher exits with this code to be started from a fresh copy, after its own file was deleted. */
const EXIT_FOR_FRESH_COPY = 75

/** Silence is counted in pings and not read from a clock, so a computer that slept does not find its watcher stuck. */
const PING_MS = 3000
const PINGS_UNTIL_UNRESPONSIVE = 3
/** The watcher answers between passes, and a pass may give 32 seconds to the proof and wait a minute for the lock. */
const PINGS_UNTIL_REPLACED = 32
/** An antivirus can take long over a program that it has not seen before. */
const PINGS_UNTIL_HELLO = 10

const STOPPED = 'the background program stopped'

export class Sidecar {
  #stopped = false
  #isKeeping = false
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #watcher
  /** Whether the watcher has said hello, and so is known to understand requests. */
  #canSend = false
  /** @type {Promise<string> | undefined} A search for the binary that is under way, and may be building it. */
  #finding
  /** @type {{resolve: (sources: string[]) => void, reject: (error: Error) => void}[]} */
  #awaitingSources = []
  /** @type {(() => void)[]} Called at the next report that is sure to be newer than they are. */
  #awaitingReport = []
  #ctx
  #listener

  /**
   * @param {import('../compat.js').Context} ctx
   * @param {Listener} listener
   */
  constructor(ctx, listener) {
    this.#ctx = ctx
    this.#listener = listener
  }

  /** Keeps a watcher running until `stop`. After it was given up, this tries again. */
  async start() {
    if (this.#isKeeping) return
    this.#isKeeping = true
    this.#listener.health({ state: 'starting' })
    try {
      await this.#keepWatching()
    } catch (error) {
      const cause = error instanceof WatcherFailure ? error.code : 'no-binary'
      if (!this.#stopped) this.#listener.health({ state: 'failed', cause, detail: /** @type {Error} */ (error).message })
    }
    this.#isKeeping = false
    this.#release(this.#awaitingReport.length)
  }

  /** The watcher finishes a pass under way, then exits. */
  stop() {
    this.#stopped = true
    this.#watcher?.stdin?.end()
  }

  /**
   * Makes the watcher look at once.
   * @returns {Promise<void>} Resolves after the listener has had the report, or when there will be none.
   */
  async scan() {
    if (!this.#isKeeping) return
    this.#send({ type: 'scan' })
    await new Promise((resolve) => this.#awaitingReport.push(() => resolve(undefined)))
  }

  /** @type {import('./activation/activate.js').Identify} */
  identify = (texts) => new Promise((resolve, reject) => {
    if (!this.#canSend) throw new Error(STOPPED)
    this.#awaitingSources.push({ resolve, reject })
    this.#send({ type: 'identify', texts })
  })

  /**
   * Adds a line to guard.log, which only the sidecar writes.
   * @param {string} message
   */
  addToLog(message) {
    this.#send({ type: 'log', message })
  }

  /**
   * Rejects with the sidecar's reason.
   * @param {'apply' | 'restore'} command
   */
  async run(command) {
    const { child, ended } = this.#spawn(await this.#findBinary(), command)
    child.stdout?.resume()
    const { failure, said } = await ended
    if (failure) throw new Error(said || `The background program ${failure}.`)
  }

  /** It is found anew for each start, which brings back a binary that was deleted with the state directory. */
  #findBinary() {
    return (this.#finding ??= findBinary({
      user: this.#findProfile(),
      warn: (message) => warn(this.#ctx, message),
      building: (detail) => {
        warn(this.#ctx, detail)
        this.#listener.health({ state: 'building', detail })
      },
    }).finally(() => (this.#finding = undefined)))
  }

  async #keepWatching() {
    for (let deaths = 0; !this.#stopped; deaths++) {
      const binary = await this.#findBinary()
      if (this.#stopped) return

      const began = Date.now()
      const { failure, wantsFreshCopy } = await this.#watchOnce(binary)
      if (this.#stopped) return
      if (Date.now() - began > HEALTHY_MS) deaths = 0
      if (deaths === BACKOFF_MS.length) {
        const fault = `Gave up on the background program after ${deaths + 1} tries: ${binary} ${failure}.`
        throw failureOfBinary('keeps-stopping', `${fault} See guard.log in ${stateDir()}.`)
      }
      // The first death is printed, since a headless DSH may be gone before the last.
      const say = deaths === 0 && !wantsFreshCopy ? warn : note
      say(this.#ctx, `The background program ${binary} ${failure}. Starting it again.`)
      this.#listener.health({ state: 'restarting' })
      await new Promise((resolve) => setTimeout(resolve, BACKOFF_MS[deaths]).unref())
    }
  }

  #findProfile() {
    try {
      return profileDir(this.#ctx)
    } catch (error) {
      throw new WatcherFailure('no-profile', /** @type {Error} */ (error).message)
    }
  }

  /**
   * Runs one watcher until it ends, and ends it if it is not ours or stops answering.
   * @param {string} binary
   */
  async #watchOnce(binary) {
    const { child, ended } = this.#spawn(binary, 'watch')
    this.#watcher = child
    /** @type {WatcherFailure | undefined} */
    let mismatch
    let hasGreeted = false
    let hasReported = false
    /** Scans that were asked for before this watcher could hear them. Its first report answers them all. */
    let unheardScans = 0
    let silentPings = 0
    let wasStuck = false

    const heartbeat = setInterval(() => {
      if (silentPings >= (hasGreeted ? PINGS_UNTIL_REPLACED : PINGS_UNTIL_HELLO)) wasStuck = child.kill('SIGKILL')
      else if (silentPings >= PINGS_UNTIL_UNRESPONSIVE) this.#listener.health({ state: 'unresponsive' })
      silentPings++
      this.#send({ type: 'ping' })
    }, PING_MS).unref()

    /** @param {any} line */
    const receive = (line) => {
      if (mismatch) return
      if (!hasGreeted) {
        hasGreeted = true
        unheardScans = this.#awaitingReport.length
        mismatch = checkHello(line, binary)
        if (mismatch) child.kill('SIGKILL')
        else this.#canSend = true
        return
      }
      if (line?.type === 'identified') this.#awaitingSources.shift()?.resolve(line.sources)
      const isReport = line?.type === 'status' && typeof line.summary === 'string'
      if (this.#stopped || !(isReport || line?.type === 'pong')) return
      silentPings = 0
      if (isReport) {
        this.#listener.report(line)
        void safely(this.#ctx, "DSH's packages could not be copied for a test of Subscriptions", () => supplyPackagesFor(line))
        this.#release(unheardScans + (line.scanned ? 1 : 0))
        unheardScans = 0
        hasReported = true
      }
      this.#listener.health({ state: hasReported ? 'running' : 'starting' })
    }
    readLines(child, (line) => safely(this.#ctx, 'A line of the background program was passed over', () => receive(line)))

    const { failure = 'exited unasked', code } = await ended
    clearInterval(heartbeat)
    this.#canSend = false
    for (const { reject } of this.#awaitingSources.splice(0)) reject(new Error(STOPPED))
    if (mismatch) throw mismatch
    if (code === 'ENOENT' && process.env.DSH_CHANNEL_GUARD_BINARY) throw cannotStart(binary, code)
    return { failure: wasStuck ? 'stopped answering' : failure, wantsFreshCopy: child.exitCode === EXIT_FOR_FRESH_COPY }
  }

  /**
   * @param {string} binary
   * @param {string} command
   */
  #spawn(binary, command) {
    const profile = this.#findProfile()
    // Under the plugin, the sidecar leaves it to the plugin to say whether DSH must be restarted.
    const env = { ...ownNode(), ...ownDsh(), ...process.env, DSH_HOME: dshHome(), DSH_PROFILE_DIR: undefined, DSH_CHANNEL_GUARD_PLUGIN: '1' }
    try {
      return startChild(binary, [command, '--json', '--profile-dir', profile], { env })
    } catch (error) {
      // Node throws, instead of emitting, when the system refuses the file as a program.
      throw cannotStart(binary, /** @type {NodeJS.ErrnoException} */ (error).code)
    }
  }

  /** @param {object} line */
  #send(line) {
    if (this.#canSend && !this.#stopped) this.#watcher?.stdin?.write(`${JSON.stringify(line)}\n`)
  }

  /** @param {number} count How many of the callers of `scan`, the earliest first, have their answer. */
  #release(count) {
    for (const resolve of this.#awaitingReport.splice(0, count)) resolve()
  }
}

/**
 * Calls `receive` with each line of JSON that a child prints, or with nothing for a line that is not JSON.
 * Loading node:readline for this would take a tenth of the plugin's time at boot.
 * @param {import('node:child_process').ChildProcess} child
 * @param {(line: any) => void} receive
 */
function readLines(child, receive) {
  let unfinished = ''
  child.stdout?.setEncoding('utf8').on('data', (text) => {
    const lines = (unfinished + text).split('\n')
    unfinished = lines.pop() ?? ''
    for (const line of lines) receive(parseJson(line))
  })
}

/** @param {string} line */
function parseJson(line) {
  try {
    return JSON.parse(line)
  } catch {
    return undefined
  }
}

/**
 * @param {{type?: unknown, protocol?: unknown, version?: unknown} | undefined} hello
 * @param {string} binary
 * @returns {WatcherFailure | undefined} What is wrong, if anything.
 */
function checkHello(hello, binary) {
  if (hello?.type === 'hello' && hello.protocol === manifest.protocol) return undefined
  const found = hello?.type === 'hello' ? `is version ${hello.version} and speaks protocol ${hello.protocol}` : "did not answer as Channel Guard's background program"
  const fault = `${binary} ${found}, but this plugin is version ${manifest.version} and needs protocol ${manifest.protocol}.`
  return failureOfBinary('wrong-version', fault)
}

/** @type {(binary: string, code: string | undefined) => WatcherFailure} */
function cannotStart(binary, code) {
  return failureOfBinary('cannot-start', `${binary} could not be started (${code}).`)
}

/**
 * Whatever is wrong with a binary that the user named, the remedy is to name another or none.
 * @type {(code: string, fault: string) => WatcherFailure}
 */
function failureOfBinary(code, fault) {
  if (process.env.DSH_CHANNEL_GUARD_BINARY) return new WatcherFailure('named-binary', `${fault} Correct or unset DSH_CHANNEL_GUARD_BINARY and restart DSH.`)
  return new WatcherFailure(code, fault)
}
