// Wraps the requests of chat vendors that want a model's earlier reasoning back in `reasoning_content`.
import { addField, FIELD_RULE, fieldRuleOf } from './field.js'
import { replayTurns } from './turns.js'

/** @typedef {import('./channels.js').Chunk} Chunk */
/** @typedef {import('./field.js').FieldRule} FieldRule */
/** @typedef {{options: any, fetchImpl?: typeof fetch, config?: {apiBase?: string}}} Call */
/** @typedef {(call: Call, ...rest: any[]) => AsyncIterable<Chunk>} StreamOnce */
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

const FIELD_NAME = 'reasoning_content'

/** How vendors say that they want the field, as in Kimi's "reasoning_content is missing in assistant tool call message". */
const DEMAND_WORDS = ['missing', 'requir', 'must be passed', 'must include', 'no reasoning_content']

/** Only words this near to the field's name are taken to be about it. */
const DEMAND_DISTANCE = 80

/**
 * @param {any} failure What a request failed with, if it did.
 * @param {FieldRule} rule The rule by which it was sent.
 * @param {any} request
 * @returns {FieldRule} The rule that the vendor asks for, which is the same one unless it names the field.
 */
function ruleAskedFor(failure, rule, request) {
  const message = String(failure?.message).toLowerCase()
  const at = message.indexOf(FIELD_NAME)
  if (at < 0) return rule
  const nearby = message.slice(Math.max(0, at - DEMAND_DISTANCE), at + DEMAND_DISTANCE)
  if (DEMAND_WORDS.some((words) => nearby.includes(words))) return 'every'

  // In any other words, a vendor that got the field refuses it, as Groq does with "'reasoning_content' is unsupported".
  if (rule !== 'none') return 'none'
  // One that did not get it wants it, unless its error only quotes the conversation.
  return JSON.stringify([request?.system, request?.messages]).includes(FIELD_NAME) ? 'none' : 'every'
}

/**
 * Makes a sender that learns each vendor's rule from its refusals. It sends a request by the rule that it knows, and once
 * more if the vendor asks for another. That is how Kimi is recognised behind a proxy, where its address tells nothing.
 * @returns {(vendorId: unknown, request: any, usualRule: FieldRule, send: (rule: FieldRule) => AsyncIterable<Chunk>) => AsyncIterable<Chunk>}
 */
function learningSender() {
  /** @type {Map<string, FieldRule>} */
  const learned = new Map()

  return async function* (vendorId, request, usualRule, send) {
    // One gateway may lead to several vendors, which only the model tells apart.
    const vendorKey = `${vendorId} ${request?.model}`
    const rule = learned.get(vendorKey) ?? usualRule
    let askedFor = rule
    let hasReplied = false
    try {
      for await (const chunk of send(rule)) {
        // A gateway may pass a refusal on inside a stream.
        if (!hasReplied) askedFor = ruleAskedFor(chunk?.reason?.failure, rule, request)
        if (askedFor !== rule) break
        hasReplied = true
        yield chunk
      }
    } catch (error) {
      if (hasReplied) throw error
      // The address may lead to another vendor by now, one that refuses the field without naming it.
      learned.delete(vendorKey)
      askedFor = ruleAskedFor(error, rule, request)
      if (askedFor === rule) throw error
    }
    if (askedFor === rule) return
    learned.set(vendorKey, askedFor)
    yield* send(askedFor)
  }
}

/**
 * Wraps the request of one vendor.
 * @param {StreamOnce} streamOnce
 * @param {typeof askForReasoning} withRule Either `askForReasoning` or `insertReasoning`.
 * @param {(address: string | undefined) => FieldRule} usualRuleAt Is given the address in the vendor's settings, if there is one.
 * @returns {StreamOnce}
 */
export function sendReasoning(streamOnce, withRule, usualRuleAt) {
  const sendByRule = learningSender()
  return (call, ...rest) => {
    const address = call.config?.apiBase
    return sendByRule(address, call.options, usualRuleAt(address), (rule) => withRule(streamOnce, rule)(call, ...rest))
  }
}

/**
 * Wraps the factory of the chat vendors that users set up themselves.
 * @param {VendorFactory} createVendor
 * @param {typeof askForReasoning} withRule
 * @returns {VendorFactory}
 */
export function reasoningByAddress(createVendor, withRule) {
  return (profile, ...rest) => {
    const vendor = createVendor(profile, ...rest)
    const ruleOfProfile = ruleOfHost(String(profile?.apiBase))
    // Subscriptions may make its own Kimi or GLM here too, and those keep their rule behind a proxy.
    const isOwnVendor = ruleOfProfile !== 'none' && ruleOfProfile === fieldRuleOf({ provider: profile.id })
    const usualRuleAt = (/** @type {string | undefined} */ address) => (address && !isOwnVendor ? ruleOfHost(String(address)) : ruleOfProfile)
    return { ...vendor, streamOnce: sendReasoning(vendor.streamOnce.bind(vendor), withRule, usualRuleAt) }
  }
}

/**
 * Lets the rotation learn a vendor's rule too, since every request passes through it. That reaches GLM, which has no
 * wrapper of its own, and the custom vendors that Subscriptions made before the patch was loaded into a running DSH.
 * @param {import('./rotation.js').Rotation} rotate
 * @returns {import('./rotation.js').Rotation}
 */
export function reasoningOnRequest(rotate) {
  const sendByRule = learningSender()
  return (plan, ...rest) => {
    /** @type {import('./rotation.js').Attempt} */
    function streamOnce(account, request, ...more) {
      const usualRule = fieldRuleOf(request)
      const send = (/** @type {FieldRule} */ rule) => plan.streamOnce(account, rule === usualRule ? request : { ...request, [FIELD_RULE]: rule }, ...more)
      return sendByRule(request?.provider, request, usualRule, send)
    }
    return rotate({ ...plan, streamOnce }, ...rest)
  }
}
