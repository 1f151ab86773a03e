// History builders with the faults of Subscriptions, each marked FAULT.

const blocksOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content)
const only = (content, ...types) => blocksOf(content).filter((block) => types.includes(block.type))
// FAULT: reasoning is joined into the answer.
const words = (content) => only(content, 'text', 'reasoning').map((block) => block.text).join('')

// As in Subscriptions, any other role, such as `developer`, is taken for the user's.
const withRole = (message) => (['system', 'assistant'].includes(message.role) ? message : { ...message, role: 'user' })

const turns = (options) => options.messages.map(withRole).map(({ role, content, toolCallId }) => ({
  role,
  text: toolCallId === undefined ? words(content) : '',
  images: only(content, 'image'),
  calls: only(content, 'tool-call'),
  results: toolCallId === undefined ? [] : [{ id: toolCallId, output: words(content) }],
}))

/** For the formats that keep system messages outside the history. */
function withSystemApart(options) {
  const texts = options.messages.filter(({ role }) => role === 'system').map(({ content }) => words(content))
  return { ...options, system: [options.system, ...texts].filter(Boolean).join('\n'), messages: options.messages.filter(({ role }) => role !== 'system') }
}

function parsed(input) {
  try {
    return JSON.parse(input)
  } catch {
    return {}
  }
}

export function openaiMessages(options) {
  const system = options.system ? [{ role: 'system', content: options.system }] : []
  return system.concat(turns(options).flatMap(({ role, text, images, calls, results }) => {
    if (results.length) return results.map(({ id, output }) => ({ role: 'tool', tool_call_id: id, content: output }))
    if (images.length) {
      const pictures = images.map((image) => ({ type: 'image_url', image_url: { url: image.url ?? `attachment:${image.attachment.attachmentId}` } }))
      return { role, content: [...(text ? [{ type: 'text', text }] : []), ...pictures] }
    }
    if (!calls.length) return { role, content: text }
    // FAULT: an id that was used before is sent again.
    const tool_calls = calls.map(({ id, name, arguments: input }) => ({ id, type: 'function', function: { name, arguments: input } }))
    return { role, content: text || null, tool_calls }
  }))
}

export function anthropicPayload(options, extraSystem) {
  options = withSystemApart(options)
  const messages = turns(options).map(({ role, text, calls, results }) => {
    const content = [
      ...(text ? [{ type: 'text', text }] : []),
      // FAULT: another vendor's ids are sent as they are.
      ...calls.map(({ id, name, arguments: input }) => ({ type: 'tool_use', id, name, input: parsed(input) })),
      ...results.map(({ id, output }) => ({ type: 'tool_result', tool_use_id: id, content: output })),
    ]
    return { role, content: content.length ? content : [{ type: 'text', text: ' ' }] }
  })
  return { model: options.model, system: [extraSystem, options.system].filter(Boolean).join('\n'), messages }
}

export function googleContents(options) {
  options = withSystemApart(options)
  const contents = turns(options).map(({ role, text, calls, results }) => ({
    role: role === 'assistant' ? 'model' : 'user',
    parts: [
      ...(text || !(calls.length + results.length) ? [{ text }] : []),
      // FAULT: Google's placeholder stands in for every signature.
      ...calls.map(({ name, arguments: input }) => ({ functionCall: { name, args: parsed(input) }, thoughtSignature: 'skip_thought_signature_validator' })),
      // FAULT: each result has a turn of its own, and none has its call's name.
      ...results.map(({ output }) => ({ functionResponse: { name: 'tool', response: { output } } })),
    ],
  }))
  return { contents, ...(options.system && { systemInstruction: { parts: [{ text: options.system }] } }) }
}

export function codexResponsesBody(options, instructions) {
  options = withSystemApart(options)
  const input = turns(options).flatMap(({ role, text, calls, results }) => [
    ...(text ? [{ role, content: [{ type: role === 'assistant' ? 'output_text' : 'input_text', text }] }] : []),
    ...calls.map(({ id, name, arguments: input }) => ({ type: 'function_call', call_id: id, name, arguments: input })),
    ...results.map(({ id, output }) => ({ type: 'function_call_output', call_id: id, output })),
  ])
  return { model: options.model, instructions: options.system || instructions, input }
}
