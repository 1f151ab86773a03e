#!/usr/bin/env node
// The npm command. It finds the sidecar as the plugin does, and hands its arguments over to it.
import { findBinary } from './binary.js'
import { isRunnable } from './cache.js'
import { printWarning } from './log.js'
import { ownNode, packageDir } from './paths.js'

/** @type {NodeJS.Signals[]} */
const FORWARDED_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP']

const isWindows = process.platform === 'win32'
const args = process.argv.slice(2)
// The sidecar runs from a copy, so it must be told where this package is in order to look for Subscriptions beside it.
const env = { ...ownNode(), ...process.env, DSH_CHANNEL_GUARD_PACKAGE_DIR: packageDir }

try {
  const binary = await findBinary({ user: packageDir, warn: printWarning, building: announceBuild })
  // Becoming the sidecar is faster than starting it as a child. Node can do that from 22.15 on, except on Windows.
  // It aborts if the file cannot be run, so such a file takes the slower way, which gives a proper message.
  if (!isWindows && isRunnable(binary)) process.execve?.(binary, [binary, ...args], env)
  await runAsChild(binary)
} catch (error) {
  printWarning(/** @type {Error} */ (error).message)
  process.exitCode = 1
}

/**
 * A build does not keep Node alive, because DSH must be free to exit. This command has to wait for it.
 * @type {import('./binary.js').Caller['building']}
 */
function announceBuild(message, ended) {
  printWarning(message)
  const keepAlive = setInterval(() => {}, 60_000)
  ended.then(() => clearInterval(keepAlive))
}

/**
 * Runs the sidecar, passes signals on to it, and ends as it ended.
 * @param {string} binary
 */
async function runAsChild(binary) {
  const { spawn } = process.getBuiltinModule('node:child_process')
  const { once } = process.getBuiltinModule('node:events')
  /** @type {import('node:child_process').ChildProcess} */
  let child

  /** @param {NodeJS.Signals} signal */
  function forward(signal) {
    // On Windows the console signals the child too, and kill() would end it with no chance to finish its work.
    if (!isWindows) child.kill(signal)
  }

  for (const signal of FORWARDED_SIGNALS) process.on(signal, forward)
  try {
    child = spawn(binary, args, { stdio: 'inherit', env })
    await once(child, 'exit')
  } catch (cause) {
    const remedy = process.env.DSH_CHANNEL_GUARD_BINARY ? 'Correct or unset DSH_CHANNEL_GUARD_BINARY' : 'Check that no antivirus blocks it, delete it'
    const { code } = /** @type {NodeJS.ErrnoException} */ (cause)
    throw new Error(`The background program ${binary} could not be started (${code}). ${remedy} and try again.`, { cause })
  } finally {
    for (const signal of FORWARDED_SIGNALS) process.off(signal, forward)
  }

  if (child.signalCode) {
    // Node ignores some signals, such as SIGPIPE. For those, the exit code says it in the way that shells do.
    process.exitCode = 128 + process.getBuiltinModule('node:os').constants.signals[child.signalCode]
    process.kill(process.pid, child.signalCode)
  } else {
    process.exitCode = child.exitCode ?? 1
  }
}
