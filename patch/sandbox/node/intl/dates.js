// Intl.DateTimeFormat and Intl.RelativeTimeFormat.
import { unsupported } from '../internal/errors.js'
import { NumberFormat } from './numbers.js'
import { Settings } from './settings.js'

const MONTHS = ['January', 'February', 'March', 'April', 'May', 'June', 'July', 'August', 'September', 'October', 'November', 'December']
const NUMERIC = ['numeric', '2-digit']
const DATE = { year: 'numeric', month: 'numeric', day: 'numeric' }
const TIME = { hour: 'numeric', minute: 'numeric', second: 'numeric' }

/** @type {(number: number, style: string) => string} */
const digits = (number, style) => (style === '2-digit' ? String(number % 100).padStart(2, '0') : String(number))

/** @type {(date: Date, options: Record<string, any>) => string} */
function datePart(date, { year, month, day }) {
  if (!year && !month && !day) return ''
  if (!month || !day) throw unsupported('Intl.DateTimeFormat without a month or a day')
  const [dayText, yearText] = [digits(date.getUTCDate(), day), year && digits(date.getUTCFullYear(), year)]
  if (NUMERIC.includes(month)) return [digits(date.getUTCMonth() + 1, month), dayText, yearText].filter(Boolean).join('/')
  const name = MONTHS[date.getUTCMonth()]
  return [`${month === 'short' ? name.slice(0, 3) : name} ${dayText}`, yearText].filter(Boolean).join(', ')
}

/** @type {(date: Date, options: Record<string, any>) => string} */
function timePart(date, { hour, minute, second, hour12 = true, hourCycle }) {
  if (!hour && !minute && !second) return ''
  if (!hour || !minute) throw unsupported('Intl.DateTimeFormat without an hour or a minute')
  const hours = date.getUTCHours()
  const rest = [date.getUTCMinutes(), ...(second ? [date.getUTCSeconds()] : [])].map((number) => digits(number, '2-digit')).join(':')
  if (hourCycle === 'h23' || !hour12) return `${digits(hours, '2-digit')}:${rest}`
  return `${digits(hours % 12 || 12, hour)}:${rest} ${hours < 12 ? 'AM' : 'PM'}`
}

/**
 * @param {Settings} settings
 * @param {Date} date
 * @param {(hasDate: boolean, hasTime: boolean) => object | false} defaults returns the fields to add to those asked for
 */
function formatDate(settings, date, defaults) {
  const asked = settings.checked({
    timeZone: ['UTC'], hour12: [true, false], hourCycle: ['h12', 'h23'],
    year: NUMERIC, month: [...NUMERIC, 'short', 'long'], day: NUMERIC, hour: NUMERIC, minute: NUMERIC, second: NUMERIC,
  })
  const asksFor = (/** @type {object} */ fields) => Object.keys(fields).some((field) => field in asked)
  const options = { ...defaults(asksFor(DATE), asksFor(TIME)), ...asked }
  return [datePart(date, options), timePart(date, options)].filter(Boolean).join(asked.month === 'long' ? ' at ' : ', ')
}

/**
 * @param {unknown} [locales]
 * @param {object} [options]
 */
export function DateTimeFormat(locales, options) {
  const settings = new Settings('DateTimeFormat', locales, options)
  return {
    /** @param {Date | number} time */
    format(time = Date.now()) {
      if (Number.isNaN(Number(time))) throw new RangeError('Invalid time value')
      return formatDate(settings, new Date(time), (hasDate, hasTime) => !hasDate && !hasTime && DATE)
    },
    resolvedOptions: () => ({ locale: settings.locale, calendar: 'gregory', numberingSystem: 'latn', timeZone: 'UTC', ...settings.options }),
  }
}

/** @param {Parameters<typeof formatDate>[2]} defaults */
function dateMethod(defaults) {
  return /** @this {Date} */ function (/** @type {unknown} */ locales, /** @type {object} */ options) {
    return Number.isNaN(this.getTime()) ? 'Invalid Date' : formatDate(new Settings('DateTimeFormat', locales, options), this, defaults)
  }
}

export const toLocaleString = dateMethod((hasDate, hasTime) => !hasDate && !hasTime && { ...DATE, ...TIME })
export const toLocaleDateString = dateMethod((hasDate) => !hasDate && DATE)
export const toLocaleTimeString = dateMethod((_, hasTime) => !hasTime && TIME)

/**
 * @param {unknown} [locales]
 * @param {object} [options]
 */
export function RelativeTimeFormat(locales, options) {
  const settings = new Settings('RelativeTimeFormat', locales, options)
  return {
    /** @type {(amount: number, unit: string) => string} */
    format(amount, unit) {
      const { numeric } = settings.checked({ style: ['long'], numeric: ['always', 'auto'] })
      const size = Math.abs(amount)
      const singular = unit.replace(/s$/, '')
      const hasAWord = amount === 0 || (size === 1 && !['second', 'minute', 'hour'].includes(singular))
      if (numeric === 'auto' && hasAWord) throw unsupported('words such as "yesterday" from Intl.RelativeTimeFormat')
      const span = `${NumberFormat().format(size)} ${singular}${size === 1 ? '' : 's'}`
      return amount < 0 || Object.is(amount, -0) ? `${span} ago` : `in ${span}`
    },
  }
}
