// Wraps the requests of chat vendors that want a model's earlier reasoning back in `reasoning_content`.
import { addField, FIELD_RULE } from './field.js'
import { replayTurns } from './turns.js'

/** @typedef {import('./field.js').FieldRule} FieldRule */
/** @typedef {{options: any, fetchImpl?: typeof fetch, config?: {apiBase?: string}}} Call */
/** @typedef {(call: Call, ...rest: any[]) => AsyncIterable<unknown>} StreamOnce */

/**
 * For a package whose chat builder is wrapped too, and only needs to be told the rule.
 * @param {StreamOnce} streamOnce
 * @param {FieldRule} rule
 * @returns {StreamOnce}
 */
export function askForReasoning(streamOnce, rule) {
  return (call, ...rest) => streamOnce({ ...call, options: { ...call.options, [FIELD_RULE]: rule } }, ...rest)
}

/**
 * For a package whose chat builder is not wrapped: the field is added to the finished request body.
 * @param {StreamOnce} streamOnce
 * @param {FieldRule} rule
 * @returns {StreamOnce}
 */
export function insertReasoning(streamOnce, rule) {
  if (rule === 'none') return streamOnce
  return (call, ...rest) => {
    const { request, turns } = replayTurns(call.options, true)
    const send = call.fetchImpl ?? fetch
    /** @type {typeof fetch} */
    const fetchImpl = (url, init, ...more) => {
      const body = typeof init?.body === 'string' && init.body.startsWith('{') ? JSON.parse(init.body) : undefined
      if (!Array.isArray(body?.messages)) return send(url, init, ...more)
      addField(body.messages, turns, rule)
      return send(url, { ...init, body: JSON.stringify(body) }, ...more)
    }
    return streamOnce({ ...call, options: request, fetchImpl }, ...rest)
  }
}

/**
 * The rule of the vendor at an address. Other hosts serve Kimi's and GLM's models too, so a model's name is no guide.
 * @param {string} address
 * @returns {FieldRule}
 */
function ruleOfHost(address) {
  const host = /^\s*https?:\/\/([\w.-]+)(:\d+)?(\/|\s*$)/i.exec(address)?.[1] ?? ''
  if (/(^|\.)(kimi\.(com|ai)|moonshot\.(cn|ai))$/i.test(host)) return 'every'
  return /(^|\.)(z\.ai|bigmodel\.cn)$/i.test(host) ? 'reasoned' : 'none'
}

/**
 * Whether a vendor refused a request and named the field, as in "reasoning_content is missing in assistant tool call
 * message at index 2", or "property 'reasoning_content' is unsupported".
 * @param {any} error
 */
function isAboutField(error) {
  const blamesRequest = [undefined, 400, 422].includes(error?.status)
  return blamesRequest && /reasoning_content/.test(error?.message)
}

/**
 * Sends a request by one rule, and once more by the opposite rule if the vendor's refusal names the field. That is how
 * Kimi is recognised behind a proxy, where its address tells nothing.
 * @template T
 * @param {(rule: FieldRule) => AsyncIterable<T>} send
 * @param {FieldRule} rule
 * @param {(rule: FieldRule) => void} remember Is told the opposite rule once the vendor has accepted it.
 * @returns {AsyncGenerator<T>}
 */
export async function* sendUntilAccepted(send, rule, remember) {
  let hasReplied = false
  try {
    for await (const chunk of send(rule)) {
      hasReplied = true
      yield chunk
    }
  } catch (error) {
    // A vendor that says that it does not know the field is never sent it.
    const refusesField = /unsupported|not (supported|permitted|allowed)|unknown|unrecognized/i.test(String(error))
    if (hasReplied || !isAboutField(error) || (refusesField && rule === 'none')) throw error
    const opposite = rule === 'every' || refusesField ? 'none' : 'every'
    for await (const chunk of send(opposite)) {
      remember(opposite)
      yield chunk
    }
  }
}

/**
 * Wraps the factory of the chat vendors that users set up themselves.
 * @param {(profile: any, ...rest: any[]) => {streamOnce: StreamOnce}} createVendor
 * @param {typeof askForReasoning} withRule One of the two wrappers above.
 * @returns {typeof createVendor}
 */
export function reasoningByAddress(createVendor, withRule) {
  return (profile, ...rest) => {
    const vendor = createVendor(profile, ...rest)
    /** @type {Map<string, FieldRule>} By address and model, since one gateway may lead to several vendors. */
    const learned = new Map()

    /** @type {StreamOnce} */
    function streamOnce(call, ...more) {
      const address = String(call.config?.apiBase || profile?.apiBase)
      const key = `${address} ${call.options?.model}`
      const send = (/** @type {FieldRule} */ rule) => withRule(vendor.streamOnce.bind(vendor), rule)(call, ...more)
      return sendUntilAccepted(send, learned.get(key) ?? ruleOfHost(address), (rule) => learned.set(key, rule))
    }
    return { ...vendor, streamOnce }
  }
}
