// node:process, for a process that has no environment and is the same everywhere.
import { nextTick, now, requireFrom } from 'sandbox:host'
import { EventEmitter } from './events.js'
import { detached, unsupported } from './internal/errors.js'
import { isBuiltin } from './module.js'
import { homedir } from './os.js'

/** @param {[number, number]} since */
function hrtime([seconds, nanoseconds] = [0, 0]) {
  const elapsed = now() * 1e6 - seconds * 1e9 - nanoseconds
  return [Math.floor(elapsed / 1e9), elapsed % 1e9]
}

/** @param {number} fd */
const silentOutput = (fd) => ({ fd, write: () => true })

/** @param {string} name */
const missing = (name) => () => {
  throw unsupported(`process.${name}`)
}

const process = {
  [Symbol.toStringTag]: 'process',
  arch: 'x64',
  argv: ['/usr/bin/node', '/usr/bin/dsh'],
  argv0: 'node',
  env: {},
  execArgv: [],
  execPath: '/usr/bin/node',
  pid: 100,
  platform: 'linux',
  ppid: 1,
  release: { name: 'node' },
  stderr: silentOutput(2),
  stdout: silentOutput(1),
  title: 'node',
  version: 'v24.0.0',
  versions: { node: '24.0.0', modules: '137', openssl: '3.0.16', undici: '7.8.0', v8: '13.6.233.8-node.10' },

  cpuUsage: () => ({ user: 0, system: 0 }),
  cwd: () => homedir(),
  emitWarning() {},
  getBuiltinModule: (/** @type {string} */ name) => (isBuiltin(name) ? requireFrom('/', name) : undefined),
  getgid: () => 1000,
  getuid: () => 1000,
  hrtime: Object.assign(hrtime, { bigint: () => BigInt(now()) * 1_000_000n }),
  memoryUsage: () => ({ rss: 2 ** 26, heapTotal: 2 ** 25, heapUsed: 2 ** 24, external: 0, arrayBuffers: 0 }),
  nextTick: (/** @type {Function} */ callback, /** @type {unknown[]} */ ...args) => void nextTick(detached(callback, args)),
  uptime: () => now() / 1000,

  abort: missing('abort'),
  chdir: missing('chdir'),
  exit: missing('exit'),
  kill: missing('kill'),
}

// Most code wants only process.env, so the methods of an emitter load their file when they are called.
for (const name of ['addListener', 'emit', 'getMaxListeners', 'listenerCount', 'listeners', 'off', 'on', 'once', 'prependListener', 'removeAllListeners', 'removeListener', 'setMaxListeners']) {
  Reflect.set(process, name, (/** @type {unknown[]} */ ...args) => Reflect.get(EventEmitter.prototype, name).apply(process, args))
}

export default process
