// What the guard knows of the patch and of its sidecar, and how it tells the terminal, the page and the live guard.
import { oneLine, printWarning } from './log.js'

/**
 * The outcome of one pass of the watcher.
 * @typedef {object} Report
 * @property {'applied' | 'ok' | 'held' | 'unsupported' | 'missing' | 'failed'} state
 * @property {'info' | 'warn'} level
 * @property {string} message
 * @property {number} [patchedAt] When our blocks were last written, in Unix milliseconds.
 * @property {boolean} [rival] dsh-kimi-channel-guard is installed too.
 *
 * @typedef {{kind: 'restart' | 'unsupported' | 'failed' | 'sidecar' | 'rival', reason: string}} Notice
 */

const FIRST_REPORT_MS = 3000
const PATCHED_LATE = 'Subscriptions was patched after this DSH started. Restart DSH to load the patch.'

export class Status {
  /** @type {Report | undefined} */
  #report
  /** @type {string | undefined} Why DSH must restart. Once true it stays so: the loaded code does not change. */
  #restart
  /** @type {string | undefined} Why there is no watcher. */
  #failure
  #starting = 'The sidecar is starting.'
  #logger

  /** @type {PromiseWithResolvers<void> | undefined} Open while a first report is expected at any moment. */
  #firstReport = Promise.withResolvers()

  /** @param {Record<'info' | 'warn', (format: string, message: string) => void>} logger */
  constructor(logger) {
    this.#logger = logger
  }

  /**
   * DSH's logger only fills a buffer, so what a user must see also goes to stderr.
   * @param {'info' | 'warn'} level
   * @param {string} message
   */
  log(level, message) {
    this.#logger[level]('%s', oneLine(message))
    if (level === 'warn') printWarning(message)
  }

  /**
   * The watcher is being built or restarted, which no reply should wait for.
   * @param {'info' | 'warn'} level
   * @param {string} message
   */
  waiting(level, message) {
    this.#starting = oneLine(message)
    this.log(level, message)
    this.#stopWaiting()
  }

  /** @param {string} reason */
  fail(reason) {
    this.#failure = oneLine(`${reason} Until then the guard cannot patch Subscriptions${this.held ? '' : '; live replies are still guarded'}.`)
    this.log('warn', this.#failure)
    this.#stopWaiting()
  }

  /** @param {Report} report */
  report(report) {
    const { state, level, message, patchedAt = 0 } = report
    // A restarted watcher says again what the last one said.
    if (state === 'applied' || message !== this.#report?.message) this.log(level === 'warn' ? 'warn' : 'info', message)
    if (state === 'applied') this.#restart = message
    else if (state === 'ok' && !this.#restart && patchedAt > performance.timeOrigin) this.log('warn', (this.#restart = PATCHED_LATE))
    this.#report = report
    this.#stopWaiting()
  }

  get held() {
    return this.#report?.state === 'held'
  }

  /** Returns a bounded wait for a starting watcher's first report, or nothing if there is none to wait for. */
  pending() {
    if (!this.#firstReport) return undefined
    const timer = setTimeout(() => this.#stopWaiting(), FIRST_REPORT_MS)
    return this.#firstReport.promise.then(() => clearTimeout(timer))
  }

  /** The state in words, a line for each fact. */
  describe() {
    const facts = [this.#report?.message, this.#failure, this.notice()?.reason].filter(Boolean)
    return facts.length ? [...new Set(facts)].join('\n') : this.#starting
  }

  /**
   * What the page should show, which is nothing when all is well.
   * @returns {Notice | null}
   */
  notice() {
    if (this.#failure) return { kind: 'sidecar', reason: this.#failure }
    if (!this.#report) return null
    const { state, message, rival } = this.#report
    if (state === 'unsupported' || state === 'failed') return { kind: state, reason: message }
    if (this.#restart && (state === 'applied' || state === 'ok')) return { kind: 'restart', reason: this.#restart }
    return rival ? { kind: 'rival', reason: message } : null
  }

  #stopWaiting() {
    this.#firstReport?.resolve()
    this.#firstReport = undefined
  }
}
