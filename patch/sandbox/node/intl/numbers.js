// Intl.NumberFormat and Intl.PluralRules.
import { Settings } from './settings.js'

const COMPACT_SUFFIXES = ['', 'K', 'M', 'B', 'T']

/**
 * Rounds number × 10^shift, and returns its digits before and after the point. Like ICU, it rounds the shortest decimal
 * form of the number, so 1.005 becomes 1.01 where toFixed gives 1.00.
 * @type {(number: number | bigint, shift: number, fractionDigits: number) => [string, string]}
 */
function rounded(number, shift, fractionDigits) {
  const [mantissa, exponent = '0'] = String(number).split('e')
  const [whole, fraction = ''] = mantissa.split('.')
  const power = Number(exponent) + shift + fractionDigits - fraction.length
  const digits = BigInt(whole + fraction)
  const scale = 10n ** BigInt(Math.abs(power))
  const text = String(power >= 0 ? digits * scale : (digits + scale / 2n) / scale).padStart(fractionDigits + 1, '0')
  const point = text.length - fractionDigits
  return [text.slice(0, point), text.slice(point)]
}

/**
 * @param {Settings} settings
 * @param {unknown} value
 */
export function formatNumber(settings, value) {
  const options = settings.checked({
    style: ['decimal', 'percent', 'currency'], currency: ['USD'], notation: ['standard', 'compact'], compactDisplay: ['short'],
    useGrouping: [true, false], minimumIntegerDigits: true, minimumFractionDigits: true, maximumFractionDigits: true,
  })
  const number = typeof value === 'bigint' ? value : Number(value)
  const isNegative = number < 0 || Object.is(number, -0)
  const size = isNegative ? -number : number
  const digits = typeof size === 'bigint' || Number.isFinite(size) ? formatDigits(size, options) : Number.isNaN(size) ? 'NaN' : '∞'
  return (isNegative ? '-' : '') + (options.style === 'currency' ? '$' : '') + digits + (options.style === 'percent' ? '%' : '')
}

/**
 * @param {number | bigint} size
 * @param {Record<string, any>} options
 */
function formatDigits(size, { style, notation, useGrouping = true, minimumIntegerDigits = 1, minimumFractionDigits, maximumFractionDigits }) {
  const isCompact = notation === 'compact'
  const usualLeast = style === 'currency' && !isCompact ? 2 : 0
  const usualMost = style === 'currency' || style === 'percent' || isCompact ? usualLeast : 3
  const least = minimumFractionDigits ?? Math.min(usualLeast, maximumFractionDigits ?? usualLeast)
  const most = maximumFractionDigits ?? Math.max(usualMost, least)
  // By default a compact number keeps two significant digits.
  const keepsTwoDigits = isCompact && minimumFractionDigits === undefined && maximumFractionDigits === undefined

  for (let thousands = 0; ; thousands++) {
    const shift = (style === 'percent' ? 2 : 0) - 3 * thousands
    const magnitude = size ? Math.floor(Math.log10(Number(size))) + shift : 0
    const [whole, fraction] = rounded(size, shift, keepsTwoDigits ? Math.max(0, 1 - magnitude) : most)
    if (isCompact && whole.length > 3 && thousands < COMPACT_SUFFIXES.length - 1) continue
    const padded = whole.padStart(minimumIntegerDigits, '0')
    const isGrouped = useGrouping && !(isCompact && padded.length < 5)
    const kept = fraction.replace(/0+$/, '').padEnd(least, '0')
    return (isGrouped ? padded.replace(/\B(?=(\d{3})+$)/g, ',') : padded) + (kept && `.${kept}`) + COMPACT_SUFFIXES[thousands]
  }
}

/** @type {(locales?: unknown, options?: object) => {format: (value: unknown) => string, resolvedOptions: () => object}} */
export function NumberFormat(locales, options) {
  const settings = new Settings('NumberFormat', locales, options)
  return { format: (value) => formatNumber(settings, value), resolvedOptions: () => ({ locale: settings.locale, numberingSystem: 'latn', ...settings.options }) }
}

/**
 * Number.prototype.toLocaleString, and BigInt's.
 * @this {number | bigint}
 * @param {unknown} [locales]
 * @param {object} [options]
 */
export function toLocaleString(locales, options) {
  return NumberFormat(locales, options).format(this.valueOf())
}

/**
 * @param {unknown} [locales]
 * @param {object} [options]
 */
export function PluralRules(locales, options) {
  const settings = new Settings('PluralRules', locales, options)
  return {
    /** @param {number} number */
    select(number) {
      const { type } = settings.checked({ type: ['cardinal', 'ordinal'] })
      const size = Math.abs(number)
      if (type !== 'ordinal') return size === 1 ? 'one' : 'other'
      const isTeen = size % 100 >= 11 && size % 100 <= 13
      return (!isTeen && ['other', 'one', 'two', 'few'][size % 10]) || 'other'
    },
  }
}
