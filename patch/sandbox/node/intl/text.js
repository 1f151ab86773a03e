// Intl.Collator, Intl.ListFormat and Intl.Segmenter.
import { comparer } from 'sandbox:host'
import { unsupported } from '../internal/errors.js'
import { Settings } from './settings.js'

/**
 * @param {unknown} [locales]
 * @param {object} [options]
 */
export function Collator(locales, options) {
  const settings = new Settings('Collator', locales, options)
  /** @type {((a: string, b: string) => number) | undefined} */
  let compare
  return {
    /** @type {(a: unknown, b: unknown) => number} */
    compare(a, b) {
      if (!compare) {
        const { numeric, sensitivity } = settings.checked({ numeric: true, sensitivity: ['base', 'accent', 'variant'], usage: ['sort'] })
        compare = comparer(Boolean(numeric), sensitivity === 'base' || sensitivity === 'accent', sensitivity === 'base')
      }
      return compare(String(a), String(b))
    },
    resolvedOptions: () => ({ locale: settings.locale, ...settings.options }),
  }
}

const usualCollator = Collator()

/**
 * String.prototype.localeCompare.
 * @this {string}
 * @param {unknown} other
 * @param {unknown} [locales]
 * @param {object} [options]
 */
export function localeCompare(other, locales, options) {
  return (locales || options ? Collator(locales, options) : usualCollator).compare(this, other)
}

/**
 * @param {unknown} [locales]
 * @param {object} [options]
 */
export function ListFormat(locales, options) {
  const settings = new Settings('ListFormat', locales, options)
  return {
    /** @param {Iterable<string>} list */
    format(list) {
      const { type } = settings.checked({ style: ['long'], type: ['conjunction', 'disjunction'] })
      const word = type === 'disjunction' ? 'or' : 'and'
      const items = [...list]
      return items.length < 3 ? items.join(` ${word} `) : `${items.slice(0, -1).join(', ')}, ${word} ${items.at(-1)}`
    },
  }
}

// These characters never join with their neighbours, but for CR and LF: Latin, Greek, Cyrillic, common punctuation and Chinese.
const STANDS_ALONE = /^[^\u0300-\u036F\u0483-\u0489\u0530-\u200F\u2070-\u2FFF\u3020-\u4DFF\uA000-\uFF00\uFF61-\uFFFF]*$/

/**
 * @param {unknown} [locales]
 * @param {object} [options]
 */
export function Segmenter(locales, options) {
  // Graphemes are the same in every locale.
  const settings = new Settings('Segmenter', undefined, options)
  return {
    /** @param {string} input */
    segment(input) {
      settings.checked({ granularity: ['grapheme'] })
      if (!STANDS_ALONE.test(input)) throw unsupported('Intl.Segmenter for characters that combine')
      const segments = Array.from(input.matchAll(/\r\n|[^]/g), ({ 0: segment, index }) => ({ segment, index, input }))
      return { [Symbol.iterator]: () => segments.values() }
    },
  }
}
