// Intl here knows American English and UTC. Any formatter can be made, since modules make them as they load, but one
// that has another locale, or an option that is not implemented, throws when it is used.
import { unsupported } from '../internal/errors.js'

export class Settings {
  /**
   * @param {string} name the formatter, for errors
   * @param {unknown} locales
   * @param {Record<string, any> | undefined} options
   */
  constructor(name, locales, options) {
    this.name = name
    this.locale = String([locales].flat()[0] ?? 'en-US')
    /** @type {Record<string, any>} */
    this.options = Object.fromEntries(Object.entries(options ?? {}).filter(([, value]) => value !== undefined))
  }

  /**
   * Returns the options, if all of them are implemented.
   * @param {Record<string, unknown[] | true>} known the values that each option may have, or true for any
   */
  checked(known) {
    if (this.locale !== 'en-US' && this.locale !== 'en') throw unsupported(`Intl.${this.name} for ${this.locale}`)
    for (const [option, value] of Object.entries(this.options)) {
      const values = known[option] ?? []
      if (values !== true && !values.includes(value)) throw unsupported(`Intl.${this.name} with ${option}: ${value}`)
    }
    return this.options
  }
}
