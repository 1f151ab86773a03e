// node:module.
import { requireFor } from './internal/modules.js'
import { fileURLToPath } from './url.js'

const NAMES = `assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns dns/promises
  domain events fs fs/promises http http2 https inspector module net os path path/posix path/win32 perf_hooks process punycode querystring readline
  readline/promises repl stream stream/consumers stream/promises stream/web string_decoder timers timers/promises tls tty url util util/types v8 vm
  wasi worker_threads zlib`

export const builtinModules = NAMES.split(/\s+/)

/** @param {string} name */
export const isBuiltin = (name) => builtinModules.includes(name.replace(/^node:/, ''))

/** @param {string | URL} location */
export function createRequire(location) {
  const isPath = typeof location === 'string' && location.startsWith('/')
  return requireFor(isPath ? location : fileURLToPath(location))
}
