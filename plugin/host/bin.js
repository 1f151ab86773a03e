#!/usr/bin/env node
// The npm command: it finds the binary as the plugin does, and then stands in for it.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import { findBinary } from './binary.js'
import { printWarning } from './log.js'
import { packageDir } from './paths.js'

/** @type {NodeJS.Signals[]} */
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP']

try {
  // A build does not keep its caller alive, because DSH must be free to exit.
  const alive = setInterval(() => {}, 60_000)
  const binary = await findBinary({ user: packageDir, warn: printWarning, building: printWarning }).finally(() => clearInterval(alive))

  // On Windows the console signals the child too, and kill() would end it with no chance to finish its pass.
  const forward = (/** @type {NodeJS.Signals} */ signal) => process.platform === 'win32' || child.kill(signal)
  for (const signal of SIGNALS) process.on(signal, forward)
  // The binary is a copy, so it cannot tell where this package is, to look for Subscriptions beside it.
  const env = { ...process.env, DSH_CHANNEL_GUARD_PACKAGE_DIR: packageDir }
  const child = spawn(binary, process.argv.slice(2), { stdio: 'inherit', env })
  const [code, signal] = /** @type {[number | null, NodeJS.Signals]} */ (await once(child, 'exit').catch((error) => {
    throw new Error(`${binary} could not be started (${error.code}). Correct or unset DSH_CHANNEL_GUARD_BINARY, or delete that file, and start again.`)
  }))
  for (const signal of SIGNALS) process.off(signal, forward)

  // The shell's convention stands in for a signal that Node itself ignores, such as SIGPIPE.
  process.exitCode = code ?? 128 + constants.signals[signal]
  if (signal) process.kill(process.pid, signal)
} catch (error) {
  printWarning(/** @type {Error} */ (error).message)
  process.exitCode = 1
}
