// Every string that recall and edit show. Those of editing alone are in ../edit/strings.js.
import * as edit from '../edit/strings.js'

export const NAMESPACE = 'channel-guard-recall'

export const en = {
  ...edit.en,

  // The buttons on a message
  edit: 'Edit and resend',
  recall: 'Recall',
  summarized: 'Why this cannot be edited or recalled',

  // The dialogs
  cancel: 'Cancel',
  close: 'Close',
  ok: 'OK',
  retry: 'Try again',
  recallTitle: 'Recall this message?',
  summarizedTitle: 'This message is in a summary',
  listSeparator: ', ',
  labelled: '{what}: {label}',
  recallWorked: 'The recall did go through. Only DSH’s answer was lost.',

  // What a recall will do
  noTurnGoes: 'No more turns will be removed.',
  oneTurnGoes: '1 turn, from this message on, will leave the page and the model’s context.',
  turnsGo: '{count} turns, from this message on, will leave the page and the model’s context.',
  erasesNothing: 'Nothing is erased on disk, and what tools have done is not undone.',
  outlasts: 'These will stay as they are:',
  'outlasts.job': 'A running job',
  'outlasts.subagent': 'A subagent',
  'outlasts.schedule': 'A scheduled task',
  'outlasts.goal': 'The goal',
  'outlasts.planMode': 'Plan mode',
  'outlasts.permissions': 'The permissions',
  'outlasts.notice': 'A notice that the model has not read yet',
  'outlasts.other': 'Something that these turns changed',
  reverts: 'These will be put back:',
  'reverts.planModeOn': 'Plan mode will be on again',
  'reverts.planModeOff': 'Plan mode will be off again',
  'reverts.todos': 'The earlier to-do list comes back (items: {count})',
  'reverts.noTodos': 'The to-do list is cleared',
  'reverts.goal': 'The earlier goal comes back, and is not started: {objective}',
  'reverts.noGoal': 'The goal is cleared',
  'reverts.title': 'The title, which came from these turns, is replaced',

  // The marker
  marker: 'Recalled on {when}',
  markerOfOne: '1 turn recalled on {when}',
  markerOfMany: '{count} turns recalled on {when}',
  markerHint: 'Recalled messages are hidden from the model',
  openCopy: 'Open a copy',
  openCopyHint: 'Opens a copy of this session as it was just before this recall',
  copyTitle: 'Copy ({when}): {title}',
  untitledCopy: 'Copy ({when})',

  // While DSH is asked
  counting: 'Counting the turns…',
  recalling: 'Recalling…',
  copying: 'Making the copy…',
  loadingEarlier: 'Loading the earlier turns…',
  slow: 'DSH has not answered yet. You can wait, or try again.',

  // Problems, by their code
  'problem.failed': 'That did not work: {reason}',
  'problem.unreachable': 'DSH cannot be reached. Check that it is running, and try again.',
  'problem.absent': 'Recall is turned off, or DSH is still starting.',
  'problem.answerLost': 'DSH did not answer, so it is not known whether this worked. Check that it is running. Trying again cannot do it twice.',
  'problem.busy': 'The session is busy. Wait for it, or stop it, and try again.',
  'problem.queued': 'A message is waiting in the queue. Send or remove it first.',
  'problem.recalled': 'This message has already been recalled.',
  'problem.compacted': 'This message is part of a summary, so it cannot be edited or recalled here. To go on without it, use “Branch into a new conversation” under the reply before it, or start a new session if there is none.',
  'problem.changed': 'The conversation has changed since this opened. Check what will be removed, and confirm again.',
  'problem.format': 'This session is in format {version}, which Channel Guard does not know. Update the plugin.',
  'problem.unsupported': 'This version of DSH lacks something that recall needs. Type /channel-guard to see what.',
}

/** @type {typeof en} */
export const zh = {
  ...edit.zh,

  // The buttons on a message
  edit: '编辑并重发',
  recall: '撤回',
  summarized: '为什么无法编辑或撤回',

  // The dialogs
  cancel: '取消',
  close: '关闭',
  ok: '知道了',
  retry: '重试',
  recallTitle: '撤回这条消息？',
  summarizedTitle: '这条消息已压缩进摘要',
  listSeparator: '、',
  labelled: '{what}：{label}',
  recallWorked: '撤回其实已经成功，只是没有收到 DSH 的回应。',

  // What a recall will do
  noTurnGoes: '不会再移除任何对话。',
  oneTurnGoes: '从这条消息起的 1 轮对话将从页面和模型上下文中移除。',
  turnsGo: '从这条消息起的 {count} 轮对话将从页面和模型上下文中移除。',
  erasesNothing: '磁盘上的记录不会被删除，工具已执行的操作也不会撤销。',
  outlasts: '以下内容不会随之撤回：',
  'outlasts.job': '正在运行的后台任务',
  'outlasts.subagent': '子代理',
  'outlasts.schedule': '定时任务',
  'outlasts.goal': '目标',
  'outlasts.planMode': '计划模式',
  'outlasts.permissions': '权限设置',
  'outlasts.notice': '一条模型尚未读到的通知',
  'outlasts.other': '这些对话改变的其他内容',
  reverts: '以下内容会一并回退：',
  'reverts.planModeOn': '重新开启计划模式',
  'reverts.planModeOff': '重新关闭计划模式',
  'reverts.todos': '任务清单回到之前的 {count} 项',
  'reverts.noTodos': '清空任务清单',
  'reverts.goal': '之前的目标会还原，但不会自动开始：{objective}',
  'reverts.noGoal': '清除目标',
  'reverts.title': '更换由这些对话生成的会话标题',

  // The marker
  marker: '{when} 撤回',
  markerOfOne: '{when} 撤回了 1 轮对话',
  markerOfMany: '{when} 撤回了 {count} 轮对话',
  markerHint: '已撤回的消息对模型不可见',
  openCopy: '打开副本',
  openCopyHint: '打开此会话在这次撤回之前的副本',
  copyTitle: '副本（{when}）：{title}',
  untitledCopy: '副本（{when}）',

  // While DSH is asked
  counting: '正在统计轮数…',
  recalling: '正在撤回…',
  copying: '正在创建副本…',
  loadingEarlier: '正在加载更早的对话…',
  slow: 'DSH 还没有回应。可以继续等待，也可以重试。',

  // Problems, by their code
  'problem.failed': '操作失败：{reason}',
  'problem.unreachable': '无法连接 DSH。请确认它正在运行，然后重试。',
  'problem.absent': '撤回功能已关闭，或 DSH 仍在启动。',
  'problem.answerLost': 'DSH 没有回应，暂时无法确定是否成功。请确认它正在运行；重试不会重复执行。',
  'problem.busy': '会话正在运行。请等它结束或将其停止后重试。',
  'problem.queued': '队列中还有待发送的消息，请先发送或移除。',
  'problem.recalled': '这条消息已经撤回。',
  'problem.compacted': '这条消息已被压缩进摘要，无法在这里编辑或撤回。若要去掉它再继续，请在它之前的那条回复下点击“在新对话中分支”；如果之前没有回复，请新建会话。',
  'problem.changed': '打开此窗口后对话已有变化。请核对将被移除的内容后再次确认。',
  'problem.format': 'Channel Guard 不认识此会话的格式（{version}），请更新插件。',
  'problem.unsupported': '此版本的 DSH 缺少撤回所需的功能。输入 /channel-guard 可查看详情。',
}

/** @typedef {(key: keyof typeof en, params?: object) => string} Translate */
