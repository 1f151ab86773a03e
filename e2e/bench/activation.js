// Loading the patch into a running DSH: how soon it is active, how long DSH is blocked, and what a token costs afterwards.
import assert from 'node:assert/strict'
import { cp, rm } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { cli, poll, TOOL_TURN, toolTurn } from '../harness/guard.js'
import { createHome, sidecarBinary } from '../harness/index.js'
import { loadThenPatch } from '../harness/load-live.js'
import { modulesOf, patchedCopy, scratchCopy, sse } from '../harness/patched.js'
import { median, medians, ms, timed, times } from './measure.js'

const ROUNDS = 11

/** Resolves to the time at which `text` appears on one of DSH's streams. */
function appearance(dsh, stream, text) {
  return new Promise((resolve) => dsh.child[stream].on('data', () => dsh[stream].includes(text) && resolve(performance.now())))
}

async function firstBoots(t) {
  const home = await createHome(t)
  const unpatched = `${home.dir}/unpatched`
  await cp(home.subscriptionsDir, unpatched, { recursive: true })
  async function installAnew(...disabledRows) {
    for (const dir of [home.subscriptionsDir, home.stateDir]) await rm(dir, { recursive: true, force: true })
    await cp(unpatched, home.subscriptionsDir, { recursive: true })
    await home.disable(...disabledRows)
  }
  async function bootToToolLoop() {
    let dsh
    const time = await timed(async () => assert.deepEqual(await toolTurn(home, (dsh = await home.boot())), TOOL_TURN))
    await dsh.stop()
    return time
  }

  async function servingToActive() {
    await installAnew()
    const dsh = home.start(['--profile', home.profile, '--host', '127.0.0.1', '--port', '0', '--no-open'])
    const [serving, active] = await Promise.all([appearance(dsh, 'stdout', 'http://'), appearance(dsh, 'stderr', 'is active now')])
    await dsh.stop()
    return Math.max(active - serving, 0)
  }
  async function oneBoot() {
    await installAnew()
    return bootToToolLoop()
  }
  /** The least that a tool can take which patches only the files: its own work and the user's time are left out. */
  async function twoBoots() {
    await installAnew('channel-guard', 'channel-guard-recall')
    const first = await timed(async () => (await home.boot()).stop())
    await cli(home, 'apply')
    return first + await bootToToolLoop()
  }
  const [toActive, ours, theirs] = await medians(ROUNDS, servingToActive, oneBoot, twoBoots)

  await home.disable()
  return [
    { what: 'First boot, from DSH serving to the patch active', baseline: '', measured: ms(toActive) },
    { what: 'From starting DSH on an unpatched Subscriptions to a finished tool loop', baseline: `${ms(theirs)} for the two boots of dsh-kimi-channel-guard`, measured: times(ours, theirs) },
    await blocking(home),
  ]
}

async function blocking(home) {
  const longest = []
  const counts = []
  for (let round = 0; round < ROUNDS; round++) {
    // The first activation of a process is the dearest, so each has its own.
    await cli(home, 'restore')
    const dsh = await home.boot({ env: { NODE_OPTIONS: `--import=${import.meta.resolve('./stalls.js')}` } })
    await poll(dsh)
    await sleep(1000)
    const quietUntil = dsh.stderr.length
    await dsh.api('channel-guard.apply', {}, '/channel-guard.apply')
    await sleep(100)
    const stalls = [...dsh.stderr.slice(quietUntil).matchAll(/blocked (\S+)/g)].map(([, time]) => Number(time))
    longest.push(Math.max(0, ...stalls))
    counts.push(stalls.length)
    await dsh.stop()
  }
  return { what: "Longest block of DSH's event loop by an activation", baseline: '', measured: `${ms(median(longest))}; blocks over 25 ms: ${median(counts)}` }
}

async function tokens(t, source) {
  const count = 2000
  const live = await scratchCopy(t, source)
  await loadThenPatch(live.dir, await sidecarBinary(), live.env)
  const events = ['reasoning_content', 'content'].flatMap((field) => Array(count / 2).fill(new TextEncoder().encode(sse([{ choices: [{ delta: { [field]: '答案 word' } }] }]))))
  const parsing = ({ openaiChatStream }) => () => timed(() => Array.fromAsync(openaiChatStream(ReadableStream.from(events))))
  const [withFile, loadedLive] = await medians(101, parsing(await modulesOf(await patchedCopy(t, source))), parsing(await modulesOf(live.dir)))
  const perEvent = (time) => `${((time * 1000) / count).toFixed(1)} µs`
  return { what: 'A streamed event after an activation', baseline: `${perEvent(withFile)} with the patch loaded from its file`, measured: perEvent(loadedLive) }
}

export default async function benchmark(t, { source }) {
  return [...await firstBoots(t), await tokens(t, source)]
}
