// For NODE_OPTIONS=--require. No test may call any address but its own, so this refuses every other connection.
// It lists them in the file that E2E_REFUSED_HOSTS names, and the harness then fails the test.
const { appendFileSync } = require('node:fs')
const { Socket } = require('node:net')

const LOOPBACK = new Set(['127.0.0.1', '::1', 'localhost'])

const { connect } = Socket.prototype
Socket.prototype.connect = function (...args) {
  // Node's own callers pass their arguments as one list.
  const [first, second] = args.flat()
  const host = typeof first === 'object' ? first.host : second
  if (typeof host !== 'string' || LOOPBACK.has(host)) return connect.apply(this, args)
  appendFileSync(process.env.E2E_REFUSED_HOSTS, `${host}\n`)
  process.nextTick(() => this.destroy(new Error(`a test may not connect to ${host}`)))
  return this
}
