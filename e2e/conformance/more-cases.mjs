// Further cases of the kinds in cases.mjs, which is kept to the faults as they were first found.
import {
  anthropicCut, assistant, builders, call, chat, chatCut, claudeAcceptsIds, endsWith, google, googleCut,
  reasoning, say, text, then, think, toolCall, toolResult, user, withProvider,
} from './notation.mjs'

const body = (parser, raw) => ({ parser, raw })
const stopsWith = (stop_reason) => ({ type: 'message_delta', delta: { stop_reason } })
const finishesWith = (finishReason) => ({ candidates: [{ finishReason }] })

export default [
  { name: 'reasoning under the key "reasoning_text"', ...chat({ reasoning_content: '', reasoning_text: 'r', ...say('A') }), blocks: ['reasoning:r', 'text:A'] },
  { name: 'CRLF', ...chat({ reasoning: 'r' }, say('A')), eol: '\r\n', blocks: ['reasoning:r', 'text:A'] },
  { name: 'reasoning and a call in one packet', ...chat({ ...call(0, 'a', 'read', '{}'), ...think('r') }), blocks: ['reasoning:r', 'read:{}'] },
  { name: 'an id on every fragment', ...chat(call(0, 'a', 'read', '{'), call(0, 'a', 'read', '}')), blocks: ['read:{}'] },
  { name: 'a fresh id on every fragment', ...chat(call(0, 'a', 'read', '{'), call(0, 'b', null, '}')), blocks: ['read:{}'] },
  { name: 'an id that comes late', ...chat(call(0, null, 'read', '{'), call(0, 'a', null, '}')), blocks: ['read:{}'] },
  { name: 'one id on two indexes', ...chat(call(0, 'a', 'read', '{}'), call(1, 'a', 'list', '{}')), blocks: ['read:{}', 'list:{}'] },
  { name: 'interleaved by id alone', ...chat(call(null, 'a', 'read', '{'), call(null, 'b', 'list', '{'), call(null, 'a', null, '}'), call(null, 'b', null, '}')), blocks: ['read:{}', 'list:{}'] },
  { name: 'neither id nor index', ...chat(call(null, '', 'read', '{"s":"}'), call(null, '', 'read', '{"}'), call(null, '', 'read', '{}')), blocks: ['read:{"s":"}{"}', 'read:{}'] },
  { name: 'the index on the first fragment only', ...chat(call(3, 'a', 'read', '{'), call(undefined, undefined, undefined, '}')), blocks: ['read:{}'] },
  { name: 'one id for two tools', ...chat(call(0, 'a', 'read', '{}'), call(0, 'a', 'list', '{}')), blocks: ['read:{}', 'list:{}'] },
  { name: 'no ids, and the name before the arguments', ...chat(call(0, '', 'read', ''), call(0, '', '', '{}'), call(0, '', 'read', ''), call(0, '', '', '{"n":2}')), blocks: ['read:{}', 'read:{"n":2}'] },
  { name: 'a fresh id and the name on every fragment', ...chat(call(0, 'a', 'read', '{"n"'), call(0, 'b', 'read', ':1}')), blocks: ['read:{"n":1}'] },
  { name: 'blank fragments after a call', ...chat(call(0, 'a', 'read', '{}'), call(0, 'b', '', ''), call(0, '', 'read', '\n')), blocks: ['read:{}\n'] },
  { name: 'a new id after a call with no arguments', ...chat(call(0, 'a', 'read', ''), call(0, 'b', 'read', '{}')), blocks: ['read:{}'] },
  { name: 'another tool after a call with no arguments', ...chat(call(0, 'a', 'list', ''), call(0, 'b', 'read', '{}')), blocks: ['list:', 'read:{}'] },
  { name: 'a fresh id and the name on a last, empty fragment', ...chat(call(0, 'a', 'read', ''), call(0, null, 'read', '{'), call(0, 'b', 'read', '}'), call(0, 'c', 'read', '')), blocks: ['read:{}'] },
  { name: 'a repeat that is written differently', ...chat(call(0, 'a', 'put', '{"a": "答", "b": 1}'), call(0, 'a', 'put', '{"b":1,"a":"\\u7b54"}')), blocks: ['put:{"a": "答", "b": 1}'] },
  { name: 'a closing chunk repeats two calls by their ids', ...chat(call(0, 'a', 'read', '{}'), call(0, 'b', 'list', '{}'), call(null, 'a', 'read', '{}'), call(null, 'b', 'list', '{}')), blocks: ['read:{}', 'list:{}'] },
  { name: 'a closing chunk repeats two calls at one index', ...chat(call(0, 'a', 'read', '{}'), call(1, 'b', 'list', '{}'), call(0, 'a', 'read', '{}'), call(0, 'b', 'list', '{}')), blocks: ['read:{}', 'list:{}'] },
  { name: 'one id and one tool with other arguments', ...chat(call(0, 'a', 'read', '{"n":1}'), call(0, 'a', 'read', '{"n":2}')), blocks: ['read:{"n":1}', 'read:{"n":2}'], distinctIds: true },
  { name: 'an id that the parser also makes up', ...chat(call(0, 'call_1', 'read', '{}'), call(1, null, 'list', '{}')), blocks: ['read:{}', 'list:{}'], distinctIds: true },
  { name: 'arguments as an object', ...chat(call(0, 'a', 'read', { n: 1 })), blocks: ['read:{"n":1}'] },

  { name: 'think tags in one piece', ...chat(say('\n<think>a</think>B</think>')), blocks: ['reasoning:a', 'text:B</think>'] },
  { name: 'think tags a character at a time', ...chat(...[...'<think>a<b</t</think>C'].map(say)), blocks: ['reasoning:a<b</t', 'text:C'] },
  { name: 'think tags beside an empty reasoning field', ...chat({ ...think(''), ...say('<think>a</think>') }, call(0, 'a', 'read', '{}')), blocks: ['reasoning:a', 'read:{}'] },
  { name: 'think tags after a reasoning field are text', ...chat(think('r'), say('<think>a</think>')), blocks: ['reasoning:r', 'text:<think>a</think>'] },
  { name: 'a thought that is never closed', ...chat(say('<think>a</thi')), blocks: ['reasoning:a</thi'] },
  { name: 'a thought that is cut', ...chatCut(say('<think>a<')), blocks: ['reasoning:a<'], error: 'INCOMPLETE' },
  { name: 'an answer that only begins like the tag', ...chat(say('<thi'), say('s>')), blocks: ['text:<this>'] },
  { name: 'an answer that ends inside the tag', ...then(chatCut(say('<thi')), '[DONE]'), blocks: ['text:<thi'] },
  { name: 'an answer that ends inside the tag, with its reason', ...then(chatCut(), { choices: [{ delta: say('<'), finish_reason: 'stop' }] }), blocks: ['text:<'] },
  {
    name: 'think tags in events whose reason is the word null',
    ...then(chatCut(), ...['<th', 'ink>a</th', 'ink>B'].map((piece) => ({ choices: [{ delta: say(piece), finish_reason: 'null' }] })), endsWith('stop')),
    blocks: ['reasoning:a', 'text:B'],
  },

  { name: 'GLM ends with sensitive', ...then(chatCut(say('A')), endsWith('sensitive'), endsWith('stop'), '[DONE]'), blocks: ['text:A'], error: 'sensitive' },
  { name: 'the word null for no reason yet', ...then(chatCut(say('A')), endsWith('null'), endsWith('network_error')), blocks: ['text:A'], error: 'network_error' },
  { name: 'a remark in the middle of a reply', ...then(chatCut(), { message: 'still working' }, ...chatCut(say('A')).events, '[DONE]'), blocks: ['text:A'] },
  { name: 'an error that is not JSON', ...then(chatCut(), 'upstream timed out'), blocks: [], error: 'upstream timed out' },
  { name: 'GLM has no room to begin', ...then(chatCut(), endsWith('model_context_window_exceeded')), blocks: [], error: 'model_context_window_exceeded' },
  { name: 'an unknown reason after a whole reply', ...then(chatCut(say('A'), call(0, 'a', 'read', '{}')), endsWith('eos_token')), blocks: ['text:A', 'read:{}'] },
  { name: 'an unknown reason inside a call', ...then(chatCut(call(0, 'a', 'read', '{')), endsWith('gave_up')), blocks: ['read:{'], error: 'gave_up' },
  { name: 'an error field with code 0 on a whole reply', ...then(chatCut(say('A')), { error: { code: 0, message: 'fine' } }, endsWith('stop')), blocks: ['text:A'] },
  ...[0, 200].map((code) => (
    { name: `an error field with code ${code}, then [DONE]`, ...then(chatCut(say('A')), { error: { code, message: 'Done.' } }, '[DONE]'), blocks: ['text:A'] }
  )),
  { name: 'an error field with code 0 in place of a reply', ...then(chatCut(), { error: { code: 0, message: 'no such model' } }), blocks: [], error: 'no such model' },
  { name: 'an error after a token limit', ...then(chatCut(say('A')), endsWith('length'), { error: { message: 'closed' } }), blocks: ['text:A'], finish: ['max-tokens'] },
  { name: 'a role, then [DONE]', ...then(chatCut({ role: 'assistant' }), '[DONE]'), blocks: [], error: 'no reply' },
  { name: 'a reason that only sounds bad', ...then(chatCut(say('A')), endsWith('unexpected_value')), blocks: ['text:A'] },
  ...['unexpected_state', 'repetition_truncation', 'guardrail_intervened', 'incomplete'].map((reason) => (
    { name: `ends with ${reason}`, ...then(chatCut(say('A')), endsWith(reason)), blocks: ['text:A'], error: reason }
  )),
  { name: 'ends with LANGUAGE', ...then(googleCut([{ text: 'A' }]), finishesWith('LANGUAGE')), blocks: ['text:A'], error: 'LANGUAGE' },
  {
    name: 'feedback on a prompt that was answered',
    ...then(googleCut([{ text: 'A' }]), { ...finishesWith('STOP'), promptFeedback: { blockReason: 'BLOCK_REASON_UNSPECIFIED' } }),
    blocks: ['text:A'],
  },
  { name: 'an error after a whole reply', ...then(chatCut(say('A')), endsWith('stop'), { error: { message: 'closed' } }), blocks: ['text:A'] },
  { name: 'an error event with no error field', ...then(chatCut(say('A')), { object: 'error', message: 'out of memory' }, '[DONE]'), blocks: ['text:A'], error: 'out of memory' },
  { name: 'a key in an error is hidden', ...then(chatCut(), { error: { message: 'bad key sk-0123456789abcdefghij.' } }), blocks: [], error: 'bad key sk-[hidden]' },
  { name: "GLM's own JSON error under HTTP 200", ...body('openaiChatStream', '{\r\n"code":1001,\r\n\r\n"msg":"no token","success":false}'), blocks: [], error: 'no token' },
  { name: 'a web page under HTTP 200', ...body('openaiChatStream', '<h1>Sign in</h1>'), blocks: [], error: 'Sign in' },
  { name: 'nothing but [DONE]', ...then(chatCut(), '[DONE]'), blocks: [], finish: ['error'] },
  ...['openaiChatStream', 'anthropicStream', 'googleStream'].flatMap((parser) => [
    { name: 'only keep-alives', ...body(parser, ': ping\n\nevent: ping\ndata: {"type":"ping"}\n\n'), blocks: [], finish: ['error'] },
    { name: 'a JSON error in an array', ...body(parser, '[{"error":{"code":400,"message":"bad model"}}]'), blocks: [], error: 'bad model' },
  ]),
  { name: 'a refusal after text', ...then(anthropicCut(['text', 'A']), stopsWith('refusal')), blocks: ['text:A'], error: 'refusal' },
  { name: 'out of context', ...then(anthropicCut(['text', 'A']), stopsWith('model_context_window_exceeded')), blocks: ['text:A'], finish: ['max-tokens'] },
  { name: 'a paused turn', ...then(anthropicCut(['text', 'A']), stopsWith('pause_turn')), blocks: ['text:A'] },
  { name: 'a blocked prompt', ...then(googleCut(), { response: { promptFeedback: { blockReason: 'OTHER' } } }), blocks: [], error: 'OTHER' },
  { name: 'an unknown reason after a whole reply', ...then(googleCut([{ text: 'A' }]), finishesWith('OTHER')), blocks: ['text:A'] },
  { name: 'an error in a shape of its own', ...then(chatCut(), { choices: [{ finish_reason: 'error' }] }, { error: { detail: 'quota' } }), blocks: [], error: 'quota' },
  { name: 'cut before any content', ...chatCut({ role: 'assistant' }), blocks: [], error: 'INCOMPLETE' },
  { name: 'a whole call, a token limit and then "tool_calls"', ...then(chatCut(call(0, 'a', 'read', '{}')), endsWith('length'), endsWith('tool_calls')), blocks: ['read:{}'], finish: ['tool-calls'] },
  { name: 'half a call, a token limit and then "tool_calls"', ...then(chatCut(call(0, 'a', 'read', '{')), endsWith('length'), endsWith('tool_calls')), blocks: ['read:{'], finish: ['max-tokens'] },
  { name: 'ended by [DONE] alone', ...then(chatCut(think('r')), '[DONE]'), blocks: ['reasoning:r'] },
  { name: 'an error after text', ...then(chatCut(say('A')), { error: 'quota gone' }), blocks: ['text:A'], error: 'quota gone' },
  { name: 'an error, then [DONE]', ...then(chatCut(), { error: { code: 429 } }, '[DONE]'), blocks: [], error: '429' },
  { name: 'an empty error field', ...then(chatCut(say('A')), { error: null }, 'not JSON', '[DONE]'), blocks: ['text:A'] },
  { name: 'an error event', parser: 'googleStream', events: [{ error: { message: 'no capacity' } }], blocks: [], error: 'no capacity' },
  { name: 'thought, text and a call', ...google([{ thought: true, text: 'r' }, { text: 'A' }, { functionCall: { name: 'read' } }]), blocks: ['reasoning:r', 'text:A', 'read:{}'] },

  ...builders.map((builder) => ({
    name: 'no turn is sent blank', builder, messages: [user('q'), assistant(reasoning(' ')), assistant(), user('q')], absent: ['"assistant"', '"role":"model"'],
  })),
  { name: 'no blank text beside a call', builder: 'kimi', messages: [user('q'), assistant(reasoning('r'), text('\n'), toolCall('a')), toolResult('a')], assistant: [[null, 'r']] },
  { name: 'an answer stored inside reasoning, beside an image', builder: 'anthropicPayload', messages: [assistant(reasoning('Six.'), { type: 'image' })], present: ['Six.'] },
  { name: 'GLM gets no empty field', builder: 'openaiMessages', ...withProvider('glm', 'glm-5', user('q'), assistant(text('A'))), assistant: [['A', undefined]] },
  {
    name: 'ids that come twice, or become equal once they are valid',
    builder: 'anthropicPayload',
    messages: ['a_1', 'a_1', 'a:1', 'a_1_2'].flatMap((id) => [assistant(toolCall(id)), toolResult(id)]).concat(assistant(toolCall('b'), toolCall('b')), toolResult('b'), toolResult('b')),
    check: claudeAcceptsIds,
  },
  { name: 'several blocks of each kind', builder: 'kimi', messages: [user('q'), assistant(reasoning('a'), text('B'), text(' '), reasoning('c'), text('D'))], assistant: [['B D', 'ac']] },
]
