// Further cases of the kinds in cases.mjs, which is kept to the faults as they were first found.
import { assistant, builders, call, chat, chatCut, google, reasoning, say, text, think, toolCall, toolResult, user } from './notation.mjs'

const after = (test, ...events) => ({ ...test, events: [...test.events, ...events] })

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
  { name: 'an error in a shape of its own', ...after(chatCut(), { choices: [{ finish_reason: 'error' }] }, { error: { detail: 'quota' } }), blocks: [], error: 'quota' },
  { name: 'cut before any content', ...chatCut({ role: 'assistant' }), blocks: [], error: 'INCOMPLETE' },
  { name: 'ended by [DONE] alone', ...after(chatCut(think('r')), '[DONE]'), blocks: ['reasoning:r'] },
  { name: 'an error after text', ...after(chatCut(say('A')), { error: 'quota gone' }), blocks: ['text:A'], error: 'quota gone' },
  { name: 'an error, then [DONE]', ...after(chatCut(), { error: { code: 429 } }, '[DONE]'), blocks: [], error: '429' },
  { name: 'an empty error field', ...after(chatCut(say('A')), { error: null }, 'not JSON', '[DONE]'), blocks: ['text:A'] },
  { name: 'an error event', parser: 'googleStream', events: [{ error: { message: 'no capacity' } }], blocks: [], error: 'no capacity' },
  { name: 'thought, text and a call', ...google([{ thought: true, text: 'r' }, { text: 'A' }, { functionCall: { name: 'read' } }]), blocks: ['reasoning:r', 'text:A', 'read:{}'] },

  ...builders.map((builder) => ({
    name: 'no turn is sent blank', builder, messages: [user('q'), assistant(reasoning(' ')), assistant(), user('q')], absent: ['"assistant"', '"role":"model"'],
  })),
  { name: 'no blank text beside a call', builder: 'kimi', messages: [user('q'), assistant(reasoning('r'), text('\n'), toolCall('a')), toolResult('a')], assistant: [[null, 'r']] },
  { name: 'an answer stored inside reasoning, beside an image', builder: 'anthropicPayload', messages: [assistant(reasoning('Six.'), { type: 'image' })], present: ['Six.'] },
  { name: 'several blocks of each kind', builder: 'kimi', messages: [user('q'), assistant(reasoning('a'), text('B'), text(' '), reasoning('c'), text('D'))], assistant: [['B D', 'ac']] },
]
