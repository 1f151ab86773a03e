// The parts of the language that goja lacks, or gets wrong without a word.
/* global $host */
import { manifest } from './manifest.js'

/** @type {[name: string, owner: object, members: string][]} */
const REFUSED = [
  ['Array', Array, 'fromAsync'],
  ['Error', Error, 'captureStackTrace prepareStackTrace stackTraceLimit'],
  ['RegExp', RegExp, "$1 $2 $3 $4 $5 $6 $7 $8 $9 $& $' $+ $_ $` input lastMatch lastParen leftContext rightContext"],
  ['ArrayBuffer', ArrayBuffer.prototype, 'maxByteLength resizable resize'],
  ['BigInt', BigInt.prototype, 'toLocaleString'],
  ['Date', Date.prototype, 'toLocaleString toLocaleDateString toLocaleTimeString'],
  ['Number', Number.prototype, 'toLocaleString'],
  ['String', String.prototype, 'localeCompare toLocaleLowerCase toLocaleUpperCase'],
]

export function mendLanguage() {
  for (const [name, owner, members] of REFUSED) {
    const refuse = () => $host.refuse(`part of ${name} (${members.split(' ', 3).join(', ')})`)
    const descriptor = { get: refuse, set: refuse }
    for (const member of members.split(' ')) Object.defineProperty(owner, member, descriptor)
  }
  // esbuild has rewritten the code.
  Function.prototype.toString = () => $host.refuse("a function's source")
  Object.assign(Symbol, { dispose: Symbol('Symbol.dispose'), asyncDispose: Symbol('Symbol.asyncDispose') })

  // bundle.go checks the literals. esbuild turns one with a flag that goja lacks into a call.
  const RealRegExp = RegExp
  /** @type {(pattern: unknown, flags?: string) => RegExp} */
  function CheckedRegExp(pattern, flags) {
    const isMisread = $host.misreadsPattern(String(pattern)) || flags?.includes('d') || flags?.includes('v')
    if (isMisread) $host.refuse(`the regular expression /${pattern}/${flags ?? ''}`)
    return Reflect.construct(RealRegExp, [pattern, flags], new.target ?? RealRegExp)
  }
  CheckedRegExp.prototype = Object.defineProperties(RegExp.prototype, { hasIndices: { value: false }, unicodeSets: { value: false } })
  globalThis.RegExp = Object.setPrototypeOf(CheckedRegExp, RealRegExp)

  const { parse } = JSON
  JSON.parse = (text, reviver) => {
    if (Object.is(text, manifest.text) && !reviver) return manifest.content
    const readsSource = reviver && reviver.length > 2
    if (readsSource || $host.misreadsJSON(String(text))) $host.refuse('this use of JSON.parse')
    return parse(text, reviver)
  }
}
