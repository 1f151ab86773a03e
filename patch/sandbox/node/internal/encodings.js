// The encodings in which Node turns bytes into text and back.
import { decodeUTF8 } from 'sandbox:host'
import { utf8Bytes } from '../web/encoding.js'
import { nodeError } from './errors.js'

/** @type {Record<string, string>} */
const ALIASES = { 'utf-8': 'utf8', binary: 'latin1', 'utf-16le': 'utf16le', ucs2: 'utf16le', 'ucs-2': 'utf16le' }

/** @param {string} text */
const codeUnits = (text) => Array.from({ length: text.length }, (_, index) => text.charCodeAt(index))

/** @param {ArrayLike<number>} units */
const fromCodeUnits = (units) => Array.from(units, (unit) => String.fromCharCode(unit)).join('')

/**
 * Node takes either alphabet, skips other characters, and stops at the padding.
 * @param {string} text
 */
function lenientBase64(text) {
  const digits = text.split('=')[0].replaceAll('-', '+').replaceAll('_', '/').replace(/[^A-Za-z0-9+/]/g, '')
  return Uint8Array.fromBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits)
}

/** @type {Record<string, {toBytes: (text: string) => Uint8Array, toText: (bytes: Uint8Array) => string}>} */
const ENCODINGS = {
  utf8: { toBytes: (text) => utf8Bytes(text), toText: (bytes) => decodeUTF8(bytes, true)[0] },
  hex: { toBytes: (text) => Uint8Array.fromHex(text.match(/^(?:[0-9a-fA-F]{2})*/)?.[0] ?? ''), toText: (bytes) => bytes.toHex() },
  base64: { toBytes: (text) => lenientBase64(text), toText: (bytes) => bytes.toBase64() },
  base64url: { toBytes: (text) => lenientBase64(text), toText: (bytes) => bytes.toBase64({ alphabet: 'base64url', omitPadding: true }) },
  latin1: { toBytes: (text) => Uint8Array.from(codeUnits(text)), toText: (bytes) => fromCodeUnits(bytes) },
  ascii: { toBytes: (text) => Uint8Array.from(codeUnits(text)), toText: (bytes) => fromCodeUnits(Array.from(bytes, (byte) => byte & 0x7f)) },
  utf16le: {
    toBytes: (text) => new Uint8Array(Uint16Array.from(codeUnits(text)).buffer),
    toText: (bytes) => fromCodeUnits(new Uint16Array(Uint8Array.from(bytes).buffer, 0, bytes.length >> 1)),
  },
}

/**
 * Returns the usual name of an encoding, or undefined if Node has no such encoding.
 * @param {unknown} name
 */
export function encodingName(name) {
  const lower = String(name).toLowerCase()
  const usual = ALIASES[lower] ?? lower
  return Object.hasOwn(ENCODINGS, usual) ? usual : undefined
}

/** @param {string | null} [name] */
export function encoding(name) {
  const usual = encodingName(name || 'utf8')
  if (!usual) throw nodeError(TypeError, 'ERR_UNKNOWN_ENCODING', `Unknown encoding: ${name}`)
  return ENCODINGS[usual]
}
