// Every string that recall and edit show. Those of editing alone are in ../edit/strings.js.
import * as edit from '../edit/strings.js'

export const en = {
  ...edit.en,

  // The buttons on a message
  edit: 'Edit and resend',
  recall: 'Recall',
  summarized: 'Why this cannot be edited or recalled',

  // The dialogs
  ok: 'OK',
  recallTitle: 'Recall this message?',
  summarizedTitle: 'This message is in a summary',
  summarizedAdvice: 'It cannot be edited or recalled here. To go on without it, open a copy of this session that ends just before it.',
  branchBefore: 'Open a copy without it',
  labelled: '{what}: {label}',
  recallWorked: 'The recall did go through. Only DSH’s answer was lost.',

  // What a recall will do
  noTurnGoes: 'No more turns will be removed.',
  oneTurnGoes: '1 turn, from this message on, will leave the page and the model’s context.',
  turnsGo: '{count} turns, from this message on, will leave the page and the model’s context.',
  erasesNothing: 'Nothing is erased on disk, what tools have done is not undone, and the totals of usage stay.',
  behind: 'This page has missed updates, so turns that it does not show will go too. The latest message is “{text}”. Reload to see them first.',
  stopRunning: 'Stop what these turns left running',
  keepsRunning: 'Each will report to the model when it ends, and may repeat what you took back.',
  outlasts: 'These will stay as they are:',
  'outlasts.job': 'A running job',
  'outlasts.subagent': 'A subagent',
  'outlasts.subagentSession': 'A subagent’s own session',
  'outlasts.teammate': 'A teammate',
  'outlasts.teamTask': 'A task of the team',
  'outlasts.teamMessage': 'Messages to teammates',
  'outlasts.question': 'A question that you have not answered',
  'outlasts.model': 'The choice of model',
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
  'reverts.workingDirectory': 'The working directory goes back to {path}',
  'reverts.title': 'The title, which came from these turns, is replaced',

  // The marker
  marker: 'Recalled on {when}',
  markerOfOne: '1 turn recalled on {when}',
  markerOfMany: '{count} turns recalled on {when}',
  markerHint: 'Recalled messages are hidden from the model',
  openCopy: 'Open a copy',
  openCopyHint: 'Opens a copy of this session as it was just before this recall',
  copyTitle: 'Copy {number}: {title}',

  // While DSH is asked
  counting: 'Counting the turns…',
  recalling: 'Recalling…',
  copying: 'Making the copy…',
  slow: 'DSH has not answered yet. You can wait, or try again.',

  // Problems, by their code
  'failure.failed': 'That did not work: {reason}',
  'failure.unreachable': 'DSH cannot be reached. Check that it is running, and try again.',
  'failure.absent': 'Recall is turned off, or DSH is still starting.',
  'failure.answerLost': 'DSH did not answer, so it is not known whether this worked. Check that it is running. Trying again cannot do it twice.',
  'failure.busy': 'The session is busy. Wait for it, or stop it, and try again.',
  'failure.awaitsAnswer': 'DSH is waiting for your answer below the chat. Close this and answer or decline there. Then wait for the turn, or stop it, and try again.',
  'failure.queued': 'A message is waiting in the queue. Send or remove it first.',
  'failure.recalled': 'This message has already been recalled.',
  'failure.compacted': 'This message is now part of a summary, so it cannot be edited or recalled here. Its ⓘ button offers a copy of the session without it.',
  'failure.first': 'Nothing comes before this message. Start a new session.',
  'failure.changed': 'The conversation has changed since this opened. Check what will be removed, and confirm again.',
  'failure.format': 'This session is in format {version}, which Channel Guard does not know. Update the plugin.',
  'failure.unsupported': 'This version of DSH lacks something that recall needs. Type /channel-guard to see what.',
}

