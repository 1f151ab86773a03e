// node:querystring.
import { formDecode } from './web/url.js'

export const escape = encodeURIComponent

/** @param {unknown} value */
function asText(value) {
  const isWritten = ['string', 'bigint', 'boolean'].includes(typeof value) || Number.isFinite(value)
  return isWritten ? escape(String(value)) : ''
}

/** @type {(fields?: object | null, separator?: string, equals?: string) => string} */
export function stringify(fields, separator, equals) {
  const pairs = Object.entries(fields ?? {}).flatMap(([name, values]) => [values].flat().map((value) => escape(name) + (equals || '=') + asText(value)))
  return pairs.join(separator || '&')
}

/** @type {(query?: string, separator?: string, equals?: string) => object} */
export function parse(query = '', separator, equals) {
  const fields = Object.create(null)
  for (const pair of query.split(separator || '&').filter(Boolean)) {
    const [name, ...rest] = pair.split(equals || '=').map(formDecode)
    const value = rest.join(equals || '=')
    fields[name] = name in fields ? [fields[name], value].flat() : value
  }
  return fields
}

export { parse as decode, stringify as encode }
