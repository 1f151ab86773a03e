// Every string that is shown under a recovered reply.

export const NAMESPACE = 'channel-guard-recovered'

export const en = {
  'recovered.answer': 'Answer recovered by Channel Guard',
  'recovered.thought': 'Thought separated by Channel Guard',
  why: 'Subscriptions stored parts of this reply as one. They are shown apart, and the stored session is unchanged.',
  noAnswer: 'The model wrote no separate answer. All that it wrote is in its thought.',
  lostCall: 'The model called the tool {name} here, but the call was lost and never ran.',
  lostUnnamedCall: 'The model called a tool here, but the call was lost and never ran.',
}

/** @type {typeof en} */
export const zh = {
  'recovered.answer': '回答已由 Channel Guard 找回',
  'recovered.thought': '思考已由 Channel Guard 分离',
  why: 'Subscriptions 把这条回复的几个部分混存在了一起。这里只是分开显示，会话记录没有改动。',
  noAnswer: '模型没有单独给出回答，它写的全部内容都在思考里。',
  lostCall: '模型在这里调用了 {name} 工具，但调用丢失，没有执行。',
  lostUnnamedCall: '模型在这里调用了一个工具，但调用丢失，没有执行。',
}

/** @typedef {(key: keyof typeof en, params?: object) => string} Translate */
