// The one place that knows what is on disk, what DSH is running and how the watcher is. It acts on each report.
import { hostStarted } from '../features.js'
import { followReport, refusal } from './activation/index.js'
import { allLoadedBlocks, areSameModules, blocksIn, exportClassOf, hasRightBlock, LoadedModules, newestInstances } from './activation/modules.js'
import { note, warn } from './log.js'
import { isWritten, leavesKimiOut, Sidecar } from './sidecar.js'

/** @import { Running } from './activation/index.js' */
/** @import { Report } from './sidecar.js' */
/** @import { WatcherHealth } from './state.js' */

/** The longest that requests wait for a patch that is on its way, which usually takes a fraction of a second. */
const PATCH_WAIT_MS = 8000
/** The longest that a user who asks for the state waits for the watcher to look again. */
const FRESH_LOOK_MS = 2000

export class Guard {
  /** @type {Report | undefined} The watcher's last report. */
  report
  /** @type {Running} */
  running = { modules: [] }
  /** @type {WatcherHealth} */
  watcher = { state: 'starting' }

  /** @type {Map<string | undefined, {repliesParted: number, callsStopped: number}>} */
  #activity = new Map()
  /** @type {Set<Promise<unknown>>} The work after which the running code may be different. */
  #underWay = new Set()
  /** @type {Promise<void> | undefined} The wait that requests share. Once it has run out, later ones do not wait. */
  #sharedWait
  /** Reports are followed one after another. */
  #following = Promise.resolve()
  /** @type {Running['modules']} The modules for which a report has been followed or asked for. */
  #modulesSeen = []
  /** @type {string | undefined} */
  #lastAnnounced
  #stopped = false
  #ctx
  #sidecar
  #loaded

  /** @param {import('../compat.js').Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
    this.#loaded = new LoadedModules(ctx)
    this.#sidecar = new Sidecar(ctx, {
      report: (report) => this.#receive(report),
      health: (health) => this.#setHealth(health),
      log: (level, message) => (level === 'warn' ? warn : note)(ctx, message),
    })
  }

  start() {
    this.#sidecar.start()
    this.#track(this.#sidecar.scan())
  }

  /** Loaded patch blocks stay in force, as they stay on disk. */
  stop() {
    this.#stopped = true
    this.#sidecar.stop()
  }

  /** Whether the user has turned the guard off. */
  get isOff() {
    return this.report?.state === 'held'
  }

  /** Whether the running code may be about to change. */
  get isBusy() {
    return this.#underWay.size > 0
  }

  /** The modules of Subscriptions as they are at this moment, or nothing if this host does not tell. */
  modules() {
    return this.#loaded.list()
  }

  /**
   * Whether a provider is known to be DSH's own or another plugin's, so that no patch reaches it. Its name does not tell,
   * since another plugin may have taken `kimi` first.
   * @param {string | undefined} provider
   */
  isOutsideSubscriptions(provider) {
    const adapter = this.#adapters()?.get(provider)?.adapter
    const modules = this.modules()
    return adapter !== undefined && modules !== undefined && !exportClassOf(modules, adapter)
  }

  /** Whether DSH is running a Subscriptions. One that has been uninstalled runs on for as long as DSH keeps its providers. */
  get runsSubscriptions() {
    if (this.modules()?.length === 0) return false
    if (this.report?.state !== 'missing') return true
    return [...this.#adapters()?.values() ?? []].some(({ adapter }) => exportClassOf(this.modules() ?? [], adapter))
  }

  /** @returns {Map<string | undefined, {adapter: object}> | undefined} DSH's own record of what serves each provider. */
  #adapters() {
    return this.#ctx.get('llm')?.adapters
  }

  /** The names of the fixes that are in force in the modules that DSH uses, as those modules tell it. */
  loadedFixes() {
    const modules = this.modules()
    const patchBlocks = modules ? newestInstances(modules).flatMap(blocksIn) : allLoadedBlocks()
    return new Set(patchBlocks.flatMap(({ fixes }) => fixes))
  }

  /** The report that was made on the source that DSH is running, if there is one. */
  proof() {
    const { modules, proof } = this.running
    return areSameModules(this.modules() ?? modules, modules) ? proof : undefined
  }

  /** Whether Kimi is sent the reasoning without which it refuses a history that has a tool call. */
  get kimiCallsWork() {
    const proof = this.proof()
    const isAsProven = proof && newestInstances(this.running.modules).every((module) => hasRightBlock(module, proof.blocks ?? []))
    return isAsProven ? proof.kimiGetsReasoning === true : this.loadedFixes().has('Kimi reasoning')
  }

  /**
   * The counts of the live guard's work in one session, for it to add to.
   * @param {string | undefined} sessionId
   */
  activityIn(sessionId) {
    const activity = this.#activity.get(sessionId) ?? { repliesParted: 0, callsStopped: 0 }
    this.#activity.set(sessionId, activity)
    return activity
  }

