// Lines of JSON to and from node.go. Both ways block, so that the event loop is empty whenever the package is idle.
import fs from 'node:fs'

// confine.js replaces the members of fs.
const { readSync, writeSync } = fs
const NEWLINE = 10
const buffer = Buffer.alloc(1 << 16)

/** @param {object} message The `message` struct of node.go. */
export function send(message) {
  const line = Buffer.from(`\x1E${JSON.stringify(message)}\n`)
  for (let written = 0; written < line.length;) written += writeSync(1, line, written)
}

/** Returns the next line, of which Go sends one at a time, or undefined once Go has gone. */
export function receive() {
  const pieces = []
  while (pieces.at(-1)?.at(-1) !== NEWLINE) {
    const length = readSync(0, buffer)
    if (length === 0) return undefined
    pieces.push(Buffer.from(buffer.subarray(0, length)))
  }
  return JSON.parse(Buffer.concat(pieces).toString())
}
