// Every string that is shown under a turn.
import { CAUSES } from '../../../patch/js/causes.js'

/** The patch has the English of its own endings, which clients without this page print. */
const patchEndings = /** @type {Record<`ending.${keyof typeof CAUSES}`, string>} */ (
  Object.fromEntries(Object.entries(CAUSES).map(([cause, { what, next }]) => [`ending.${cause}`, `${what}. ${next}.`])))

export const en = {
  'recovered.answer': 'Answer recovered by Channel Guard',
  'recovered.thought': 'Thought separated by Channel Guard',
  'recovered.earlier': 'An earlier step of this turn was recovered by Channel Guard',
  why: 'Subscriptions stored parts of a reply as one. They are shown apart, and the stored session is unchanged.',
  noAnswer: 'The model wrote no separate answer. All that it wrote is in its thought.',
  lostCall: 'The model called the tool {name} in this turn, but the call was lost and never ran.',
  lostUnnamedCall: 'The model called a tool in this turn, but the call was lost and never ran.',

  stoppedEarly: 'This reply stopped early',
  failed: 'This turn failed',
  detail: 'Reported: {detail}',
  repeated: 'It kept repeating: {detail}',
  ...patchEndings,
  'ending.loop-detector': 'Subscriptions took it for a runaway loop and cut it off, so the rest is missing. Ask the model to go on.',
  'ending.call-stopped': 'Channel Guard did not run the model’s tool call. Without the patch, the vendor would have refused every later message in this session. Ask again once /channel-guard says Protected, or use another model for tools.',
  'ending.call-stopped-elsewhere': 'Channel Guard did not run the model’s tool call. The plugin that serves this model mixed it into the thought, so the vendor might have refused every later message in this session. Use another provider for tools.',
  'ending.other': 'Send the message again, or pick another model.',

  'attempt.answer': 'The best attempt. It is unfinished, and the model will not see it.',
  'attempt.thought': 'The best attempt got no further than this thought.',
  copyAttempt: 'Copy attempt',
}

/** @type {typeof en} */
export const zh = {
  'recovered.answer': '回答已由 Channel Guard 找回',
  'recovered.thought': '思考已由 Channel Guard 分离',
  'recovered.earlier': '本轮较早一步的内容已由 Channel Guard 找回',
  why: 'Subscriptions 把一条回复的几个部分混存在了一起。这里只是分开显示，会话记录没有改动。',
  noAnswer: '模型没有单独给出回答，它写的全部内容都在思考里。',
  lostCall: '模型在本轮调用了 {name} 工具，但调用丢失，没有执行。',
  lostUnnamedCall: '模型在本轮调用了一个工具，但调用丢失，没有执行。',

  stoppedEarly: '回复提前结束',
  failed: '本轮运行失败',
  detail: '原始信息：{detail}',
  repeated: '不断重复的内容：{detail}',
  'ending.rate-limit': '服务商正在限制请求频率。请等一分钟后重新发送。',
  'ending.server': '服务商过载或出现故障。请稍后重试，或换用其他模型。',
  'ending.connection': '回复还没结束，连接就中断了。请重新发送。',
  'ending.empty': '服务商没有返回任何内容。请重新发送，或换用其他模型。',
  'ending.bad-call': '模型写出的工具调用无法被服务商解析。请重新发送，或把任务拆小一些。',
  'ending.quota': '账号的额度已用尽。请等额度恢复，或换用其他模型。',
  'ending.context': '对话太长，超出了模型的上下文。请运行 /compact，或新建会话。',
  'ending.filter': '服务商的内容过滤中止了回复。请换个说法，或换用其他模型。',
  'ending.loop': '模型陷入不断重复，已被中止。可以让它继续，或换个说法。',
  'ending.token-limit': '模型用完了输出 token。可以让它继续，或降低推理强度。',
  'ending.time-limit': '回复耗时超过了 Subscriptions 的时限。可以让模型继续，或每次少要求一些。',
  'ending.vendor': '服务商报错并结束了回复。请按其提示处理，或换用其他模型。',
  'ending.loop-detector': 'Subscriptions 认为模型陷入了重复，截断了回复，其余内容已缺失。可以让模型继续。',
  'ending.call-stopped': 'Channel Guard 没有执行模型的工具调用：补丁未生效时执行它，服务商会拒绝本会话此后的所有消息。请等 /channel-guard 显示“已保护”后再问一次，或换用其他模型调用工具。',
  'ending.call-stopped-elsewhere': 'Channel Guard 没有执行模型的工具调用：提供此模型的插件把调用混进了思考，执行后服务商可能拒绝本会话此后的所有消息。需要工具时请换用其他服务商。',
  'ending.other': '请重新发送，或换用其他模型。',

  'attempt.answer': '最完整的一次尝试。内容没有写完，模型也不会看到它。',
  'attempt.thought': '最完整的一次尝试只写到了思考。',
  copyAttempt: '复制这次尝试',
}

/** @typedef {(key: keyof typeof en | 'copied' | 'copyByHand', params?: object) => string} Translate */