/** @type {typeof en} */
export const zh = {
  ...edit.zh,

  // The buttons on a message
  edit: '编辑并重发',
  recall: '撤回',
  summarized: '为什么无法编辑或撤回',

  // The dialogs
  ok: '知道了',
  recallTitle: '撤回这条消息？',
  summarizedTitle: '这条消息已压缩进摘要',
  summarizedAdvice: '它无法在这里编辑或撤回。若要去掉它再继续，可以打开此会话到这条消息之前为止的副本。',
  branchBefore: '打开不含它的副本',
  labelled: '{what}：{label}',
  recallWorked: '撤回其实已经成功，只是没有收到 DSH 的回应。',

  // What a recall will do
  noTurnGoes: '不会再移除任何对话。',
  oneTurnGoes: '从这条消息起的 1 轮对话将从页面和模型上下文中移除。',
  turnsGo: '从这条消息起的 {count} 轮对话将从页面和模型上下文中移除。',
  erasesNothing: '磁盘上的记录不会被删除，工具已执行的操作不会撤销，用量统计也不会减少。',
  behind: '此页面没有收到最新的更新，尚未显示的对话也会被移除。最新的一条消息是“{text}”。可以先刷新页面查看。',
  stopRunning: '停止这些对话启动且仍在运行的任务',
  keepsRunning: '它们结束时会向模型汇报，可能带出你撤回的内容。',
  outlasts: '以下内容不会随之撤回：',
  'outlasts.job': '正在运行的后台任务',
  'outlasts.subagent': '子智能体',
  'outlasts.subagentSession': '子智能体自己的会话',
  'outlasts.teammate': '团队成员',
  'outlasts.teamTask': '团队任务',
  'outlasts.teamMessage': '发给团队成员的消息',
  'outlasts.question': '一个你尚未回答的问题',
  'outlasts.model': '所选的模型',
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
  'reverts.workingDirectory': '工作目录回到 {path}',
  'reverts.title': '更换由这些对话生成的会话标题',

  // The marker
  marker: '{when} 撤回',
  markerOfOne: '{when} 撤回了 1 轮对话',
  markerOfMany: '{when} 撤回了 {count} 轮对话',
  markerHint: '已撤回的消息对模型不可见',
  openCopy: '打开副本',
  openCopyHint: '打开此会话在这次撤回之前的副本',
  copyTitle: '副本 {number}：{title}',

  // While DSH is asked
  counting: '正在统计轮数…',
  recalling: '正在撤回…',
  copying: '正在创建副本…',
  slow: 'DSH 还没有回应。可以继续等待，也可以重试。',

  // Problems, by their code
  'failure.failed': '操作失败：{reason}',
  'failure.unreachable': '无法连接 DSH。请确认它正在运行，然后重试。',
  'failure.absent': '撤回功能已关闭，或 DSH 仍在启动。',
  'failure.answerLost': 'DSH 没有回应，暂时无法确定是否成功。请确认它正在运行；重试不会重复执行。',
  'failure.busy': '会话正在运行。请等它结束或将其停止后重试。',
  'failure.awaitsAnswer': 'DSH 正在对话下方等待你的答复。请先关闭此窗口，在那里答复或拒绝，再等这一轮结束或将其停止后重试。',
  'failure.queued': '队列中还有待发送的消息，请先发送或移除。',
  'failure.recalled': '这条消息已经撤回。',
  'failure.compacted': '这条消息已被压缩进摘要，无法在这里编辑或撤回。点击它的 ⓘ 按钮，可以打开不含它的会话副本。',
  'failure.first': '这条消息之前没有其他内容，请新建会话。',
  'failure.changed': '打开此窗口后对话已有变化。请核对将被移除的内容后再次确认。',
  'failure.format': 'Channel Guard 不认识此会话的格式（{version}），请更新插件。',
  'failure.unsupported': '此版本的 DSH 缺少撤回所需的功能。输入 /channel-guard 可查看详情。',
}

/** @typedef {(key: keyof typeof en | 'tryAgain' | 'cancel' | 'close', params?: object) => string} Translate The last two are DSH's own. */
