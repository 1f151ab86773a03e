// The global Intl.
import { standIn } from '../internal/outside.js'
import { DateTimeFormat, RelativeTimeFormat } from './dates.js'
import { NumberFormat, PluralRules } from './numbers.js'
import { Collator, ListFormat, Segmenter } from './text.js'

const MISSING = ['DisplayNames', 'DurationFormat', 'Locale', 'getCanonicalLocales', 'supportedValuesOf']

const FORMATTERS = [Collator, DateTimeFormat, ListFormat, NumberFormat, PluralRules, RelativeTimeFormat, Segmenter]

/**
 * Makes instanceof work for a function that returns a plain object.
 * @param {(locales?: unknown, options?: object) => object} make
 */
function asClass(make) {
  return function Formatter(/** @type {unknown} */ locales, /** @type {object} */ options) {
    return Object.setPrototypeOf(make(locales, options), Formatter.prototype)
  }
}

export const Intl = {
  ...Object.fromEntries(FORMATTERS.map((make) => [make.name, asClass(make)])),
  ...Object.fromEntries(MISSING.map((name) => [name, standIn(`Intl.${name}`)])),
}
