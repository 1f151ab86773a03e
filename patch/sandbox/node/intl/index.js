// The global Intl.
import { standIn } from '../internal/outside.js'
import { DateTimeFormat, RelativeTimeFormat } from './dates.js'
import { NumberFormat, PluralRules } from './numbers.js'
import { Collator, ListFormat, Segmenter } from './text.js'

const MISSING = ['DisplayNames', 'DurationFormat', 'Locale', 'getCanonicalLocales', 'supportedValuesOf']

export const Intl = {
  Collator, DateTimeFormat, ListFormat, NumberFormat, PluralRules, RelativeTimeFormat, Segmenter,
  ...Object.fromEntries(MISSING.map((name) => [name, standIn(`Intl.${name}`)])),
}
