// The one place that knows what is on disk, what DSH is running and how the watcher is. It acts on each report.
import { tellPages } from '../compat.js'
import { hostStarted } from '../features.js'
import { followReport, hasBlocksAside, refusal } from './activation/index.js'
import { allLoadedBlocks, areSameModules, blocksIn, exportClassOf, LoadedModules, SUBSCRIPTIONS } from './activation/modules.js'
import { note, safely, warn } from './log.js'
import { Sidecar } from './sidecar.js'

/** @import { Running } from './activation/index.js' */
/** @import { Report } from './sidecar.js' */
/** @import { WatcherHealth } from './state.js' */

/** The longest that requests wait for a patch that is on its way, which usually takes a fraction of a second. */
const PATCH_WAIT_MS = 8000
/** The longest that a user who asks for the state waits for the watcher to look again. */
const FRESH_LOOK_MS = 2000

/** @type {Running} The loaded code is the process's, so what is known of it outlives a row that is switched off and on. */
let running = { modules: [] }

export class Guard {
  /** @type {Report | undefined} The watcher's last report. */
  report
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
    })
  }

  start() {
    safely(this.#ctx, 'The background program is not kept running', () => this.#sidecar.start())
    this.#track(this.#sidecar.scan())
  }

  /** Loaded patch blocks stay in force, as they stay on disk. */
  stop() {
    this.#stopped = true
    this.#sidecar.stop()
  }

  get running() {
    return running
  }

  /** Whether the user has turned the guard off. A row that was just switched on has no report yet. */
  get isOff() {
    return this.report ? this.report.state === 'held' : hasBlocksAside()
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

  /** Whether DSH is running a Subscriptions. The modules of one that was switched off or uninstalled stay loaded. */
  get runsSubscriptions() {
    const modules = this.modules()
    if (modules?.length === 0) return false
    const rows = [...this.#ctx.get('loader')?.entries?.() ?? []]
    // Either sign is enough: it may have no provider yet, and its row may have another name.
    return rows.some(({ options, fiber }) => options.name === SUBSCRIPTIONS && fiber?.uid)
      || [...this.#adapters()?.values() ?? []].some(({ adapter }) => exportClassOf(modules ?? [], adapter))
  }

  /** @returns {Map<string | undefined, {adapter: object}> | undefined} DSH's own record of what serves each provider. */
  #adapters() {
    return this.#ctx.get('llm')?.adapters
  }

  /** Whether any patch block is in force in the modules that DSH uses, as those modules tell it. */
  get isPatchLoaded() {
    return (this.modules()?.flatMap(blocksIn) ?? allLoadedBlocks()).length > 0
  }

  /** The report that describes the Subscriptions which DSH is running at this moment, if there is one. */
  proof() {
    const { modules, proof } = running
    const isCurrent = !this.isOff && areSameModules(this.modules() ?? modules, modules) && this.runsSubscriptions
    return isCurrent ? proof : undefined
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

  /** DSH loads an install or an upgrade at once, before the watcher has patched it. This sets the patch on its way. */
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
    await this.#track(this.#runAndFollow(action))
  }

  /** @param {'apply' | 'restore'} action */
  async #runAndFollow(action) {
    const lastFollowed = this.#following
    const failure = await this.#sidecar.run(action).catch((error) => error)
    if (action === 'restore' && !failure && !this.isOff) this.#assume('held', 'Channel Guard was turned off.')
    // Even an apply that fails turns the guard on again.
    await within(PATCH_WAIT_MS, this.#sidecar.scan())
    const hasReported = this.#following !== lastFollowed
    if (action === 'apply' && !failure && this.isOff && !hasReported) this.#assume('unknown', 'Channel Guard was turned on.')
    await within(PATCH_WAIT_MS, this.#following)
    // The sidecar's apply also fails when it wrote every fix but Kimi's, which the state says better.
    const wroteWhatItCould = action === 'apply' && this.report?.trouble !== 'unsupported' && this.report?.problem
    if (failure && !wroteWhatItCould) throw failure
  }

  /**
   * Stands in for a report. Taking the patch blocks off and putting them back do not depend on the watcher's health.
   * @type {(state: Report['state'], summary: string) => void}
   */
  #assume(state, summary) {
    this.#receive({ state, summary, level: 'info', root: this.report?.root, version: this.report?.version })
  }

  /**
   * Follows a report once the earlier ones have been followed.
   * @param {Report} report
   */
  #receive(report) {
    const follow = () => safely(this.#ctx, "The background program's report could not be followed", () => this.#follow(report))
    this.#following = this.#track(this.#following.then(follow))
  }

  /** @param {Report} report */
  async #follow(report) {
    const blocksBefore = allLoadedBlocks()
    try {
      const modules = await this.#findModules(report)
      if (this.#stopped) return
      this.#modulesSeen = modules
      const followed = await followReport(report, modules, running, this.#sidecar.identify)
      // Stopping the watcher cuts an activation short, and the row may since have been switched on again.
      if (this.#stopped) return
      running = followed
    } catch (error) {
      running = { ...running, restart: refusal(error) }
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
    const restart = this.isOff ? undefined : running.restart
    const isNewPatch = report.state === 'applied' || wasActivated
    const isNews = isNewPatch || restart !== undefined
    const line = isNews ? (await import('./words.js')).outcomeLine(report, running) : report.summary
    // The report after `applied` is `ok`, which tells nothing more.
    const identity = JSON.stringify([report.state === 'applied' ? 'ok' : report.state, report.version, report.cause, report.problem, report.rival, restart?.cause])
    if (identity === this.#lastAnnounced && !isNewPatch) return
    this.#lastAnnounced = identity
    if (isNews) this.#sidecar.addToLog(line)
    if (isNews || report.level === 'warn') warn(this.#ctx, line)
    else note(this.#ctx, line)
  }

  /** @param {WatcherHealth} health */
  #setHealth(health) {
    const isNews = health.state !== this.watcher.state
    this.watcher = health
    if (isNews) tellPages(this.#ctx)
    if (health.state === 'failed') warn(this.#ctx, `${health.detail} Meanwhile Subscriptions is not patched. To try again, type /channel-guard apply.`)
  }

  /**
   * @template T
   * @param {Promise<T>} work
   */
  #track(work) {
    this.#underWay.add(work)
    const finish = () => {
      this.#underWay.delete(work)
      if (this.isBusy) return
      this.#sharedWait = undefined
      tellPages(this.#ctx)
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
