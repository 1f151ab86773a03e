// Loading the patch into a running DSH: how soon it is active, how long DSH is blocked, and what a token costs afterwards.
import assert from 'node:assert/strict'
import { cp, readFile, rm } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { cli, poll, TOOL_TURN, toolTurn } from '../harness/guard.js'
import { checkout, createHome, sidecarBinary } from '../harness/index.js'
import { loadThenPatch } from '../harness/load-live.js'
import { modulesOf, patchedCopy, scratchCopy, sse, standIn } from '../harness/patched.js'
import { appearance, median, medians, ms, timed, times } from './measure.js'

const ROUNDS = 11

/** A home with `source` as its Subscriptions and one more plugin, and a way to make it as it was before its first boot. */
async function freshHome(t, source, plugin) {
  const home = await createHome(t, { subscriptions: false, guard: false, sidecar: true })
  // dsh-kimi-channel-guard keeps its backups under the user's home, whatever DSH_HOME says.
  Object.assign(home.env, { HOME: home.dir, USERPROFILE: home.dir })
  await home.plugin('add', await home.pack(source), await home.pack(plugin))
  const unpatched = join(home.dir, 'unpatched')
  await cp(home.subscriptionsDir, unpatched, { recursive: true })
  async function reset(...disabledRows) {
    for (const dir of [home.subscriptionsDir, home.stateDir]) await rm(dir, { recursive: true, force: true })
    await cp(unpatched, home.subscriptionsDir, { recursive: true })
    await home.disable(...disabledRows)
  }
  return { home, reset }
}

/** A published Subscriptions needs real accounts, so only a package that talks to the loopback Kimi can run a tool loop. */
async function usesLoopbackKimi(source) {
  const { main = 'index.js' } = JSON.parse(await readFile(join(source, 'package.json'), 'utf8'))
  return (await readFile(join(source, main), 'utf8')).includes('KIMI_URL')
}

async function bootToToolLoop(home) {
  let dsh
  const time = await timed(async () => assert.deepEqual(await toolTurn(home, (dsh = await home.boot())), TOOL_TURN))
  await dsh.stop()
  return time
}

/** The time that the user takes to restart DSH is left out. */
async function twoBoots(home, between) {
  const first = await timed(async () => (await home.boot()).stop())
  await between?.()
  return first + await bootToToolLoop(home)
}

async function firstBoots(t, { source, peer }) {
  const isSourceUsable = source !== standIn && await usesLoopbackKimi(source)
  const { home, reset } = await freshHome(t, isSourceUsable ? source : standIn, checkout)
  // dsh-kimi-channel-guard matches upstream's text, so it cannot patch the stand-in.
  const ofPeer = peer && isSourceUsable ? await freshHome(t, source, resolve(peer, '../..')) : undefined

  async function servingToActive() {
    await reset()
    const dsh = home.serve()
    const [serving, active] = await Promise.all([appearance(dsh, 'stdout', 'http://'), appearance(dsh, 'stderr', 'is active now')])
    await dsh.stop()
    return Math.max(active - serving, 0)
  }
  async function withGuard() {
    await reset()
    return bootToToolLoop(home)
  }
  async function withPeer() {
    await ofPeer.reset()
    return twoBoots(ofPeer.home)
  }
  /** The least that any tool can take which patches only the files: its own work is left out. */
  async function withFilesOnly() {
    await reset('channel-guard', 'channel-guard-recall')
    return twoBoots(home, () => cli(home, 'apply'))
  }
  const [toActive, ours, theirs] = await medians(ROUNDS, servingToActive, withGuard, ofPeer ? withPeer : withFilesOnly)

  await home.disable()
  const baseline = `${ms(theirs)} for ${ofPeer ? 'the two boots of dsh-kimi-channel-guard' : 'two boots with the files patched in between'}`
  return [
    { what: 'First boot, from DSH serving to the patch active', baseline: '', measured: ms(toActive) },
    { what: 'From starting DSH on an unpatched Subscriptions to a finished tool loop', baseline, measured: times(ours, theirs) },
    await blocking(home),
  ]
}

async function blocking(home) {
  const longest = []
  const counts = []
  for (let round = 0; round < ROUNDS; round++) {
    // The first activation of a process is the dearest, so each has its own.
    await cli(home, 'restore')
    const dsh = await home.boot({ env: { NODE_OPTIONS: `${home.env.NODE_OPTIONS} --require ${JSON.stringify(join(import.meta.dirname, 'stalls.cjs'))}` } })
    await poll(dsh)
    await sleep(1000)
    const quietUntil = dsh.stderr.length
    await dsh.api('channel-guard.apply')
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

export default async function benchmark(t, { source, peer }) {
  return [...await firstBoots(t, { source, peer }), await tokens(t, source)]
}
