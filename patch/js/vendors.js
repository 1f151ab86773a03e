// Wraps the requests of chat vendors that want a model's earlier reasoning back in `reasoning_content`.
import { addField, FIELD_RULE, fieldRuleOf } from './field.js'
import { replayTurns } from './turns.js'

/** @typedef {import('./field.js').FieldRule} FieldRule */
/** @typedef {{options: any, fetchImpl?: typeof fetch, config?: {apiBase?: string}}} Call */
/** @typedef {(call: Call, ...rest: any[]) => AsyncIterable<unknown>} StreamOnce */
/** @typedef {(profile: any, ...rest: any[]) => {streamOnce: StreamOnce}} VendorFactory */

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
    const send = call.fetchImpl ?? globalThis.fetch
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
  const [, , authority = ''] = address.trim().toLowerCase().split('/')
  const [host] = authority.split(':')
  const isAt = (/** @type {string} */ domain) => `.${host}`.endsWith(`.${domain}`)
  if (['kimi.com', 'kimi.ai', 'moonshot.cn', 'moonshot.ai'].some(isAt)) return 'every'
  return ['z.ai', 'bigmodel.cn'].some(isAt) ? 'reasoned' : 'none'
}

/**
 * @param {any} error What a request failed with.
 * @returns {FieldRule | undefined} The rule that the vendor's refusal asks for, if it names the field. Kimi says
 *   "reasoning_content is missing in assistant tool call message", and Groq "property 'reasoning_content' is unsupported".
 */
function ruleAskedFor(error) {
  const blamesRequest = [undefined, 400, 422].includes(error?.status)
  const message = String(error?.message).toLowerCase()
  if (!blamesRequest || !message.includes('reasoning_content')) return undefined
  const refusals = ['unsupported', 'not supported', 'not permitted', 'not allowed', 'unknown field', 'unknown param', 'unrecognized']
  return refusals.some((words) => message.includes(words)) ? 'none' : 'every'
}

/**
 * Sends a request by one rule, and once more if the vendor's refusal asks for another. That is how Kimi is recognised
 * behind a proxy, where its address tells nothing.
 * @template T
 * @param {(rule: FieldRule) => AsyncIterable<T>} send
 * @param {FieldRule} rule
 * @param {(rule: FieldRule) => void} remember Is told the other rule once the vendor has accepted it.
 * @returns {AsyncGenerator<T>}
 */
async function* sendUntilAccepted(send, rule, remember) {
  let hasReplied = false
  try {
    for await (const chunk of send(rule)) {
      hasReplied = true
      yield chunk
    }
  } catch (error) {
    const askedFor = ruleAskedFor(error) ?? rule
    if (hasReplied || askedFor === rule) throw error
    for await (const chunk of send(askedFor)) {
      remember(askedFor)
      yield chunk
    }
  }
}

/**
 * Wraps the factory of the chat vendors that users set up themselves.
 * @param {VendorFactory} createVendor
 * @param {typeof askForReasoning} withRule Either `askForReasoning` or `insertReasoning`.
 * @returns {VendorFactory}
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

/**
 * Lets the rotation learn a vendor's rule from its refusal too. Subscriptions makes its custom vendors at boot, so a
 * patch that is loaded into a running DSH comes too late for their factory, while every request passes through here.
 * @param {import('./rotation.js').Rotation} rotate
 * @returns {import('./rotation.js').Rotation}
 */
export function reasoningOnRequest(rotate) {
  /** @type {Map<string, FieldRule>} By provider and model. */
  const learned = new Map()
  return (plan, ...rest) => {
    if (fieldRuleOf(plan.options) !== 'none') return rotate(plan, ...rest)

    /** @type {import('./rotation.js').Attempt} */
    function streamOnce(account, request, ...more) {
      const key = `${request?.provider} ${request?.model}`
      const send = (/** @type {FieldRule} */ rule) => plan.streamOnce(account, rule === 'none' ? request : { ...request, [FIELD_RULE]: rule }, ...more)
      return sendUntilAccepted(send, learned.get(key) ?? 'none', (rule) => learned.set(key, rule))
    }
    return rotate({ ...plan, streamOnce }, ...rest)
  }
}