  /** From DSH 0.2.1 an upgrade is loaded at once, before the watcher has patched it. This sets the patch on its way. */
  noticeNewModules() {
    const modules = this.modules()
    if (!this.report || !modules || areSameModules(modules, this.#modulesSeen)) return
    this.#modulesSeen = modules
    this.#track(this.#sidecar.scan())
  }

  /**
   * What a request should wait for, which is nothing unless a patch is on its way to the code that serves it.
   * @param {string | undefined} provider
   * @returns {Promise<void> | undefined}
   */
  patchOnItsWay(provider) {
    this.noticeNewModules()
    if (!this.isBusy || this.modules()?.length === 0 || this.isOutsideSubscriptions(provider)) return undefined
    return (this.#sharedWait ??= within(PATCH_WAIT_MS, this.#untilIdle()).then(() => {}))
  }

  /** Has the watcher look at the files again, so that a stuck one is not taken at its last word. */
  async refresh() {
    this.noticeNewModules()
    if (this.watcher.state === 'building') return
    const answered = await within(FRESH_LOOK_MS, this.#sidecar.scan())
    if (answered) await within(FRESH_LOOK_MS, this.#following)
    else if (this.watcher.state === 'running') this.#setHealth({ state: 'unresponsive' })
  }

  /**
   * Turns the guard on or off, on disk and in the running code. Rejects with the sidecar's reason.
   * @param {'apply' | 'restore'} action
   */
  async act(action) {
    // A watcher that was given up gets another chance, since only a watcher can hand over the patch blocks.
    if (this.watcher.state === 'failed') this.start()
    if (!this.#sidecar.canRun) await within(FRESH_LOOK_MS, this.#sidecar.scan())
    if (!this.#sidecar.canRun) throw new Error(this.watcher.detail ?? 'The background program is starting. Try again in a moment.')
    await this.#track(this.#runAndFollow(action))
  }

  /** @param {'apply' | 'restore'} action */
  async #runAndFollow(action) {
    const failure = await this.#sidecar.run(action).catch((error) => error)
    // Turning off needs nothing from the watcher, so it does not depend on the watcher's health.
    if (action === 'restore' && !failure && !this.isOff) {
      this.#receive({ state: 'held', level: 'info', summary: 'Channel Guard was turned off.', root: this.report?.root, version: this.report?.version })
    }
    // Even an apply that fails turns the guard on again.
    await within(PATCH_WAIT_MS, this.#sidecar.scan())
    await within(PATCH_WAIT_MS, this.#following)
    // The sidecar's apply also fails when it wrote every fix but Kimi's, which the state says better.
    const wroteWhatItCould = action === 'apply' && leavesKimiOut(this.report)
    if (failure && !wroteWhatItCould) throw failure
  }

  /**
   * Follows a report once the earlier ones have been followed.
   * @param {Report} report
   */
  #receive(report) {
    const followed = this.#following.then(() => this.#follow(report))
    this.#following = this.#track(followed.catch((error) => warn(this.#ctx, `The background program's report could not be followed: ${error}`)))
  }

  /** @param {Report} report */
  async #follow(report) {
    const blocksBefore = allLoadedBlocks()
    try {
      const modules = await this.#findModules(report)
      if (this.#stopped) return
      this.#modulesSeen = modules
      this.running = await followReport(report, modules, this.running)
    } catch (error) {
      this.running = { modules: this.running.modules, restart: refusal(error) }
    }
    this.report = report
    await this.#announce(report, allLoadedBlocks().some((loaded) => !blocksBefore.includes(loaded)))
  }

  /** @param {Report} report */
  async #findModules({ root }) {
    if (!root) return this.modules() ?? []
    this.#loaded.addRoot(root)
    const modules = this.modules()
    if (modules?.length) return modules
    // At boot the sidecar can be ready before Subscriptions is.
    await hostStarted(this.#ctx)
    await this.#loaded.discover()
    return this.modules() ?? []
  }

  /**
   * Tells the terminal and the logs of a new state. A scan, or a restarted watcher, repeats the last one.
   * @param {Report} report
   * @param {boolean} wasActivated Whether patch blocks were loaded for it.
   */
  async #announce(report, wasActivated) {
    const { restart } = this.running
    const isNewPatch = report.state === 'applied' || wasActivated
    const isNews = isNewPatch || restart !== undefined
    const line = isNews ? (await import('./words.js')).outcomeLine(report, this.running) : report.summary
    // The report after `applied` is `ok`, which tells nothing more.
    const identity = JSON.stringify([isWritten(report) || report.state, report.version, report.cause, report.problem, report.rival, restart?.cause])
    if (identity === this.#lastAnnounced && !isNewPatch) return
    this.#lastAnnounced = identity
    if (isNews) this.#sidecar.addToLog(line)
    if (isNews || report.level === 'warn') warn(this.#ctx, line)
    else note(this.#ctx, line)
  }

  /** @param {WatcherHealth} health */
  #setHealth(health) {
    this.watcher = health
    if (health.state === 'failed') warn(this.#ctx, `${health.detail} Until then Channel Guard cannot patch Subscriptions.`)
  }

  /**
   * @template T
   * @param {Promise<T>} work
   */
  #track(work) {
    this.#underWay.add(work)
    const finish = () => {
      this.#underWay.delete(work)
      if (!this.isBusy) this.#sharedWait = undefined
    }
    work.then(finish, finish)
    return work
  }

  async #untilIdle() {
    while (this.isBusy) await Promise.allSettled(this.#underWay)
  }
}

/**
 * Whether `work` finished in time. The timer also keeps a headless DSH alive, which the sidecar does not.
 * @param {number} milliseconds
 * @param {Promise<unknown>} work
 * @returns {Promise<boolean>}
 */
function within(milliseconds, work) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, false)
    work.then(() => {
      clearTimeout(timer)
      resolve(true)
    })
  })
}
