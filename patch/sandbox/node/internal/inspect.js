// util.format, and util.inspect for plain data whose layout is simple. They throw where Node would print something else.
import { unsupported } from './errors.js'

const BREAK_LENGTH = 80
const PLAIN_KEY = /^[a-zA-Z_][a-zA-Z_0-9]*$/

/** @param {string} text */
function quoted(text) {
  const quote = ["'", '"', '`'].find((mark) => !text.includes(mark)) ?? "'"
  const escaped = JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"').replaceAll(quote, `\\${quote}`)
  return quote + escaped.replace(/\\u00(..)/g, (_, hex) => `\\x${hex.toUpperCase()}`) + quote
}

/**
 * The brackets of an object and the texts of its items.
 * @param {any} value
 * @param {(item: unknown) => string} show
 * @returns {[string, string[], string]}
 */
function partsOf(value, show) {
  // Node sets a longer list in columns.
  if (Array.isArray(value) && value.length <= 6) return ['[', value.map(show), ']']
  if (value instanceof Set) return [`Set(${value.size}) {`, Array.from(value, show), '}']
  if (value instanceof Map) return [`Map(${value.size}) {`, Array.from(value, ([key, item]) => `${show(key)} => ${show(item)}`), '}']
  const isPlain = Object.prototype.toString.call(value) === '[object Object]' && value.constructor && !(inspect.custom in value)
  if (!isPlain) throw unsupported('util.inspect of such a value')
  const items = Object.entries(value).map(([key, item]) => `${PLAIN_KEY.test(key) ? key : quoted(key)}: ${show(item)}`)
  return [value.constructor === Object ? '{' : `${value.constructor.name} {`, items, '}']
}

/**
 * @param {unknown} root
 * @param {{depth?: number | null, breakLength?: number, compact?: unknown, colors?: boolean, sorted?: unknown}} options
 */
export function inspect(root, { depth = 2, breakLength = BREAK_LENGTH, compact, colors, sorted } = {}) {
  if (compact !== undefined || colors || sorted) throw unsupported('these options of util.inspect')
  /** @type {unknown[]} */
  const outer = []
  let lastLevel = 0

  /** @type {(value: any) => string} */
  function show(value) {
    const level = outer.length
    if (typeof value === 'string') {
      const isLong = value.length > 16 && value.length > breakLength - 2 * level - 4
      return (isLong ? value.split(/(?<=\n)/) : [value]).map(quoted).join(` +\n${'  '.repeat(level + 1)}`)
    }
    if (typeof value === 'bigint') return `${value}n`
    if (typeof value === 'function') return String(value).startsWith('class') ? `[class ${value.name}]` : `[Function${value.name ? `: ${value.name}` : ' (anonymous)'}]`
    if (typeof value !== 'object' || value === null || value instanceof RegExp) return Object.is(value, -0) ? '-0' : String(value)
    if (value instanceof Date) return value.toJSON() ?? 'Invalid Date'
    // A stack differs from one Node to the next as well.
    if (value instanceof Error) return String(value.stack)
    if (outer.includes(value)) throw unsupported('util.inspect of a cycle')
    const isEmpty = Object.keys(value).length === 0 && !value.size
    if (level > (depth ?? Infinity) && !isEmpty) return `[${value.constructor?.name}]`

    if (!isEmpty) lastLevel = level
    outer.push(value)
    const [open, items, close] = partsOf(value, show)
    outer.pop()
    if (items.length === 0) return open + close
    const width = items.join('').length + 2 * items.length + 2 * level + open.length + 10
    const fitsOnALine = lastLevel - level < 3 && width <= breakLength && !items.some((item) => item.includes('\n'))
    if (fitsOnALine) return `${open} ${items.join(', ')} ${close}`
    const newLine = `\n${'  '.repeat(level)}`
    return `${open}${newLine}  ${items.join(`,${newLine}  `)}${newLine}${close}`
  }
  return show(root)
}
inspect.custom = Symbol.for('nodejs.util.inspect.custom')

/** @param {any} value */
function asText(value) {
  const hasOwnText = typeof value === 'object' && value !== null && !String(value.toString).includes('[native code]')
  return typeof value === 'string' || typeof value === 'function' || hasOwnText ? String(value) : inspect(value, { depth: 0 })
}

/** @type {Record<string, (value: any) => string>} */
const PLACEHOLDERS = {
  s: (value) => asText(value),
  d: (value) => inspect(typeof value === 'bigint' ? value : Number(value)),
  i: (value) => inspect(typeof value === 'bigint' ? value : parseInt(value)),
  f: (value) => inspect(parseFloat(value)),
  j: (value) => String(JSON.stringify(value)),
  O: (value) => inspect(value),
  o: (value) => {
    if (Object(value) === value) throw unsupported('%o of util.format')
    return inspect(value)
  },
  c: () => '',
}

/** @param {unknown[]} values */
export function format(...values) {
  const texts = []
  if (typeof values[0] === 'string' && values.length > 1) {
    texts.push(String(values.shift()).replace(/%([sdifjOoc%])/g, (placeholder, letter) => {
      if (letter === '%') return '%'
      return values.length > 0 ? PLACEHOLDERS[letter](values.shift()) : placeholder
    }))
  }
  return [...texts, ...values.map((value) => (typeof value === 'string' ? value : inspect(value)))].join(' ')
}
